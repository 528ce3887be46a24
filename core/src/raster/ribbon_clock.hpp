#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <tuple>

namespace mote {

class Simulation;

/// When an emitter's positions are copied for its ribbons, and which copies those then pass through.
class RibbonClock {
public:
    struct Snapshot {
        float place;
        float age;       // in seconds
        float fraction;  // how much of the way to it is drawn. The tail is cut, so that it slides and does not jump
    };
    static constexpr std::size_t max_history_length = 65;

    /// How many copies are kept.
    static std::size_t places(const Simulation& simulation, std::size_t emitter);

    /// Call for each draw. Returns the place to copy the positions to, if they are due.
    std::optional<std::size_t> advance(const Simulation& simulation, std::size_t emitter, float since_step);
    /// Newest first, up to the first that is older than the ribbon.
    [[nodiscard]] std::span<const Snapshot> snapshots() const { return std::span(snapshots_).first(count_); }
    [[nodiscard]] float duration() const { return duration_; }

private:
    std::tuple<std::uint64_t, std::size_t, std::uint32_t> history_key_;  // the run, the places and the capacity
    std::array<double, max_history_length> times_{};
    std::size_t recorded_count_ = 0;
    std::array<Snapshot, max_history_length> snapshots_{};
    std::size_t count_ = 0;
    float duration_ = 0;
};

}  // namespace mote
