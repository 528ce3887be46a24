#include "simulation/simulation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "base/limits.hpp"
#include "base/log.hpp"
#include "effect/queries.hpp"
#include "effect/validate.hpp"
#include "simulation/origins.hpp"
#include "simulation/snapshot.hpp"

namespace mote {
namespace {

// A step that is within this fraction of being due runs at once. Otherwise rounding could delay it when frame times add
// up to a whole step.
constexpr double step_tolerance = 1e-4;

void check_time(std::string_view what, double seconds) {
    if (!(seconds >= 0 && seconds <= 1e9)) {
        throw InputError(fmt::format("{}: the time must be from 0 to 1e9 seconds, not {}", what, seconds));
    }
}

}  // namespace

std::uint64_t Simulation::next_unique_id() {
    static std::atomic<std::uint64_t> last = 0;
    return ++last;
}

Simulation::Simulation(const std::shared_ptr<const Plan>& prepared, const SystemOptions& options,
                       const ChooseBackend& choose_backend)
    : max_advance_(options.max_advance),
      population_(prepared, prepared->initial_globals()),
      backend_(choose_backend(population_.layout)),
      run_id_(next_unique_id()) {
    check_time("max_advance", options.max_advance);
    set_aspect(options.aspect);
    inputs_.globals = plan().initial_globals();
    fluid_ = make_fluid_solver(plan(), *backend_);
    backend_->allocate(population_.layout);
    reconfigure();
}

// Makes a solver for the plan's fluid, if it has one. The solver takes over the running fluid's state if the two have
// the same cells, and otherwise starts at rest.
std::unique_ptr<FluidSolver> Simulation::make_fluid_solver(const Plan& next, Backend& backend) const {
    std::unique_ptr<FluidSolver> fluid = next.effect.fluid ? std::make_unique<FluidSolver>(next, backend) : nullptr;
    if (fluid && fluid_) {
        fluid->take_over(next, *fluid_, plan());
    }
    return fluid;
}

FluidSolver& Simulation::solver() const {
    if (!fluid_) {
        throw InputError("the effect has no [fluid]; add one to use this call");
    }
    return *fluid_;
}

void Simulation::stir(const Stir& stir) { solver().stir(stir); }

FluidFrame Simulation::fluid_frame() const {
    static_cast<void>(solver());
    return {*plan().effect.fluid, moment()};
}

FluidGrid Simulation::read_fluid() {
    const FluidSolver& fluid = solver();
    run_pending_passes();
    return fluid.read(plan());
}

void Simulation::load_fluid(const FluidGrid& grid) {
    FluidSolver& fluid = solver();
    commit_start();
    fluid.load(plan(), grid);
    pass_pending_ = true;
}

// Updates the fluid, the pass builder and the backend after a new plan, a new backend or a reset.
void Simulation::reconfigure() {
    if (fluid_) {
        fluid_->reconfigure();
    }
    revision_ = next_unique_id();
    builder_.configure(population_);
    backend_->configure(plan().assets, plan().registers);
    pass_pending_ = true;
}

// Moves the particles to a population of the same plan that has other capacities or features.
void Simulation::resize(Population resized) {
    const BackendBatch batch(*backend_);
    resized.update_layout();
    migrate(*backend_, population_, *backend_, resized, identity_remap(resized));
    population_ = std::move(resized);
    builder_.update_capacities(population_);
}

// Enlarges the rings that are too small for this pass's births. A ring that cannot grow drops births, as a full ring of
// fixed capacity does.
void Simulation::grow() {
    Population grown = population_;
    for (std::size_t i = 0; i < grown.states.size(); ++i) {
        std::int64_t& capacity = grown.states[i].capacity;
        if (const std::int64_t required = builder_.required_capacity(population_, i);
            required > capacity && required <= limits::particles) {
            capacity = std::max(required, capacity + capacity / 2);
        }
    }
    try {
        grown.update_layout();
        if (grown.layout != population_.layout) {
            resize(std::move(grown));
        }
    } catch (const InputError& error) {
        log_message(fmt::format("births are dropped: {}", error.what()));
    } catch (const OutOfMemory& error) {
        log_message(fmt::format("births are dropped: {}", error.what()));
    }
}

// Runs one pass of `ticks` ticks, or one that only gives birth if `ticks` is 0. The pass moves the pose and the pointer
// by `fraction` of the remaining way to `target_`.
void Simulation::run_pass(std::int64_t ticks, double fraction) {
    preview_.invalidate();
    inputs_.start = now_;
    inputs_.ticks = ticks;
    inputs_.from = inputs_.to;
    inputs_.to = fraction >= 1 ? target_
                               : HostControls{interpolate(inputs_.from.pose, target_.pose, fraction),
                                              glm::mix(inputs_.from.pointer, target_.pointer, fraction)};
    if (follow_births(population_, inputs_)) {
        builder_.configure(population_);
    }
    if (builder_.begin_pass(population_, inputs_)) {
        grow();
    }
    inputs_.fires_bursts = false;
    Pass pass = builder_.finish_pass(population_, inputs_);
    pass.more_follow = ticks != 0 && fraction <= 0.5;
    if (fluid_) {
        backend_->release_inputs();
        fluid_->run(plan(), inputs_);
        pass.fluid = fluid_->nodes();
    }
    if (ticks != 0) {
        inputs_.finish_step(plan());
    }
    now_ += ticks;
    inputs_.teleported = inputs_.teleported && ticks == 0;
    if (!pass.phases.empty()) {
        backend_->run(pass);
    }
}

void Simulation::run_until(std::int64_t tick, const Progress& progress) {
    // A progress callback may use the host's GL context, and must find the state that the host left. So no batch is
    // kept open across the callback.
    const std::optional<BackendBatch> batch = progress ? std::nullopt : std::make_optional<BackendBatch>(*backend_);
    const std::int64_t first = now_;
    const std::int64_t step_ticks = plan().time.step_ticks;
    while (now_ < tick) {
        run_pass(step_ticks, static_cast<double>(step_ticks) / static_cast<double>(tick - now_));
        if (progress) {
            // A device queues its work, so wait for it now and then to keep the reported progress from running ahead.
            if (now_ / step_ticks % 64 == 0) {
                backend_->wait();
            }
            progress(static_cast<double>(now_ - first) / static_cast<double>(tick - first));
        }
    }
}

void Simulation::run_pending_passes(const Progress& progress) {
    if (!started_ || pass_pending_ || now_ < plan().time.prewarm_ticks) {
        backend_->check_usable();
    }
    if (!started_) {
        inputs_.to = target_;
        run_pass(0, 1);
        started_ = true;
    }
    if (now_ < plan().time.prewarm_ticks) {
        run_until(plan().time.prewarm_ticks, progress);
    }
    if (pass_pending_) {
        inputs_.fires_bursts = true;
        run_pass(0, 0);
        pass_pending_ = false;
    }
    if (!provisional_) {
        forget_bursts();
    }
}

void Simulation::commit_start(const Progress& progress) {
    run_pending_passes(progress);
    provisional_ = false;
    forget_bursts();
}

void Simulation::forget_bursts() {
    if (std::exchange(has_bursts_, false)) {
        for (EmitterState& state : population_.states) {
            state.bursts.clear();
            state.bursts_fired = 0;
        }
    }
}

// Whether or not a query has run the pending passes, the change must have the same result. So a provisional start is
// undone, and otherwise the passes run first.
void Simulation::prepare_for_change() {
    preview_.invalidate();
    if (!provisional_) {
        run_pending_passes();
    } else if (started_) {
        backend_->check_usable();
        restart(true);
    }
}

void Simulation::advance(double seconds) {
    check_time("advance", seconds);
    if (paused || seconds == 0) {
        return;
    }
    const BackendBatch batch(*backend_);
    commit_start();
    const double rate = plan().effect.step_rate;
    double due = remainder_ + std::min(seconds * rate, std::max(max_advance_ * rate, 1.0));
    for (; due >= 1 - step_tolerance; --due) {
        run_pass(plan().time.step_ticks, due < 1 + step_tolerance ? 1 : 1 / due);
    }
    remainder_ = due;
    preview_.invalidate();
}

void Simulation::step(std::int64_t steps) {
    check_time("step", static_cast<double>(steps) / plan().effect.step_rate);
    backend_->check_usable();
    commit_start();
    run_until(now_ + steps * plan().time.step_ticks, {});
}

void Simulation::seek(double seconds, const Progress& progress) {
    check_time("seek", seconds);
    backend_->check_usable();
    const std::int64_t prewarm = plan().time.prewarm_ticks;
    const std::int64_t tick = prewarm + std::llround(seconds * plan().effect.step_rate) * plan().time.step_ticks;
    if (tick < now_) {
        reset();
    }
    const double prewarm_fraction =
        now_ >= prewarm ? 0 : static_cast<double>(prewarm - now_) / static_cast<double>(tick - now_);
    const auto partial_progress = [&](double from, double fraction) {
        return progress ? Progress([=](double done) { progress(from + fraction * done); }) : Progress();
    };
    remainder_ = 0;
    preview_.invalidate();
    commit_start(partial_progress(0, prewarm_fraction));
    run_until(tick, partial_progress(prewarm_fraction, 1 - prewarm_fraction));
}

void Simulation::reset() {
    backend_->check_usable();
    forget_bursts();
    restart(false);
}

// Returns to the moment before the first births. The host's bursts stay queued.
void Simulation::restart(bool keep_stirs) {
    // Counts of dropped births outlast the particles in their slots, so they need fresh memory.
    if (std::ranges::any_of(layout().emitters, [](const EmitterLayout& e) { return e.has(records::STREAM_DROPS); })) {
        backend_->allocate(layout());
    }
    for (std::size_t i = 0; i < population_.states.size(); ++i) {
        EmitterState& state = population_.states[i];
        state = {.identity = static_cast<std::uint32_t>(i),
                 .extra_features = state.extra_features,
                 .capacity = state.capacity,
                 .slots_per_parent = state.slots_per_parent,
                 .slots_per_root = state.slots_per_root,
                 .bursts = std::move(state.bursts)};
    }
    population_.forces = {};
    if (fluid_) {
        backend_->release_inputs();
        fluid_->reset(keep_stirs);
    }
    provisional_ = true;
    now_ = 0;
    remainder_ = 0;
    started_ = false;
    run_id_ = next_unique_id();
    inputs_.teleported = true;
    reconfigure();
}

double Simulation::time() const {
    const std::int64_t steps = std::max<std::int64_t>(now_ - plan().time.prewarm_ticks, 0) / plan().time.step_ticks;
    return (static_cast<double>(steps) + (remainder_ > step_tolerance ? remainder_ : 0)) / plan().effect.step_rate;
}

bool Simulation::finished() const {
    if (has_water(plan().effect) || has_terrain(plan().effect)) {
        return false;
    }
    for (std::size_t i = 0; i < population_.states.size(); ++i) {
        const EmitterState& state = population_.states[i];
        const Emitter& emitter = plan().effect.emitters[i];
        if (emitter.count.value_or(0) > 0 ||
            (population_.is_ring(i) &&
             (state.ring.head != state.ring.tail || state.bursts_fired < state.bursts.size() ||
              BirthSchedule::has_more(emitter, plan().time, started_ ? now_ : -1)))) {
            return false;
        }
    }
    return true;
}

std::size_t Simulation::alive() {
    const BackendBatch batch(*backend_);
    run_pending_passes();
    return count_particles(*backend_, population_, builder_);
}

Particles Simulation::read(const ReadOptions& options) {
    const BackendBatch batch(*backend_);
    check_argument("the origin to read from", options.origin);
    run_pending_passes();
    return read_particles(*backend_, population_, builder_, options);
}

void Simulation::load(const Particles& particles) {
    const BackendBatch batch(*backend_);
    commit_start();
    population_ = load_particles(*backend_, population_, builder_, now_, particles);
    run_id_ = next_unique_id();
    builder_.configure(population_);
    pass_pending_ = true;
}

// Returns inputs that run from the last step to the moment that is drawn, and end at the host's latest controls.
PassInputs& Simulation::frame_inputs() const {
    frame_inputs_ = inputs_;
    frame_inputs_.from = inputs_.to;
    frame_inputs_.to = target_;
    frame_inputs_.start = std::max(now_, plan().time.prewarm_ticks);
    frame_inputs_.ticks = std::llround(std::max(remainder_, 0.0) * static_cast<double>(plan().time.step_ticks));
    return frame_inputs_;
}

View Simulation::view() const { return view_of(plan().effect.camera, moment().value); }

std::vector<EmitterStatistics> Simulation::statistics() {
    run_pending_passes();
    std::vector<EmitterStatistics> all;
    for (std::size_t i = 0; i < population_.states.size(); ++i) {
        const EmitterState& state = population_.states[i];
        all.push_back({layout().emitters[i].capacity, static_cast<std::int64_t>(slot_count(population_.live(i))),
                       state.ring.born, state.dropped + drops_in_slots(*backend_, population_, i)});
    }
    return all;
}

std::vector<Vec3> Simulation::origins() {
    run_pending_passes();
    std::vector<Vec3> all;
    std::ranges::transform(population_.states, std::back_inserter(all),
                           [](const EmitterState& state) { return to_vec3(state.origin); });
    return all;
}

Box Simulation::bounds() {
    run_pending_passes();
    // Water and terrain are drawn too, and their extent is not tracked.
    if (has_water(plan().effect) || has_terrain(plan().effect)) {
        return {dvec3(-forever), dvec3(forever)};
    }
    Box box = bounds_of(preview_.schedule(population_, frame_inputs(), revision_), now_);
    // Local-space particles are drawn wherever the host has moved the system since the last step.
    if (std::ranges::count(plan().effect.emitters, Space::local, &Emitter::space) != 0 && box.low.x <= box.high.x) {
        const dvec3& pivot = inputs_.to.pose.position;
        box.add(target_.pose.position, glm::length(glm::max(glm::abs(box.low - pivot), glm::abs(box.high - pivot))));
    }
    return box;
}

void Simulation::move_state() {
    if (const JobList live = stepped_particles(); !live.jobs.empty()) {
        backend_->run({live.table, std::array{Phase{Kernel::move_state, live.jobs}}});
    }
}

FrameSnapshot Simulation::frame_snapshot(bool with_clock) {
    run_pending_passes();
    PassInputs& now = frame_inputs();
    const Population& shown = preview_.schedule(population_, now, revision_);
    preview_.run(*backend_, fluid_ ? fluid_->nodes() : records::FluidNodes{});
    return {builder_.frame_snapshot(population_, shown, now, with_clock), narrow(plan().time.seconds(now.ticks))};
}

JobList Simulation::stepped_particles() {
    run_pending_passes();
    return builder_.frame_snapshot(population_, population_, frame_inputs(), false);
}

}  // namespace mote
