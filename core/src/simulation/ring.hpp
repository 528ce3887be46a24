// The host's account of an emitter that fills a ring: which births are due, and which slots may be alive.
#pragma once

#include "plan/plan.hpp"

namespace mote {

/// Births at even times within a pass.
struct BirthBatch {
    std::int64_t count = 0;
    records::BirthRecord record{};
};

/// Turns rates, distances and bursts into batches. Nothing is lost to rounding from step to step.
class BirthSchedule {
public:
    /// Appends the births from tick `start` for `ticks`, in order of time. A burst at the very end is included.
    void collect(const Emitter& emitter, const Timebase& time, std::int64_t start, std::int64_t ticks, double rate,
                 double distance, std::vector<BirthBatch>& batches);
    /// Lets the bursts up to this tick go unfired.
    void skip_to(std::int64_t tick) { last_burst_tick_ = tick; }
    /// Whether it can give birth after this tick.
    [[nodiscard]] static bool has_more(const Emitter& emitter, const Timebase& time, std::int64_t tick);

private:
    double until_next_birth_ = 0;        // how much of a birth is still to accrue before the next
    std::int64_t last_burst_tick_ = -1;  // the last tick whose bursts have fired
};

/// Particles are numbered in order of birth, and live in slot `serial % capacity`.
class Ring {
public:
    std::uint64_t tail = 0;  // serials from `tail` up to `head` may be alive
    std::uint64_t head = 0;
    std::uint64_t born = 0;
    std::uint64_t dropped = 0;

    /// Frees the slots of particles born `family_lifetime` or more before the tick.
    void expire(std::int64_t tick, std::int64_t family_lifetime);
    /// Records that the particles up to `head` were born by this tick.
    void close_cohort(std::int64_t last_birth, bool merge);
    /// Forgets every particle.
    void restart(std::uint64_t first, std::uint64_t end);

private:
    struct Cohort {
        std::uint64_t end;
        std::int64_t last_birth;
    };
    std::vector<Cohort> cohorts_;
    std::size_t oldest_ = 0;
};

/// The slots that an emitter without a parent needs, given its rate.
double default_capacity(const Emitter& emitter, const Timebase& time, std::int64_t family_lifetime, double rate);
/// How many of its particles are alive at once.
double typical_population(const Emitter& emitter, double rate);

}  // namespace mote
