// The host's bookkeeping for a ring emitter: which births are due, and which slots may be alive.
#pragma once

#include "plan/plan.hpp"

namespace mote {

/// Births that are evenly spaced in time within a pass.
struct BirthBatch {
    std::int64_t count = 0;
    records::BirthRecord record{};
};

/// Turns an emitter's rate, distance travelled and bursts into batches of births. Fractions of a birth carry over from
/// step to step, so none is lost to rounding.
class BirthSchedule {
public:
    /// Appends the births in the `ticks` ticks from `start`, in order of time. A burst at the very end is included.
    /// `rate` is in births per second, and `distance` is how far the emitter moves in that time.
    void collect(const Emitter& emitter, const Timebase& time, std::int64_t start, std::int64_t ticks, double rate,
                 double distance, std::vector<BirthBatch>& batches);
    /// Skips the bursts that are scheduled up to this tick.
    void skip_to(std::int64_t tick) { last_burst_tick_ = tick; }
    /// Returns whether the emitter has any birth scheduled after this tick.
    [[nodiscard]] static bool has_more(const Emitter& emitter, const Timebase& time, std::int64_t tick);

private:
    double until_next_birth_ = 0;        ///< The fraction of a birth that must still accrue before the next one.
    std::int64_t last_burst_tick_ = -1;  ///< The last tick whose bursts have been fired or skipped.
};

/// A ring buffer of slots. Each particle gets a serial number in order of birth, and lives in slot `serial % capacity`.
/// Slots are freed a cohort at a time, where a cohort is the births of one pass.
class Ring {
public:
    std::uint64_t tail = 0;  ///< The serials from `tail` up to `head` may be alive.
    std::uint64_t head = 0;
    std::uint64_t born = 0;

    /// Frees each cohort whose last birth was at least `family_lifetime` ticks before `tick`.
    void expire(std::int64_t tick, std::int64_t family_lifetime);
    /// Records that the particles up to `head` were born by the tick `last_birth`. If `merge` is set, they join the
    /// newest live cohort, so that an immortal emitter's list of cohorts does not grow.
    void close_cohort(std::int64_t last_birth, bool merge);
    /// Forgets all cohorts, and makes the serials from `first` up to `end` the live ones.
    void restart(std::uint64_t first, std::uint64_t end);

private:
    struct Cohort {
        std::uint64_t end;  ///< One past the cohort's last serial.
        std::int64_t last_birth;
    };
    std::vector<Cohort> cohorts_;
    std::size_t oldest_ = 0;  ///< The index of the first cohort that has not expired.
};

/// Returns how many slots an emitter without a parent needs, at this rate in births per second.
double default_capacity(const Emitter& emitter, const Timebase& time, std::int64_t family_lifetime, double rate);
/// Estimates how many of such an emitter's particles are alive at once.
double typical_population(const Emitter& emitter, double rate);

}  // namespace mote
