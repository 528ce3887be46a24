#include "bake/take.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mote/mote.hpp>
#include <numbers>

#include "plan/plan.hpp"

namespace mote::baking {
namespace {

constexpr int most_copies = 64;
constexpr int longest_overlap = 32;
constexpr double longest_settling = 30;

// Returns when its last birth is, from its start.
double limit_to_period(Emitter& e, double period) {
    if (e.count) {
        e.rate = static_cast<double>(*std::exchange(e.count, std::nullopt)) * 2 / (e.lifetime.min + e.lifetime.max);
    }
    const bool endless = e.rate || e.per_distance || (e.interval && !e.repeats);
    e.duration = endless && e.duration == forever ? period : e.duration;
    return endless ? e.duration
                   : std::min(e.duration, e.interval.value_or(0) * static_cast<double>(e.repeats.value_or(0)));
}

// Noise that drifts goes round a circle instead, as fast, so that all the copies feel the same.
void close_drift(Force& force, double period) {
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

Script::Script(Effect original, const BakeOptions& options)
    : effect(std::move(original)), start(options.start.value_or(0)) {
    const Plan plan(effect);
    const double memory = picture_memory(effect);
    if (options.loop) {
        const double length = options.frames / options.fps;
        const double delay = start + memory;
        Effect once = effect;
        once.prewarm = 0;
        double end = 0;
        for (std::size_t i = 0; i < once.emitters.size(); ++i) {
            if (Emitter& e = once.emitters[i]; e.parent.empty()) {
                end = std::max(
                    end, e.start + limit_to_period(e, length) + plan.time.seconds(plan.emitters[i].span) + memory);
                e.start += delay;
            }
        }
        if (!effect.fluid && end <= most_copies * length) {
            std::ranges::for_each(once.forces, [&](Force& force) { close_drift(force, length); });
            std::tie(effect, start, warm_up, period) = std::tie(once, delay, memory, length);
            copies = std::max(static_cast<int>(std::ceil(end / length)), 1);
            return;
        }
        overlap = std::clamp(options.frames / 4, std::min((options.frames + 1) / 2, 8), longest_overlap);
        const double settling =
            plan.longest_span < Timebase::never ? plan.time.seconds(plan.longest_span) - effect.prewarm : 0;
        start = options.start.value_or(std::clamp(settling, memory, std::max(memory, longest_settling)));
    }
    warm_up = std::min(memory, start);
}

Take::Take(const Script& script, const SystemOptions& options, const std::optional<Context>& context,
           const Progress& progress)
    : time_(-script.warm_up) {
    SystemOptions uncapped = options;
    uncapped.max_advance = 1e9;
    const double rate = script.effect.step_rate;
    for (int copy = 0; copy < script.copies; ++copy) {
        starts_.push_back(script.start + copy * script.period);
        systems_.push_back(create_system(script.effect, uncapped, context));
        systems_.back().seek(std::floor(std::max(starts_.back() + time_, 0.0) * rate) / rate,
                             [&](double done) { progress((copy + done) / script.copies); });
    }
    std::ranges::transform(systems_, std::back_inserter(pointers_), [](System& system) { return &system; });
    go_to(time_);
}

void Take::go_to(double seconds) {
    time_ = seconds;
    for (std::size_t i = 0; i < systems_.size(); ++i) {
        systems_[i].advance(std::max(starts_[i] + seconds - systems_[i].time(), 0.0));
    }
}

}  // namespace mote::baking
