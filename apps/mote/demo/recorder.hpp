#pragma once

#include <deque>
#include <future>
#include <mote/mote.hpp>

namespace mote::app {

/// Keeps the last frames of what the window shows, small and with alpha, and saves them as a flipbook.
class FlipbookRecorder {
public:
    /// Starts afresh, or stops.
    void toggle(const RendererOptions& picture, const Context& context);
    /// Takes the frames that are due, if it is recording.
    void capture(std::span<System* const> scene, const View& view);
    /// Stops, and writes in the background. Throws InputError if there is nothing to write.
    void save(const std::string& name, ToneMap tone_map);
    /// The name of a save that has just ended. Throws its Error, if it failed. `wait` waits for one.
    std::optional<std::string> poll_save(bool wait);

    [[nodiscard]] bool recording() const { return renderer_.has_value(); }
    [[nodiscard]] std::size_t frames() const { return frames_.size(); }

private:
    std::optional<Renderer> renderer_;
    std::deque<LinearImage> frames_;
    std::optional<double> next_frame_time_;
    std::future<std::string> saving_;
};

}  // namespace mote::app
