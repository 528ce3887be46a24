#include "fluid/solver.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/limits.hpp"
#include "effect/validate.hpp"
#include "plan/force_set.hpp"
#include "portable/scalar.hpp"

namespace mote {
namespace {

using namespace records;  // NOLINT(google-build-using-namespace)

constexpr double gravity = 9.81;
// A fluid starts as if its sources had acted on it for this long while it was held still.
constexpr double head_start_seconds = 0.5;
// The shadow of the smoke beyond an open side fades over this share of the box's longest side.
constexpr double shadow_reach_beyond = 0.25;

// Returns exp(-amount). It uses the physics' own exponential, because std::exp differs between platforms.
float decay(double amount) { return scalar::exponential(-narrow(amount)); }

void copy_vector(const dvec3& v, float (&to)[3]) {
    for (int axis = 0; axis < 3; ++axis) {
        to[axis] = narrow(v[axis]);
    }
}

}  // namespace

FluidSolver::FluidSolver(const Plan& plan, Backend& backend)
    : shape(plan),
      memory_(backend.make_scratch_buffer(FluidArrays(shape, nullptr).words)),
      kernels_(backend.make_fluid_kernels()),
      arrays_(shape, memory_->data()) {
    task_.dimensions = shape.dimensions;
    task_.max_speed = static_cast<float>(std::ranges::max(shape.cells));
    task_.sources = reinterpret_cast<const SourceRecord*>(arrays_.sources);
    task_.clearance = arrays_.clearance;
    std::ranges::copy(arrays_.solid_velocity, task_.solid_velocity);
    task_.assets = reinterpret_cast<const uint*>(arrays_.assets);
    task_.colliders = reinterpret_cast<const uint*>(arrays_.colliders);
    task_.collider_count = static_cast<int>(shape.obstacles);
}

void FluidSolver::reset(bool keep_stirs) {
    memory_->clear(memory_->data(), arrays_.words);
    configured_ = carries_scalars_ = false;
    origin_ = Origin::none;
    if (!keep_stirs) {
        stirs_.clear();
    }
}

void FluidSolver::stir(const Stir& stir) {
    check_argument("a stir's position", stir.position);
    check_argument("a stir's velocity", stir.velocity.value_or(Vec3{}));
    check_argument("a stir's temperature", stir.temperature.value_or(0));
    const double density = stir.density.value_or(0);
    if (!(stir.radius > 0 && stir.radius <= 1e9 && stir.strength >= 0 && stir.strength <= 1 && density >= 0 &&
          density <= 1e9)) {
        throw InputError("a stir needs a radius above 0, a strength from 0 to 1, and a density that is not negative");
    }
    if (stirs_.size() == limits::fluid_sources) {
        throw InputError(
            fmt::format("a fluid takes at most {} stirs between two steps; advance the system before adding more",
                        limits::fluid_sources));
    }
    stirs_.push_back(stir);
}

FluidNodes FluidSolver::nodes() const {
    return {reinterpret_cast<const uint*>(arrays_.nodes - 4 * arrays_.origin_words),
            shape.colors ? reinterpret_cast<const uint*>(arrays_.heat_and_light - arrays_.origin_words) : nullptr,
            arrays_.array_words};
}

void FluidSolver::set_operands(const Fields& from, const Fields& to) {
    task_.level = arrays_.levels[0];
    std::ranges::copy(from, task_.operands.from);
    std::ranges::copy(to, task_.operands.to);
}

// Runs a kernel on the finest level. Its other operands are whatever `task_` already holds.
void FluidSolver::launch(FluidKernel kernel, const Fields& from, const Fields& to) {
    set_operands(from, to);
    kernels_->run(kernel, task_);
}

void FluidSolver::fill_ghosts(FluidKernel kernel, const Fields& fields, OpenFaces open_faces) {
    task_.operands.open_faces = open_faces;
    launch(kernel, {}, fields);
}

void FluidSolver::clear_array(float* array) { memory_->clear(array - arrays_.origin_words, arrays_.array_words); }

void FluidSolver::set_boundary_conditions(const Fluid& fluid, const FluidFrame& frame, const Evaluator& value) {
    const std::size_t sides = 2 * static_cast<std::size_t>(shape.dimensions);
    // Fluid may flow in through a wall only if it can leave through an open side.
    const bool has_open_side = std::ranges::count(std::span(fluid.sides).first(sides), Side::open) != 0;
    for (std::size_t side = 0; side < sides; ++side) {
        task_.sides[side] = static_cast<int>(fluid.sides.at(side));
        dvec3 velocity = fluid.sides.at(side) < Side::open
                             ? value(fluid.wall_velocity.at(side)) * (step_seconds_ / frame.cell)
                             : dvec3(0);
        velocity[static_cast<int>(side / 2)] *= has_open_side ? 1 : 0;
        copy_vector(glm::clamp(velocity, -double{task_.max_speed}, double{task_.max_speed}), task_.wall_velocity[side]);
    }
}

// Packs the obstacles as they are at the end of the step. Marks the solid cells and rebuilds the conductances only if
// the obstacles or the box have changed, or the solver was reconfigured.
void FluidSolver::update_obstacles(const Plan& plan, PassInputs& inputs) {
    const FluidFrame frame(*plan.effect.fluid, inputs.at(plan, 1));
    const glm::dmat3 edges = glm::mat3_cast(frame.world.rotation) * frame.cell;
    inputs.origin = origin_near(frame.world.position);
    task_.first_centre = narrow(frame.world * dvec3(frame.cell / 2) - inputs.origin);
    task_.step_seconds = narrow(step_seconds_);
    for (int axis = 0; axis < 3; ++axis) {
        task_.cell_edges[axis] = narrow(edges[axis]);
    }
    const std::array box_placement{task_.first_centre, task_.cell_edges[0], task_.cell_edges[1]};
    colliders_.resize(shape.obstacles * COLLIDER_WORDS + word_count<decltype(box_placement)>);
    std::uint32_t* words = colliders_.data();
    for (std::size_t i = 0; i < plan.colliders.size(); ++i) {
        words = is_obstacle(plan.effect.colliders[i]) ? pack_obstacle(plan, i, inputs, words) : words;
    }
    put_record(words, box_placement);
    task_.barrier = arrays_.clearance;
    if (colliders_ != marked_colliders_ || !configured_) {
        marked_colliders_ = colliders_;
        memory_->write(arrays_.colliders + collider_padding_words,
                       std::as_bytes(std::span(colliders_).first(shape.obstacles * COLLIDER_WORDS)));
        launch(FluidKernel::mark_obstacles, {}, {arrays_.lasting_clearance});
        task_.barrier = arrays_.lasting_clearance;
        task_.evicts = 1;
        update_conductances();
    }
}

// Converts the effect's sources and the queued stirs to the grid's units, and uploads them. The sources will act
// for `seconds`.
void FluidSolver::gather_sources(const Plan& plan, const FluidFrame& frame, const Moment& moment, double seconds,
                                 bool with_stirs) {
    const Fluid& fluid = *plan.effect.fluid;
    sources_.clear();
    const auto add = [&](const Stir& stir) -> SourceRecord& {
        // The radius is at least one cell, since a smaller source could miss every sample.
        SourceRecord& record =
            sources_.emplace_back(SourceRecord{.radius = narrow(std::max(stir.radius / frame.cell, 1.0))});
        copy_vector(frame.point(to_glm(stir.position)) - 0.5, record.position);
        copy_vector(frame.direction(to_glm(stir.velocity.value_or(Vec3{}))) * step_seconds_, record.velocity);
        record.targets[0] = narrow(stir.density.value_or(0));
        record.targets[1] = narrow(stir.temperature.value_or(0) - fluid.ambient);
        copy_vector(
            dvec3(stir.velocity.has_value(), stir.density.has_value(), stir.temperature.has_value()) * stir.strength,
            record.blend_factors);
        carries_scalars_ = carries_scalars_ || stir.density || stir.temperature;
        return record;
    };
    const Evaluator& value = moment.value;
    const auto optional_value = [&](const std::optional<Scalar>& scalar) {
        return scalar ? std::optional(value(*scalar)) : std::nullopt;
    };
    for (std::size_t i = 0; i < fluid.sources.size(); ++i) {
        const FluidSource& source = fluid.sources[i];
        const double ease = value(source.ease);
        if (ease == 0) {
            continue;
        }
        // A source that sets nothing at all drives the velocity to zero.
        const bool sets_velocity = source.velocity != Vector{} || is_set(source.swirl) || is_set(source.turbulence) ||
                                   (!source.density && !source.temperature);
        SourceRecord& record = add({to_vec3(value(source.position)), value(source.radius), 1 - decay(ease * seconds),
                                    sets_velocity ? std::optional(to_vec3(value(source.velocity))) : std::nullopt,
                                    optional_value(source.density), optional_value(source.temperature)});
        record.swirl = narrow(value(source.swirl) * step_seconds_ / frame.cell);
        record.turbulence = narrow(value(source.turbulence) * step_seconds_ / frame.cell);
        record.flicker = narrow(source.flicker);
        // The noise is animated by moving its offset round a wide circle, at a few noise cells a second.
        const uint key = scalar::identity_key(static_cast<uint>(i), static_cast<uint>(plan.effect.seed), 0, 0);
        const float turns = narrow(std::fmod(moment.elapsed / 400, 1.0));
        record.phase = {200 * scalar::cos_turns(turns), 200 * scalar::sin_turns(turns),
                        500 * scalar::random_unit(key, 0)};
    }
    if (with_stirs) {
        std::ranges::for_each(stirs_, add);
        stirs_.clear();
    }
    task_.source_count = static_cast<int>(sources_.size());
    if (!sources_.empty()) {
        memory_->write(arrays_.sources, std::as_bytes(std::span(sources_)));
    }
}

// Sets the density and heat of a fluid that has not been stepped. A loaded fluid loses only what lies in obstacles. Any
// other takes them afresh from its sources, so that its first frame shows those however often it is asked for.
void FluidSolver::initialize_scalars(const Plan& plan, const Moment& moment) {
    task_.source_count = 0;
    if (origin_ == Origin::none) {
        gather_sources(plan, FluidFrame(*plan.effect.fluid, moment), moment, head_start_seconds, false);
    }
    if (carries_scalars_) {
        task_.operands.weights[0] = origin_ == Origin::none ? 0.0F : 1.0F;
        launch(FluidKernel::initialize_scalars, {}, arrays_.fields);
    }
}

// Sets the step's decay factors, and computes buoyancy and vorticity confinement. correct_advection applies them.
void FluidSolver::compute_forces(const Fluid& fluid, const FluidFrame& frame, const Evaluator& value) {
    const dvec3 up =
        glm::conjugate(frame.world.rotation) * dvec3(0, 1, 0) * (step_seconds_ * step_seconds_ / frame.cell);
    copy_vector(up * -value(fluid.weight), task_.buoyancy[0]);
    copy_vector(up * value(fluid.lift), task_.buoyancy[1]);
    task_.confinement = narrow(value(fluid.vorticity) * step_seconds_);
    copy_vector({decay(value(fluid.drag) * step_seconds_), decay(value(fluid.dissipation) * step_seconds_),
                 decay(value(fluid.cooling) * step_seconds_)},
                task_.decay_factors);
    std::ranges::fill(task_.forces, nullptr);
    if (task_.confinement != 0) {
        launch(FluidKernel::find_curl, arrays_.fields, arrays_.predicted);
    }
    if (task_.confinement != 0 || carries_scalars_) {
        std::ranges::copy(arrays_.forces, task_.forces);
        launch(FluidKernel::find_forces, arrays_.fields, arrays_.predicted);
    }
}

// Carries every field along the flow, and applies the decay, forces and sources that have been set up.
void FluidSolver::advect() {
    std::ranges::copy(arrays_.limits, task_.operands.limits);
    if (carries_scalars_) {
        set_operands(arrays_.fields, arrays_.predicted);
        kernels_->transport(task_);
    }
    task_.evicts = 0;
    launch(FluidKernel::advect, arrays_.fields, arrays_.predicted);
    fill_ghosts(FluidKernel::fill_ghosts, arrays_.predicted, OpenFaces::copy_slowing);
    launch(FluidKernel::correct_advection, arrays_.fields, arrays_.predicted);
    // The corrector has written the new fields over the limits.
    std::swap_ranges(arrays_.fields.begin(), arrays_.fields.begin() + field_count(), arrays_.limits.begin());
    fill_ghosts(FluidKernel::fill_ghosts, arrays_.fields, OpenFaces::copy_slowing);
}

// Sets every level's conductances from the sides and obstacles.
void FluidSolver::update_conductances() {
    launch(FluidKernel::find_conductances, {});
    for (std::size_t level = 1; level < arrays_.levels.size(); ++level) {
        task_.level = arrays_.levels[level];
        task_.other_level = arrays_.levels[level - 1];
        kernels_->run(FluidKernel::restrict_conductances, task_);
    }
}

// Removes the divergence. `pressure` holds the first guess, and receives the solution.
void FluidSolver::project(float* pressure) {
    FluidTask task = task_;
    task.level = arrays_.levels[0];
    task.operands = {};
    std::ranges::copy(arrays_.fields, task.operands.from);
    std::ranges::copy(arrays_.fields, task.operands.to);
    ProjectionTask projection{.level_count = static_cast<int>(arrays_.levels.size()),
                              .applied_pressure = arrays_.applied_pressure,
                              .cg_arrays = {arrays_.cg_arrays[0], arrays_.cg_arrays[1]},
                              .report = reinterpret_cast<ProjectionReport*>(arrays_.report)};
    std::ranges::copy(arrays_.levels, projection.levels);
    task.level.pressure = projection.levels[0].pressure = pressure;
    kernels_->project(task, projection);
}

// Advances the surface's waves, in enough substeps that a wave crosses at most `stable_cells` cells in each.
void FluidSolver::step_surface(const Plan& plan, const FluidFrame& frame, const Moment& moment, std::int64_t step) {
    const FluidSurface& surface = plan.effect.fluid->surface;
    constexpr double stable_cells = 0.62;
    constexpr int max_substeps = 8;
    const double cells = std::min(surface.wave_speed * step_seconds_ / frame.cell, max_substeps * stable_cells);
    const int substeps = std::max(static_cast<int>(std::ceil(cells / stable_cells)), 1);
    const double speed = frame.cell / step_seconds_;
    const double stiffness = cells * cells / (substeps * substeps);
    std::ranges::copy(std::array{narrow(stiffness), narrow(speed * speed / gravity),
                                 decay(surface.damping * step_seconds_ / substeps),
                                 narrow(moment.value(surface.chop) * frame.cell * std::sqrt(stiffness))},
                      task_.operands.weights);
    auto& [height, previous, spare] = arrays_.heights;
    for (int substep = 0; substep < substeps; ++substep) {
        task_.noise_key = scalar::identity_key(static_cast<uint>(step * max_substeps + substep),
                                               static_cast<uint>(plan.effect.seed), 0, 0);
        launch(FluidKernel::step_waves, {height, previous}, {spare});
        arrays_.heights = {spare, height, previous};
    }
}

// Writes what particles and the renderer read: the velocity nodes, the surface's normals, and the looks.
void FluidSolver::update_outputs(const Plan& plan, const FluidFrame& frame, const Evaluator& value) {
    const Fluid& fluid = *plan.effect.fluid;
    launch(FluidKernel::make_nodes, arrays_.fields, {arrays_.nodes});
    if (shape.surface) {
        task_.operands.weights[0] = narrow(fluid.surface.bump / frame.cell);
        launch(FluidKernel::make_normals, {arrays_.heights[0]}, {arrays_.normals});
    }
    if (shape.colors) {
        const dvec3 light = unit_or(
            glm::conjugate(frame.world.rotation) * value(fluid.light) * dvec3(1, 1, shape.dimensions - 2), {0, 1, 0});
        const double longest = std::max({std::abs(light.x), std::abs(light.y), std::abs(light.z)});
        float* depth = arrays_.fields[DENSITY];
        const bool shadows =
            std::ranges::any_of(plan.effect.emitters, [](const Emitter& e) { return e.shadow_color != Color{}; });
        task_.operands.weights[0] = narrow(1 / (shadow_reach_beyond * std::ranges::max(shape.cells)));
        // Sum the density towards the light, in rounds that alternate between two scratch arrays.
        for (int reach = 1; shadows && reach < std::ranges::max(shape.cells); reach *= 4) {
            for (int i = 0; i < 9; ++i) {
                const int taps = i / 3 + 1;
                task_.operands.shifts[taps - 1][i % 3] =
                    static_cast<int>(std::lround(light[i % 3] / longest * reach * taps));
            }
            float* const next = arrays_.predicted[depth == arrays_.predicted[0] ? 1 : 0];
            launch(FluidKernel::accumulate_shadow, {std::exchange(depth, next)}, {next});
        }
        task_.operands.weights[0] = narrow(value(fluid.absorption) * frame.cell / longest);
        task_.operands.weights[1] = narrow(fluid.ambient);
        launch(FluidKernel::make_looks, {depth, nullptr, nullptr, arrays_.fields[DENSITY], arrays_.fields[HEAT]},
               {arrays_.heat_and_light});
    }
    fill_ghosts(FluidKernel::fill_node_ghosts, {arrays_.nodes, arrays_.heat_and_light}, OpenFaces::keep);
}

void FluidSolver::run(const Plan& plan, PassInputs& inputs) {
    if (inputs.ticks == 0 && configured_ && origin_ != Origin::none) {
        return;
    }
    const Fluid& fluid = *plan.effect.fluid;
    step_seconds_ = 1 / plan.effect.step_rate;
    const FluidFrame frame(fluid, inputs.at(plan, 0.5));
    // Bring the boundary conditions, the obstacles and the conductances up to date.
    set_boundary_conditions(fluid, frame, inputs.at(plan, 0.5).value);
    if (!configured_ && shape.asset_words != 0) {
        memory_->write(arrays_.assets, std::as_bytes(std::span(plan.assets)));
    }
    if (shape.obstacles != 0) {
        update_obstacles(plan, inputs);
    } else if (!configured_) {
        update_conductances();
    }
    if (!std::exchange(configured_, true)) {
        fill_ghosts(FluidKernel::fill_ghosts, arrays_.fields, OpenFaces::keep);
    }
    if (origin_ == Origin::none || (origin_ == Origin::loaded && inputs.ticks == 0)) {
        initialize_scalars(plan, inputs.at(plan, 0));
    }
    const Moment middle = inputs.at(plan, 0.5);
    if (inputs.ticks != 0) {
        // Take one step: forces, advection, viscosity, projection, and then the surface.
        origin_ = Origin::stepped;
        gather_sources(plan, frame, middle, step_seconds_, inputs.start >= plan.time.prewarm_ticks);
        task_.operands.field_count = field_count();
        compute_forces(fluid, frame, middle.value);
        advect();
        diffuse_and_project(middle.value(fluid.viscosity) * step_seconds_ / (frame.cell * frame.cell));
        if (shape.surface) {
            step_surface(plan, frame, middle, inputs.start / inputs.ticks);
        }
    }
    update_outputs(plan, frame, middle.value);
}

}  // namespace mote
