#pragma once

#include <chrono>
#include <glm/vec2.hpp>

#include "arguments.hpp"

namespace mote::app {

/// The systems that a window shows. They follow the clock of the first, and do long work a little in each frame, so
/// that the window keeps answering.
class LiveScene {
public:
    /// Creates a system for each effect, in the place that `arguments` gives it. advance() runs the prewarms.
    LiveScene(std::span<const Effect> effects, const Arguments& arguments, const Context& context);

    [[nodiscard]] std::span<System* const> systems() const { return scene_; }
    [[nodiscard]] System& first() const { return *scene_[0]; }
    /// Returns whether the systems may be drawn and read. Until then, doing so would run a whole prewarm at once.
    [[nodiscard]] bool ready() const { return ready_; }
    /// Returns the fraction that is done of the prewarm or seek that the last advance() left unfinished, if any.
    [[nodiscard]] std::optional<double> prewarm_progress() const { return progress_; }
    /// Returns how many births the systems have dropped since they last started, or 0 if they are not ready.
    [[nodiscard]] std::int64_t dropped_births() const;
    /// Returns how many particles are alive in one of the systems once it has reached a steady state.
    [[nodiscard]] std::int64_t particle_count(std::size_t index) const { return particle_counts_.at(index); }

    void set_effect(std::size_t index, Effect effect);
    /// Moves every system's pointer to the point under `ndc`, a screen position from -1 to 1 with y up. It does nothing
    /// until the systems are ready, because moving the pointer would start a prewarm again.
    void set_pointer(const View& view, glm::dvec2 ndc, double aspect, bool down);

    void toggle_pause() { first().set_paused(!first().paused()); }
    void single_step();
    /// Starts seeking to a time. advance() spreads the work over as many frames as it needs.
    void seek(double seconds) { seek_target_ = seconds; }
    /// Simulates up to `seconds`, or continues a prewarm or a seek. With `measure`, it waits for the backend, so that
    /// the time taken includes a GPU's work.
    void advance(double seconds, bool measure);
    [[nodiscard]] double displayed_time() const { return seek_target_.value_or(first().time()); }

private:
    /// Seeks until the deadline, and returns whether the system has arrived. The next call goes on from there.
    bool seek_until(System& system, double seconds, std::chrono::steady_clock::time_point deadline);
    void advance_first(double seconds, bool measure);

    std::vector<System> systems_;
    std::vector<System*> scene_;
    std::vector<Vec3> positions_;
    std::vector<std::int64_t> particle_counts_;
    std::function<void(System&)> pending_load_;  // Gives the first system its particles once it has prewarmed.
    bool ready_ = false;
    std::optional<double> progress_;
    std::optional<double> seek_target_;   // The time in seconds that a seek in progress is heading for.
    std::optional<double> step_cost_ms_;  // A moving average of the time that one step takes, once one has been timed.
};

}  // namespace mote::app
