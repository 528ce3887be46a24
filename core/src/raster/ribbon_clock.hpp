#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <tuple>

namespace mote {

class Simulation;

/// Decides when an emitter's positions are recorded for its ribbons, and which recordings the ribbons pass through. The
/// caller keeps the recordings, in a circular buffer called the history.
class RibbonClock {
public:
    /// One recording of the positions. The shaders read this as two vec3s.
    struct Snapshot {
        /// Its index in the history. A last snapshot may have -1 and no positions. It lets the ribbons of particles
        /// that were born shortly before the first recording reach their birthplaces.
        float history_index;
        float age;                    ///< In seconds.
        float newer_age;              ///< The age of the snapshot before it in the list, or 0.
        std::array<float, 3> origin;  ///< The emitter's origin at the time, from which the positions count.
    };
    static constexpr std::size_t max_history_length = 65;
    static constexpr std::size_t max_snapshots = max_history_length + 1;

    /// Returns the number of recordings in the emitter's history.
    static std::size_t history_length(const Simulation& simulation, std::size_t emitter);

    /// Call this once for each draw. If a recording is due, it returns the index in the history to copy the positions
    /// to. `since_step` is the time in seconds from the last step to the picture.
    std::optional<std::size_t> advance(const Simulation& simulation, std::size_t emitter, float since_step);
    /// Returns the recordings from the newest back, ending with the first that reaches the ribbon's duration.
    [[nodiscard]] std::span<const Snapshot> snapshots() const { return std::span(snapshots_).first(count_); }
    /// Returns the ribbon's duration in seconds.
    [[nodiscard]] float duration() const { return duration_; }

private:
    // The simulation's run, the history's length and the emitter's capacity. A change in any empties the history.
    std::tuple<std::uint64_t, std::size_t, std::uint32_t> history_key_;
    std::array<double, max_history_length> times_{};  // The simulation's time at each recording, in seconds.
    std::array<std::array<float, 3>, max_history_length> origins_{};
    std::size_t recorded_count_ = 0;
    std::array<Snapshot, max_snapshots> snapshots_{};
    std::size_t count_ = 0;  // The number of `snapshots_` in use.
    float duration_ = 0;
};

}  // namespace mote
