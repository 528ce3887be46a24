#include "demo/recorder.hpp"

#include "signals.hpp"

namespace mote::app {
namespace {

constexpr std::size_t max_frames = 64;
constexpr BakeOptions flipbook_options;

}  // namespace

void FlipbookRecorder::toggle(const RendererOptions& picture, const Context& context) {
    if (recording()) {
        renderer_.reset();
        return;
    }
    renderer_.emplace(RendererOptions{.width = flipbook_options.width,
                                      .height = flipbook_options.height,
                                      .renderer = picture.renderer,
                                      .transparent = true,
                                      .keep_light = true,
                                      .threads = picture.threads},
                      context);
    frames_.clear();
    next_frame_time_.reset();
}

// If the window's frame rate is lower than the flipbook's, frames are repeated so that playback runs at the right
// speed. A jump in time, such as a seek, is not filled with repeats.
void FlipbookRecorder::capture(std::span<System* const> scene, const View& view) {
    const double now = scene[0]->time();
    next_frame_time_ = next_frame_time_ && std::abs(*next_frame_time_ - now) < 0.3 ? *next_frame_time_ : now;
    if (!renderer_ || *next_frame_time_ > now + 1e-6) {
        return;
    }
    renderer_->draw(scene, view);
    for (; *next_frame_time_ <= now + 1e-6; *next_frame_time_ += 1 / flipbook_options.fps) {
        if (frames_.size() == max_frames) {
            frames_.pop_front();
        }
        frames_.push_back(renderer_->light());
        saved_ = false;
    }
}

void FlipbookRecorder::save(const std::string& name, ToneMap tone_map) {
    if (frames_.empty() || saving_.valid()) {
        throw InputError(frames_.empty() ? "nothing has been recorded; press V to start recording"
                                         : "the last recording is still being saved; try again in a moment");
    }
    renderer_.reset();
    saved_ = true;
    saving_ = std::async(std::launch::async, [=, frames = std::vector(frames_.begin(), frames_.end())] {
        const SignalDelay delay(time_to_save);
        save_flipbook(frames, tone_map, flipbook_options, text_path(name));
        return name;
    });
}

std::optional<std::string> FlipbookRecorder::poll_save(bool wait) {
    const bool ready =
        saving_.valid() && (wait || saving_.wait_for(std::chrono::seconds(0)) == std::future_status::ready);
    try {
        return ready ? std::optional(saving_.get()) : std::nullopt;
    } catch (const std::exception&) {
        saved_ = false;
        throw;
    }
}

}  // namespace mote::app
