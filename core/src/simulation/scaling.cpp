// Estimates how many particles an effect has, and scales an effect to another number.
#include "simulation/scaling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/limits.hpp"
#include "simulation/population.hpp"

namespace mote {
namespace {

double mean_lifetime(const Emitter& e) { return (e.lifetime.min + e.lifetime.max) / 2; }

// Estimates how many particles each emitter has alive. It assumes one death or collision in each parent's life.
std::vector<double> typical_populations(const Plan& plan) {
    const std::vector<double> globals = plan.initial_globals();
    const Evaluator value(plan, globals);
    std::vector<double> alive(plan.emitters.size());
    for (const std::size_t i : plan.order) {
        const Emitter& e = plan.effect.emitters[i];
        const double rate = e.rate ? value(*e.rate) : 0;
        if (e.parent.empty()) {
            alive[i] = typical_population(e, rate);
            continue;
        }
        const Emitter& parent = plan.effect.emitters[plan.emitters[i].parent];
        const Emitter& root = plan.effect.emitters[plan.emitters[i].root];
        const bool steady = root.count || root.rate || root.interval;
        const double per_parent =
            e.on == Trigger::path
                ? rate * (steady ? mean_lifetime(e) : std::min(mean_lifetime(e), mean_lifetime(parent)))
                : static_cast<double>(*e.burst) *
                      (steady && mean_lifetime(parent) != forever ? mean_lifetime(e) / mean_lifetime(parent) : 1);
        alive[i] = alive[plan.emitters[i].parent] * per_parent;
    }
    return alive;
}

// Keeps an emitter's total light about the same when it has `factor` times as many particles. Additive particles keep
// their size and change intensity. Alpha-blended ones keep their opacity and change size.
void preserve_brightness(Emitter& e, double factor) {
    constexpr double max_intensity = 1e6;
    double dimming = 1;
    if (e.blend == Blend::add) {
        const double peak =
            std::ranges::max(e.intensity.keys, {}, [](const Key<Range>& key) { return key.value.max; }).value.max;
        dimming = std::max(factor, peak / max_intensity);
        for (Key<Range>& key : e.intensity.keys) {
            key.value = {std::min(key.value.min / dimming, max_intensity),
                         std::min(key.value.max / dimming, max_intensity)};
        }
    }
    e.size_scale *= std::sqrt(dimming / factor);
}

}  // namespace

std::vector<EmitterNeeds> check_effect(const Effect& effect) {
    const auto plan = std::make_shared<Plan>(effect);
    const Population population(plan, plan->initial_globals());
    const std::vector<double> alive = typical_populations(*plan);
    std::vector<EmitterNeeds> needs;
    for (std::size_t i = 0; i < alive.size(); ++i) {
        const EmitterLayout& layout = population.layout.emitters[i];
        needs.push_back(
            {std::llround(std::min<double>(alive[i], layout.capacity)), layout.capacity,
             std::int64_t{layout.capacity} * std::popcount(layout.streams) * std::int64_t{sizeof(StreamEntry)}});
    }
    return needs;
}

void scale_population(Emitter& e, double factor) {
    const auto scaled = [&](std::int64_t n) {
        return n == 0 ? 0 : std::max(std::llround(static_cast<double>(n) * factor), 1LL);
    };
    e.count = e.count ? std::optional<std::int64_t>(scaled(*e.count)) : std::nullopt;
    e.burst = e.burst ? std::optional<std::int64_t>(scaled(*e.burst)) : std::nullopt;
    e.capacity = e.capacity ? std::optional<std::int64_t>(scaled(*e.capacity)) : std::nullopt;
    e.per_distance = e.per_distance ? std::optional(*e.per_distance * factor) : std::nullopt;
    if (e.rate) {
        e.rate = e.rate->expression.empty() ? Scalar(e.rate->value * factor)
                                            : Scalar(fmt::format("({}) * {}", e.rate->expression, factor));
    }
}

Effect scale_effect(Effect effect, std::int64_t particles) {
    if (particles < 1 || particles > limits::particles) {
        throw InputError(
            fmt::format("the number of particles must be from 1 to {}, not {}", limits::particles, particles));
    }
    const Plan plan(effect);
    const std::vector<double> alive = typical_populations(plan);
    const double total = std::accumulate(alive.begin(), alive.end(), 0.0);
    if (total <= 0) {
        throw InputError("the effect has no count, rate or burst to scale; give an emitter one of those");
    }
    const double factor = static_cast<double>(particles) / total;
    // Rounding is carried from one emitter to the next, so that counts add up exactly.
    double carry = 0;
    for (std::size_t i = 0; i < alive.size(); ++i) {
        Emitter& e = effect.emitters[i];
        preserve_brightness(e, factor);
        if (!e.parent.empty()) {
            continue;
        }
        const std::optional<std::int64_t> count = e.count;
        scale_population(e, factor);
        if (count) {
            carry += static_cast<double>(*count) * factor;
            e.count = std::llround(std::max(carry, 0.0));
            carry -= static_cast<double>(*e.count);
        }
    }
    return effect;
}

}  // namespace mote
