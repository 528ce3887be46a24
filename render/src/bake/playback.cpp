#include "bake/playback.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mote/mote.hpp>
#include <numbers>

#include "bake/animation.hpp"
#include "effect/queries.hpp"
#include "simulation/scaling.hpp"

namespace mote::baking {
namespace {

constexpr int max_copies = 64;
// Each copy has a fluid of its own, which costs far more than its particles.
constexpr int max_fluid_copies = 8;
constexpr int max_blend_frames = 32;
constexpr double max_settling_seconds = 30;
// This many of an emitter's particles are enough to show how far it reaches.
constexpr double max_sampled_particles = 10'000;

// Whether the emitter gives birth again and again for as long as its duration lasts.
bool is_ongoing(const Emitter& e) { return e.count || e.rate || e.per_distance || (e.interval && !e.repeats); }

bool is_endless(const Emitter& e) { return e.parent.empty() && is_ongoing(e) && e.duration == forever; }

// Makes an endless emitter stop after one period, and replaces a `count` with the equivalent rate. A whole number of
// births and bursts is fitted into the period, so that their rhythm does not stumble between one period and the next.
void limit_to_period(Emitter& e, double period) {
    if (e.count) {
        e.rate = static_cast<double>(*std::exchange(e.count, std::nullopt)) * 2 / (e.lifetime.min + e.lifetime.max);
    }
    if (e.rate && e.rate->expression.empty() && e.rate->value > 0) {
        e.rate = std::max(std::round(e.rate->value * period), 1.0) / period;
    }
    if (e.interval && !e.repeats && *e.interval < period) {
        constexpr double min_interval = 0.001;
        e.interval = std::max(period / std::round(period / *e.interval), min_interval);
    }
    e.duration = period;
}

// Returns the time of an emitter's last birth, in seconds after its start.
double emission_length(const Emitter& e) {
    return is_ongoing(e) ? e.duration
                         : std::min(e.duration, e.interval.value_or(0) * static_cast<double>(e.repeats.value_or(0)));
}

// Replaces the drift of curl noise with a circular motion at the same speed, so that all the copies feel the same
// force.
void make_drift_periodic(Force& force, double period) {
    auto* curl = std::get_if<Curl>(&force.type);
    if (curl != nullptr && curl->drift != 0 && !force.falloff && force.position.expression.empty()) {
        const double rate = 2 * std::numbers::pi / period;
        const auto [x, y, z] = force.position.value;
        force.position =
            Vector(fmt::format("vec3({0}, {1}, {2}) + {3} * vec3(0, cos({4} * time), sin({4} * time))", x, y, z,
                               std::min(std::exchange(curl->drift, 0) / curl->frequency / rate, 1e6), rate));
    }
}

// Whether any births are cut off at the end of the period. `one_period` is `original` as the copies run it.
bool cuts_off_births(const Effect& original, const Plan& one_period, double period, double fps) {
    for (std::size_t i = 0; i < original.emitters.size(); ++i) {
        const Emitter& e = one_period.effect.emitters[i];
        if (is_endless(original.emitters[i]) &&
            (e.per_distance || e.interval ||
             (e.rate && value_at(one_period, *e.rate, e.start + period - 0.5 / fps) > 0))) {
            return true;
        }
    }
    return false;
}

// Terrain is drawn by every copy, so it must be in the same place in all of them.
bool surfaces_stand_still(const Effect& effect) {
    return std::ranges::none_of(effect.colliders, [](const Collider& collider) {
        return std::holds_alternative<Terrain>(collider.type) && mentions(collider.position.expression, "time");
    });
}

// Returns the effect time at which the population is steady, or at which the effect begins if it ends by itself.
double settling_time(const Plan& plan) {
    const double first = first_emission(plan.effect);
    double steady = first;
    for (std::size_t i = 0; i < plan.emitters.size(); ++i) {
        if (const Emitter& e = plan.effect.emitters[i]; is_endless(e)) {
            const std::int64_t life = plan.emitters[i].family_lifetime;
            steady = std::max(steady,
                              e.start - plan.effect.prewarm + (life < Timebase::never ? plan.time.seconds(life) : 0));
        }
    }
    return std::min(steady, std::max(first, 0.0) + max_settling_seconds);
}

}  // namespace

double first_emission(const Effect& effect) {
    double first = forever;
    for (const Emitter& e : effect.emitters) {
        first = e.parent.empty() ? std::min(first, e.start) : first;
    }
    return effect.emitters.empty() ? 0 : first - effect.prewarm;
}

// Sub-emitters and their parents are left alone, because removing one parent particle would remove all of its children.
// So is an emitter whose expressions read the id, because its first particles are no fair sample of the rest.
void reduce_particle_counts(Effect& effect) {
    const std::vector<EmitterNeeds> needs = check_effect(effect);
    for (std::size_t i = 0; i < needs.size(); ++i) {
        Emitter& e = effect.emitters[i];
        const bool has_children = !e.name.empty() && std::ranges::count(effect.emitters, e.name, &Emitter::parent) != 0;
        if (const double share =
                max_sampled_particles / static_cast<double>(std::max<std::int64_t>(needs[i].particles, 1));
            share < 1 && e.parent.empty() && !has_children && !particles_read(effect, e, "id")) {
            scale_population(e, share);
        }
    }
}

Timeline::Timeline(Effect original, const BakeOptions& options)
    : effect(std::move(original)), start(options.start.value_or(0)) {
    const Plan plan(effect);
    const double memory = picture_memory(effect);
    if (options.loop && !make_periodic(plan, options)) {
        blend_frames = std::clamp(options.frames / 4, std::min((options.frames + 1) / 2, 8), max_blend_frames);
        const bool lasts = has_water(effect) || std::ranges::any_of(effect.emitters, is_endless);
        start = options.start.value_or(std::max(settling_time(plan), lasts ? memory : 0));
    }
    warm_up = std::min(memory, start);
}

// Limits the emission to one period, and finds when the last particle and its trail are gone.
bool Timeline::make_periodic(const Plan& plan, const BakeOptions& options) {
    const double length = options.frames / options.fps;
    const double memory = picture_memory(effect);
    const double delay = start + memory;
    Effect one_period = effect;
    // The emitters wait for trails to build up, and lose their prewarm. Their animation has to keep in step.
    if (const double lag = memory + std::exchange(one_period.prewarm, 0); lag > 0) {
        delay_animation(one_period, lag);
    }
    double end = length;
    for (std::size_t i = 0; i < one_period.emitters.size(); ++i) {
        Emitter& e = one_period.emitters[i];
        if (is_endless(e)) {
            limit_to_period(e, length);
        }
        if (e.parent.empty()) {
            end = std::max(end,
                           e.start + emission_length(e) + plan.time.seconds(plan.emitters[i].family_lifetime) + memory);
            e.start += delay;
        }
    }
    // A fluid never repeats. Copies of one are seamless only if it is unseen, and if its particles stop by themselves
    // and keep their timing against it.
    if (effect.fluid && (has_water(effect) || std::ranges::any_of(effect.emitters, is_endless) || delay > 0 ||
                         effect.prewarm > 0 || end > max_fluid_copies * length)) {
        return false;
    }
    std::ranges::for_each(one_period.forces, [&](Force& force) { make_drift_periodic(force, length); });
    if (end > max_copies * length || !surfaces_stand_still(effect)) {
        return false;
    }
    // Each copy must carry on from the births of the one before it, unless the effect pauses between them.
    if (const Plan copy(one_period); cuts_off_births(effect, copy, length, options.fps) &&
                                     !animation_repeats(copy, {delay, delay + end}, length, options.fps)) {
        return false;
    }
    std::tie(effect, start, period) = std::tie(one_period, delay, length);
    copies = static_cast<int>(std::ceil(end / length));
    return true;
}

Playback::Playback(const Timeline& timeline, const SystemOptions& options, const std::optional<Context>& context,
                   const Progress& progress)
    : time_(-timeline.warm_up) {
    SystemOptions uncapped = options;
    uncapped.max_advance = 1e9;
    const double rate = timeline.effect.step_rate;
    for (int copy = 0; copy < timeline.copies; ++copy) {
        starts_.push_back(timeline.start + copy * timeline.period);
        systems_.push_back(create_system(timeline.effect, uncapped, context));
        systems_.back().seek(std::floor(std::max(starts_.back() + time_, 0.0) * rate) / rate,
                             [&](double done) { progress((copy + done) / timeline.copies); });
    }
    std::ranges::transform(systems_, std::back_inserter(pointers_), [](System& system) { return &system; });
    advance_to(time_);
}

void Playback::advance_to(double seconds) {
    time_ = seconds;
    for (std::size_t i = 0; i < systems_.size(); ++i) {
        systems_[i].advance(std::max(starts_[i] + seconds - systems_[i].time(), 0.0));
    }
}

std::vector<std::uint64_t> Playback::dropped_births() {
    std::vector<std::uint64_t> dropped(systems_[0].effect().emitters.size());
    for (System& system : systems_) {
        std::ranges::transform(
            dropped, system.statistics(), dropped.begin(),
            [](std::uint64_t most, const EmitterStatistics& counts) { return std::max(most, counts.dropped); });
    }
    return dropped;
}

}  // namespace mote::baking
