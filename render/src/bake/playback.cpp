#include "bake/playback.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mote/mote.hpp>
#include <numbers>

#include "plan/plan.hpp"

namespace mote::baking {
namespace {

constexpr int max_copies = 64;
constexpr int max_blend_frames = 32;
constexpr double max_settling_seconds = 30;

// Makes an endless emitter stop after one period, and replaces a `count` with the equivalent rate. Returns the time of
// the last birth, in seconds after the emitter's start.
double limit_to_period(Emitter& e, double period) {
    if (e.count) {
        e.rate = static_cast<double>(*std::exchange(e.count, std::nullopt)) * 2 / (e.lifetime.min + e.lifetime.max);
    }
    const bool endless = e.rate || e.per_distance || (e.interval && !e.repeats);
    e.duration = endless && e.duration == forever ? period : e.duration;
    return endless ? e.duration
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

}  // namespace

Timeline::Timeline(Effect original, const BakeOptions& options)
    : effect(std::move(original)), start(options.start.value_or(0)) {
    const Plan plan(effect);
    const double memory = picture_memory(effect);
    if (options.loop) {
        // Try a periodic loop: limit the emission to one period, and find when the last particle and its trail are
        // gone.
        const double length = options.frames / options.fps;
        const double delay = start + memory;
        Effect one_period = effect;
        one_period.prewarm = 0;
        double end = 0;
        for (std::size_t i = 0; i < one_period.emitters.size(); ++i) {
            if (Emitter& e = one_period.emitters[i]; e.parent.empty()) {
                end = std::max(end, e.start + limit_to_period(e, length) +
                                        plan.time.seconds(plan.emitters[i].family_lifetime) + memory);
                e.start += delay;
            }
        }
        if (!effect.fluid && end <= max_copies * length) {
            std::ranges::for_each(one_period.forces, [&](Force& force) { make_drift_periodic(force, length); });
            std::tie(effect, start, warm_up, period) = std::tie(one_period, delay, memory, length);
            copies = std::max(static_cast<int>(std::ceil(end / length)), 1);
            return;
        }
        // Otherwise cross-fade, starting by default once the population is steady.
        blend_frames = std::clamp(options.frames / 4, std::min((options.frames + 1) / 2, 8), max_blend_frames);
        const double settling = plan.max_family_lifetime < Timebase::never
                                    ? plan.time.seconds(plan.max_family_lifetime) - effect.prewarm
                                    : 0;
        start = options.start.value_or(std::clamp(settling, memory, std::max(memory, max_settling_seconds)));
    }
    warm_up = std::min(memory, start);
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

}  // namespace mote::baking
