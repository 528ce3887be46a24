#include "simulation/birth_preview.hpp"

namespace mote {
namespace {

bool has_births_ahead(const Population& population, std::int64_t tick) {
    const Plan& plan = *population.plan;
    for (std::size_t i = 0; i < population.states.size(); ++i) {
        if (population.is_ring(i) && BirthSchedule::has_more(plan.effect.emitters[i], plan.time, tick)) {
            return true;
        }
    }
    return false;
}

}  // namespace

const Population& BirthPreview::schedule(const Population& population, const PassInputs& now, std::uint64_t revision) {
    if (!planned_) {
        pass_ = {};
        if (now.ticks == 0 || !has_births_ahead(population, now.start)) {
            return population;
        }
        population_ = population;
        if (configured_ != std::pair(revision, population.origin_moves)) {
            builder_.configure(*population_);
            configured_ = {revision, population.origin_moves};
        }
        builder_.update_capacities(*population_);
        inputs_ = now;
        inputs_.previews = true;
        builder_.begin_pass(*population_, inputs_);
        pass_ = builder_.finish_pass(*population_, inputs_);
        planned_ = true;
    }
    return population_.value();
}

void BirthPreview::run(Backend& backend, const records::FluidNodes& fluid) {
    if (!pass_.phases.empty()) {
        pass_.fluid = fluid;
        backend.run(pass_);
        pass_ = {};
    }
}

}  // namespace mote
