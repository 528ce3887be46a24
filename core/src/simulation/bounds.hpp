// Conservative bounds on where particles can be. The host works them out from the records that it has given the
// physics, without reading any particle.
#pragma once

#include "base/geometry.hpp"

namespace mote {

/// An axis-aligned box, empty until something is added.
struct Box {
    dvec3 low{forever};
    dvec3 high{-forever};

    void add(const dvec3& point, double radius = 0) { add({point - radius, point + radius}); }
    void add(const Box& other) {
        low = glm::min(low, other.low);
        high = glm::max(high, other.high);
    }
};

/// Bounds on either an emitter's births, or the forces and colliders, over some period.
struct MotionBounds {
    Box positions;             ///< Where particles were born, or where colliders were.
    Box uniform_acceleration;  ///< The range of the acceleration that is the same everywhere.
    double speed = 0;          ///< The highest launch speed, or the most that colliders can add.
    double emitter_speed = 0;  ///< The highest speed at which a local-space emitter carries its particles.
    double acceleration = 0;   ///< The largest total magnitude of all other accelerations.
    double size = 0;           ///< The largest size of a particle.

    void add(const MotionBounds& other);
    /// Converts bounds whose positions count from an origin to the world.
    [[nodiscard]] MotionBounds from_origin(const dvec3& origin) const {
        MotionBounds moved = *this;
        moved.positions = {positions.low + origin, positions.high + origin};
        return moved;
    }
};

/// Remembers bounds for at least `duration` ticks after they last applied. It adds to the current one of two buckets,
/// and drops the older bucket when it starts a new one.
class RollingBounds {
public:
    /// Adds bounds that apply from `tick` until the next call of this function.
    void set_ongoing(const MotionBounds& bounds, std::int64_t tick, std::int64_t duration);
    /// Adds bounds that apply at this moment only.
    void add_once(const MotionBounds& bounds) { current_.add(bounds); }
    /// Returns bounds that cover at least the `duration` ticks before `tick`.
    [[nodiscard]] MotionBounds combined(std::int64_t tick, std::int64_t duration) const;
    /// Starts a new bucket if the current one is more than `duration` ticks old.
    void rotate(std::int64_t tick, std::int64_t duration);

private:
    MotionBounds ongoing_;
    MotionBounds current_;
    MotionBounds previous_;
    std::int64_t bucket_start_ = 0;
};

class Plan;
struct Population;

/// Returns the bounds of births along the path in an emitter's record.
MotionBounds birth_bounds(const Plan& plan, std::size_t emitter, const records::EmitterRecord& record,
                          double step_seconds);
/// Returns the bounds of a burst that the host has fired.
MotionBounds burst_bounds(const Plan& plan, std::size_t emitter, const records::EmitterRecord& record,
                          const records::BirthRecord& burst);
/// Returns the bounds of the forces and colliders in a packed force set block.
MotionBounds force_set_bounds(const Plan& plan, const std::uint32_t* block);

/// Returns a box around every particle that can be drawn at `tick`, or up to one step later.
Box bounds_of(const Population& population, std::int64_t tick);

}  // namespace mote
