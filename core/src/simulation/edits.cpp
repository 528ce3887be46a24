// The members of Simulation that replace its plan or its backend while it runs.
#include <algorithm>

#include "simulation/simulation.hpp"

namespace mote {

// Switches to an edited plan, and keeps the particles, parameters and fluid where it can. The new fluid and streams are
// allocated before the running state is replaced, so a lack of memory leaves the system as it was.
void Simulation::replace_plan(std::shared_ptr<const Plan> edited) {
    const BackendBatch batch(*backend_);
    prepare_for_change();
    const Effect& before = plan().effect;
    const Effect& after = edited->effect;
    // A parameter that the host has set keeps its value, unless the edit is to that parameter.
    std::vector<double> globals = edited->initial_globals();
    for (const auto& [name, value] : after.parameters) {
        if (const auto old = before.parameters.find(name); old != before.parameters.end() && old->second == value) {
            std::copy_n(&inputs_.globals[plan().global_index(name)], value.index() == 0 ? 1 : 3,
                        &globals[edited->global_index(name)]);
        }
    }
    std::copy_n(inputs_.globals.begin(), globals::parameters, globals.begin());
    const bool restarts =
        before.seed != after.seed || before.step_rate != after.step_rate || before.prewarm != after.prewarm;
    const bool same_fluid = fluid_ && after.fluid && fluid_->shape == FluidShape(*edited);
    std::unique_ptr<FluidSolver> fluid = same_fluid ? nullptr : make_fluid_solver(*edited, *backend_);
    Population next(std::move(edited), globals);
    const EmitterRemap remap = restarts ? EmitterRemap(next.states.size()) : inherit_states(population_, next);
    if (next.layout != population_.layout || remap != identity_remap(next)) {
        migrate(*backend_, population_, *backend_, next, remap);
    }
    for (std::size_t i = 0; i < remap.size() && !restarts && started_; ++i) {
        next.states[i].schedule.skip_to(now_);
    }
    backend_->release_inputs();
    if (!same_fluid) {
        fluid_ = std::move(fluid);
    }
    population_ = std::move(next);
    inputs_.globals = std::move(globals);
    if (restarts) {
        reset();
    } else {
        reconfigure();
    }
}

void Simulation::set_effect(Effect effect) {
    replace_plan(std::make_shared<Plan>(std::move(effect), heights_));
    inputs_.teleported = true;
}

// The new backend is made ready before anything is replaced, so a failure leaves the system as it was.
void Simulation::set_backend(std::unique_ptr<Backend> backend) {
    std::unique_ptr<FluidSolver> fluid = make_fluid_solver(plan(), *backend);
    Population moved = population_;
    migrate(*backend_, population_, *backend, moved, identity_remap(moved));
    backend->configure(plan().assets, plan().registers);
    population_ = std::move(moved);
    fluid_ = std::move(fluid);
    backend_ = std::move(backend);
    revision_ = next_unique_id();
    pass_pending_ = true;
}

}  // namespace mote
