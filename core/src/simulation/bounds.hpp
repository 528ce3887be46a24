// How far particles can have gone, worked out on the host from what it has told the physics.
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

/// The extremes of births, or of forces and colliders, over some time.
struct MotionBounds {
    Box positions;             // of births; of colliders
    Box uniform_acceleration;  // the accelerations that are the same everywhere
    double speed = 0;          // at launch; of colliders
    double acceleration = 0;   // the other accelerations
    double size = 0;

    void add(const MotionBounds& other);
};

/// Remembers extremes for at least `duration` ticks after they were last noted, in two buckets that take turns.
class RollingBounds {
public:
    /// These hold from now until the next call.
    void set_ongoing(const MotionBounds& bounds, std::int64_t tick, std::int64_t duration);
    /// These hold at this moment only.
    void add_once(const MotionBounds& bounds) { current_.add(bounds); }
    [[nodiscard]] MotionBounds combined(std::int64_t tick, std::int64_t duration) const;
    /// Starts a new bucket if the current one is older than the span.
    void rotate(std::int64_t tick, std::int64_t duration);

private:
    MotionBounds ongoing_;
    MotionBounds current_;
    MotionBounds previous_;
    std::int64_t bucket_start_ = 0;
};

class Plan;
struct Population;

/// Of the births that an emitter block describes along its path, or from a host's burst.
MotionBounds birth_bounds(const Plan& plan, std::size_t emitter, const records::EmitterRecord& record,
                          double step_seconds);
MotionBounds burst_bounds(const Plan& plan, std::size_t emitter, const records::EmitterRecord& record,
                          const records::BirthRecord& burst);
MotionBounds force_set_bounds(const Plan& plan, const std::uint32_t* block);

/// A box around all that can be drawn at `tick`, and up to one step later.
Box bounds_of(const Population& population, std::int64_t tick);

}  // namespace mote
