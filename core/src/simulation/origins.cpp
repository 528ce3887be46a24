#include "simulation/origins.hpp"

#include <algorithm>

namespace mote {
namespace {

// Emitters that have the same origin can share a force set, so one takes another's origin if it is this near.
constexpr double sharing_distance = 64;

// Returns the position of a burst that the origin should move to, if there is one. It stays with earlier bursts for as
// long as their particles live.
std::optional<dvec3> distant_burst(EmitterState& state, const EmitterPlan& planned, const PassInputs& inputs) {
    const std::span waiting = state.waiting_bursts();
    if (!inputs.fires_bursts || waiting.empty()) {
        return std::nullopt;
    }
    const bool near =
        std::ranges::any_of(waiting, [&](const HostBurst& b) { return !is_far(b.position - state.origin); });
    if (!near && inputs.start < state.origin_held_until) {
        return std::nullopt;
    }
    state.origin_held_until = inputs.start + planned.family_lifetime;
    return near ? std::nullopt : std::optional(waiting.front().position);
}

}  // namespace

bool follow_births(Population& population, PassInputs& inputs) {
    const Plan& plan = *population.plan;
    const bool system_moved = inputs.teleported || inputs.from.pose != inputs.to.pose;
    const dvec3 axes(1, 1, plan.effect.planar ? 0 : 1);
    std::optional<Moment> end;
    std::optional<dvec3> latest;
    for (std::size_t i = 0; i < population.states.size(); ++i) {
        const Emitter& emitter = plan.effect.emitters[i];
        EmitterState& state = population.states[i];
        if (plan.emitters[i].depth > 0 || (state.placed && !system_moved && emitter.position.expression.empty() &&
                                           state.waiting_bursts().empty() && emitter.space != Space::local)) {
            continue;
        }
        // Choose the point to stay near: the emitter itself, unless only the host fires it.
        const bool local = emitter.space == Space::local;
        std::optional<dvec3> focus;
        if (local && state.placed && inputs.ticks == 0) {
            focus = state.pose.position;
        } else if (local || emitter.count || BirthSchedule::has_more(emitter, plan.time, inputs.start - 1)) {
            const Moment& moment = end ? *end : end.emplace(inputs.at(plan, 1));
            focus = moment.pose * moment.value(emitter.position);
        } else {
            focus = distant_burst(state, plan.emitters[i], inputs);
        }
        if (!focus || !is_far((*focus - state.origin) * axes)) {
            continue;
        }
        const dvec3 point = *focus * axes;
        latest = latest && glm::distance(*latest, point) < sharing_distance ? *latest : origin_near(point);
        const dvec3 shift = state.origin - *latest;
        state.origin_shift = shift;
        // Local particles follow a long jump with the origin, and so keep their stored positions.
        if (local && state.placed && is_far(*focus - state.pose.position)) {
            state.pose.position -= shift;
            state.jumped = true;
            state.origin_shift = dvec3(0);
        }
        state.origin = *latest;
        for (std::size_t k = 0;
             k < population.states.size() && (plan.emitters[i].features & records::RECORDS_EVENTS) != 0; ++k) {
            if (k != i && plan.emitters[k].root == i) {
                population.states[k].origin = state.origin;
                population.states[k].origin_shift = shift;
            }
        }
    }
    population.origin_moves += latest ? 1U : 0U;
    return latest.has_value();
}

}  // namespace mote
