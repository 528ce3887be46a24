#pragma once

#include <deque>
#include <future>
#include <mote/mote.hpp>

namespace mote::app {

/// Records the most recent frames of the scene as small pictures with alpha, and saves them as a flipbook.
class FlipbookRecorder {
public:
    /// Stops recording, or discards the earlier frames and starts a new recording.
    void toggle(const RendererOptions& picture, const Context& context);
    /// While recording, captures the flipbook frames that are due by the scene's current time.
    void capture(std::span<System* const> scene, const View& view);
    /// Stops recording and writes the flipbook on another thread. Throws InputError if nothing has been recorded, or if
    /// the previous save is still pending.
    void save(const std::string& name, ToneMap tone_map);
    /// Returns the file name of a save that has finished since the last call, or rethrows the save's Error. With
    /// `wait`, it first blocks until any save in progress has finished.
    std::optional<std::string> poll_save(bool wait);

    [[nodiscard]] bool recording() const { return renderer_.has_value(); }
    /// Returns whether any recorded frame is neither saved nor being saved.
    [[nodiscard]] bool has_unsaved_frames() const { return !frames_.empty() && !saved_; }
    [[nodiscard]] std::size_t frames() const { return frames_.size(); }

private:
    std::optional<Renderer> renderer_;
    std::deque<LinearImage> frames_;
    bool saved_ = false;
    std::optional<double> next_frame_time_;
    std::future<std::string> saving_;
};

}  // namespace mote::app
