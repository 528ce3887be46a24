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
struct Extremes {
    Box places;        // of births; of colliders
    Box uniform;       // the accelerations that are the same everywhere
    double speed = 0;  // at launch; of colliders
    double push = 0;   // the other accelerations
    double size = 0;

    void add(const Extremes& other);
};

/// Remembers extremes for at least `span` ticks after they were last noted, in two buckets that take turns.
class Recent {
public:
    /// These hold from now until the next call.
    void note(const Extremes& extremes, std::int64_t tick, std::int64_t span);
    /// These hold at this moment only.
    void note_once(const Extremes& extremes) { current_.add(extremes); }
    [[nodiscard]] Extremes over(std::int64_t tick, std::int64_t span) const;
    /// Starts a new bucket if the current one is older than the span.
    void age(std::int64_t tick, std::int64_t span);

private:
    Extremes standing_;
    Extremes current_;
    Extremes previous_;
    std::int64_t opened_ = 0;
};

class Plan;
struct Population;

/// Of the births that an emitter block describes along its path, or from a host's burst.
Extremes birth_extremes(const Plan& plan, std::size_t emitter, const records::EmitterRecord& record,
                        double step_seconds);
Extremes burst_extremes(const Plan& plan, std::size_t emitter, const records::EmitterRecord& record,
                        const records::BirthRecord& burst);
Extremes force_set_extremes(const Plan& plan, const std::uint32_t* block);

/// A box around all that can be drawn at `tick`, and up to one step later.
Box bounds_of(const Population& population, std::int64_t tick);

}  // namespace mote
