#include "simulation/ring.hpp"

#include <algorithm>

namespace mote {
namespace {

// A birth that falls this close to the end of an interval, as a fraction of a birth, belongs to the next interval.
constexpr double birth_tolerance = 1e-6;

// The times of an emitter's scheduled bursts. Indices are doubles, because the number of bursts may be infinite.
class BurstTimes {
public:
    BurstTimes(const Emitter& emitter, const Timebase& time)
        : emitter_(emitter), time_(time), interval_(emitter.interval.value_or(1)) {
        const double repeats = emitter.repeats ? static_cast<double>(*emitter.repeats) : emitter.interval ? forever : 1;
        const double fitting =
            emitter.duration == 0 ? 0 : std::max(std::ceil(emitter.duration / interval_ - 1e-9), 1.0);
        total = emitter.burst.value_or(0) == 0 ? 0 : std::min(repeats, fitting);
    }

    [[nodiscard]] std::int64_t tick_of(double index) const {
        return index < total ? time_.ticks(emitter_.start + index * interval_) : Timebase::never;
    }

    // Returns the index of the first burst after this tick.
    [[nodiscard]] double first_after(std::int64_t tick) const {
        double index = std::max(std::floor((time_.seconds(tick) - emitter_.start) / interval_) - 1, 0.0);
        while (tick_of(index) <= tick) {
            ++index;
        }
        return index;
    }

    double total;  // The number of bursts.

private:
    const Emitter& emitter_;
    const Timebase& time_;
    double interval_;
};

// Converts a time within a step to the fixed-point form of a BirthRecord.
std::uint32_t fixed_point(double ticks, const Timebase& time) {
    return static_cast<std::uint32_t>(
        std::ldexp(std::clamp(ticks, 0.0, static_cast<double>(time.step_ticks)), static_cast<int>(time.time_shift)));
}

BirthBatch make_batch(double count, double first, double spacing, const Timebase& time) {
    BirthBatch batch{static_cast<std::int64_t>(std::min(count, 1e15))};
    batch.record.time = fixed_point(first, time);
    batch.record.spacing = fixed_point(spacing, time);
    return batch;
}

}  // namespace

void BirthSchedule::collect(const Emitter& emitter, const Timebase& time, std::int64_t start, std::int64_t ticks,
                            double rate, double distance, std::vector<BirthBatch>& batches) {
    const double per_tick =
        ticks == 0 ? 0
                   : rate / time.tick_rate + emitter.per_distance.value_or(0) * distance / static_cast<double>(ticks);
    // Times here are in ticks from the start of the pass.
    const double emission_start = emitter.start * time.tick_rate - static_cast<double>(start);
    const double emission_end = emission_start + emitter.duration * time.tick_rate;
    double reached = 0;
    // Appends the births that the rate and the distance give between the previous call's time and `until`.
    const auto emit_continuous_until = [&](double until) {
        const double from = std::max(std::exchange(reached, until), emission_start);
        const double accrued = (std::min(until, emission_end) - from) * per_tick;
        if (accrued > 0) {
            const double count = std::max(std::ceil(accrued - until_next_birth_ - birth_tolerance), 0.0);
            if (count > 0) {
                batches.push_back(make_batch(count, from + until_next_birth_ / per_tick, 1 / per_tick, time));
            }
            until_next_birth_ = std::clamp(until_next_birth_ + count - accrued, -birth_tolerance, 1.0);
        }
    };
    if (emitter.burst) {
        const BurstTimes bursts(emitter, time);
        for (double index = bursts.first_after(last_burst_tick_); bursts.tick_of(index) <= start + ticks; ++index) {
            const auto at = static_cast<double>(bursts.tick_of(index) - start);
            emit_continuous_until(at);
            batches.push_back(make_batch(static_cast<double>(*emitter.burst), at, 0, time));
        }
    }
    emit_continuous_until(static_cast<double>(ticks));
    last_burst_tick_ = start + ticks;
}

bool BirthSchedule::has_more(const Emitter& emitter, const Timebase& time, std::int64_t tick) {
    const bool continuous = (emitter.rate && is_set(*emitter.rate)) || emitter.per_distance.value_or(0) > 0;
    const BurstTimes bursts(emitter, time);
    return (continuous && emitter.duration > 0 && tick < time.ticks(emitter.start + emitter.duration)) ||
           bursts.first_after(tick) < bursts.total;
}

void Ring::expire(std::int64_t tick, std::int64_t family_lifetime) {
    while (oldest_ < cohorts_.size() && cohorts_[oldest_].last_birth + family_lifetime <= tick) {
        tail = std::max(tail, cohorts_[oldest_++].end);
    }
}

void Ring::close_cohort(std::int64_t last_birth, bool merge) {
    if (2 * oldest_ >= cohorts_.size()) {
        cohorts_.erase(cohorts_.begin(), cohorts_.begin() + static_cast<std::ptrdiff_t>(std::exchange(oldest_, 0)));
    }
    if (oldest_ < cohorts_.size() && (merge || cohorts_.back().last_birth >= last_birth)) {
        cohorts_.back() = {head, std::max(cohorts_.back().last_birth, last_birth)};
    } else {
        cohorts_.push_back({head, last_birth});
    }
}

void Ring::restart(std::uint64_t first, std::uint64_t end) {
    tail = first;
    head = end;
    cohorts_.clear();
    oldest_ = 0;
}

double default_capacity(const Emitter& emitter, const Timebase& time, std::int64_t family_lifetime, double rate) {
    if (emitter.count || emitter.capacity) {
        return static_cast<double>(emitter.count ? *emitter.count : *emitter.capacity);
    }
    // A slot is freed at the end of the step in which the last of its cohort dies.
    const double held = time.seconds(family_lifetime + 2 * time.step_ticks);
    const double bursts = std::min(BurstTimes(emitter, time).total, std::ceil(held / emitter.interval.value_or(1)));
    // The distance that an emitter will travel is unknown, so it starts with this many slots and grows as needed.
    constexpr double per_distance_slots = 1024;
    return (rate > 0 ? std::ceil(rate * std::min(held, emitter.duration)) + 1 : 0) +
           bursts * static_cast<double>(emitter.burst.value_or(0)) + (emitter.per_distance ? per_distance_slots : 0);
}

double typical_population(const Emitter& emitter, double rate) {
    if (emitter.count) {
        return static_cast<double>(*emitter.count);
    }
    const double life = std::min((emitter.lifetime.min + emitter.lifetime.max) / 2, emitter.duration);
    const double overlap = emitter.interval ? std::min(std::max(life / *emitter.interval, 1.0),
                                                       static_cast<double>(emitter.repeats.value_or(1LL << 60U)))
                                            : 1;
    const double population = (rate > 0 ? rate * life : 0) + static_cast<double>(emitter.burst.value_or(0)) * overlap;
    return emitter.capacity ? std::min(population, static_cast<double>(*emitter.capacity)) : population;
}

}  // namespace mote
