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

// The physics' own, since the library's differs between platforms.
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
    task_.fastest = static_cast<float>(std::ranges::max(shape.cells));
    task_.sources = reinterpret_cast<const SourceRecord*>(arrays_.sources);
    task_.clearance = arrays_.clearance;
    std::ranges::copy(arrays_.solid_velocity, task_.solid_velocity);
    task_.assets = reinterpret_cast<const uint*>(arrays_.assets);
    task_.colliders = reinterpret_cast<const uint*>(arrays_.colliders);
    task_.collider_count = static_cast<int>(shape.obstacles);
}

void FluidSolver::reset() {
    memory_->clear(memory_->data(), arrays_.words);
    configured_ = carries_scalars_ = false;
    stirs_.clear();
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
        throw InputError(fmt::format("a fluid takes at most {} stirs between two steps", limits::fluid_sources));
    }
    stirs_.push_back(stir);
}

FluidNodes FluidSolver::nodes() const {
    return {reinterpret_cast<const uint*>(arrays_.nodes - 4 * arrays_.ghosts_before),
            shape.colors ? reinterpret_cast<const uint*>(arrays_.looks - arrays_.ghosts_before) : nullptr,
            arrays_.array_words};
}

void FluidSolver::launch(FluidKernel kernel, const Fields& from, const Fields& to) {
    task_.level = arrays_.levels[0];
    std::ranges::copy(from, task_.operands.from);
    std::ranges::copy(to, task_.operands.to);
    kernels_->run(kernel, task_);
}

void FluidSolver::fill_edges(FluidKernel kernel, const Fields& fields, int count, bool reopen) {
    const int before = std::exchange(task_.operands.fields, count);
    task_.operands.reopen = reopen ? 1 : 0;
    launch(kernel, {}, fields);
    task_.operands.fields = before;
}

// With no way out, nothing can come in through a wall.
void FluidSolver::set_sides(const Fluid& fluid, const FluidFrame& frame, const Evaluator& value) {
    const std::size_t sides = 2 * static_cast<std::size_t>(shape.dimensions);
    const bool vented = std::ranges::count(std::span(fluid.sides).first(sides), Side::open) != 0;
    for (std::size_t side = 0; side < sides; ++side) {
        task_.sides[side] = static_cast<int>(fluid.sides.at(side));
        dvec3 velocity = fluid.sides.at(side) < Side::open
                             ? value(fluid.wall_velocity.at(side)) * (seconds_ / frame.cell)
                             : dvec3(0);
        velocity[static_cast<int>(side / 2)] *= vented ? 1 : 0;
        copy_vector(glm::clamp(velocity, -double{task_.fastest}, double{task_.fastest}), task_.wall_velocity[side]);
    }
}

void FluidSolver::place_obstacles(const Plan& plan, Inputs& inputs) {
    const dvec3 earlier = FluidFrame(*plan.effect.fluid, inputs.at(plan, 0)).world.position;
    const FluidFrame frame(*plan.effect.fluid, inputs.at(plan, 1));
    const glm::dmat3 edges = glm::mat3_cast(frame.world.rotation) * frame.cell;
    task_.first_centre = narrow(frame.world * dvec3(frame.cell / 2));
    task_.box_velocity = narrow((frame.world.position - earlier) / seconds_);
    task_.step_seconds = narrow(seconds_);
    for (int axis = 0; axis < 3; ++axis) {
        task_.cell_edges[axis] = narrow(edges[axis]);
    }
    const std::array place{task_.first_centre, task_.box_velocity, task_.cell_edges[0], task_.cell_edges[1]};
    colliders_.resize(shape.obstacles * COLLIDER_WORDS + word_count<decltype(place)>);
    std::uint32_t* words = colliders_.data();
    for (std::size_t i = 0; i < plan.colliders.size(); ++i) {
        words = is_obstacle(plan.effect.colliders[i]) ? pack_collider(plan, i, inputs, words) : words;
    }
    put_record(words, place);
    if (colliders_ != marked_ || !configured_) {
        marked_ = colliders_;
        memory_->write(arrays_.colliders + blank_words,
                       std::as_bytes(std::span(colliders_).first(shape.obstacles * COLLIDER_WORDS)));
        launch(FluidKernel::mark_obstacles, {});
        conduct();
    }
}

void FluidSolver::gather_sources(const Plan& plan, const FluidFrame& frame, const Moment& moment) {
    const Fluid& fluid = *plan.effect.fluid;
    sources_.clear();
    const auto add = [&](const Stir& stir) -> SourceRecord& {
        // One that is smaller than a cell could miss them all.
        SourceRecord& record =
            sources_.emplace_back(SourceRecord{.radius = narrow(std::max(stir.radius / frame.cell, 1.0))});
        copy_vector(frame.point(to_glm(stir.position)) - 0.5, record.position);
        copy_vector(frame.direction(to_glm(stir.velocity.value_or(Vec3{}))) * seconds_, record.velocity);
        record.values[0] = narrow(stir.density.value_or(0));
        record.values[1] = narrow(stir.temperature.value_or(0) - fluid.ambient);
        copy_vector(
            dvec3(stir.velocity.has_value(), stir.density.has_value(), stir.temperature.has_value()) * stir.strength,
            record.shares);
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
        // One that sets nothing else holds the fluid still.
        const bool moves = source.velocity != Vector{} || is_set(source.swirl) || is_set(source.turbulence) ||
                           (!source.density && !source.temperature);
        SourceRecord& record = add({to_vec3(value(source.position)), value(source.radius), 1 - decay(ease * seconds_),
                                    moves ? std::optional(to_vec3(value(source.velocity))) : std::nullopt,
                                    optional_value(source.density), optional_value(source.temperature)});
        record.swirl = narrow(value(source.swirl) * seconds_ / frame.cell);
        record.turbulence = narrow(value(source.turbulence) * seconds_ / frame.cell);
        record.flicker = narrow(source.flicker);
        // The noise goes round a wide circle, a few of its cells a second.
        const uint key = scalar::identity_key(static_cast<uint>(i), static_cast<uint>(plan.effect.seed), 0, 0);
        const float turns = narrow(std::fmod(moment.elapsed / 400, 1.0));
        record.phase = {200 * scalar::cos_turns(turns), 200 * scalar::sin_turns(turns),
                        500 * scalar::random_unit(key, 0)};
    }
    std::ranges::for_each(stirs_, add);
    stirs_.clear();
    task_.source_count = static_cast<int>(sources_.size());
    if (!sources_.empty()) {
        memory_->write(arrays_.sources, std::as_bytes(std::span(sources_)));
    }
}

void FluidSolver::push(const Fluid& fluid, const FluidFrame& frame, const Evaluator& value) {
    const dvec3 up = glm::conjugate(frame.world.rotation) * dvec3(0, 1, 0) * (seconds_ * seconds_ / frame.cell);
    copy_vector(up * -value(fluid.weight), task_.buoyancy[0]);
    copy_vector(up * value(fluid.lift), task_.buoyancy[1]);
    task_.confinement = narrow(value(fluid.vorticity) * seconds_);
    copy_vector({decay(value(fluid.drag) * seconds_), decay(value(fluid.dissipation) * seconds_),
                 decay(value(fluid.cooling) * seconds_)},
                task_.kept);
    std::ranges::fill(task_.forces, nullptr);
    if (task_.confinement != 0) {
        launch(FluidKernel::find_curl, arrays_.fields, arrays_.guesses);
    }
    if (task_.confinement != 0 || carries_scalars_) {
        std::ranges::copy(arrays_.forces, task_.forces);
        launch(FluidKernel::find_forces, arrays_.fields, arrays_.guesses);
    }
}

// Meyer, Balsara and Aslam's Runge-Kutta-Legendre method: s stages are stable over s (s + 1) / 2 explicit steps.
// `amount` is in cells squared. Beyond the box's width squared, more would change nothing.
void FluidSolver::diffuse(double amount) {
    const double bounded = std::min(amount, double{task_.fastest} * task_.fastest);
    const double explicit_steps = bounded * 2 * shape.dimensions / 0.8;
    const int stages = static_cast<int>(std::ceil((std::sqrt(1 + 8 * explicit_steps) - 1) / 2));
    for (int stage = 1; stage <= stages; ++stage) {
        task_.operands.weights[0] = narrow((2.0 * stage - 1) / stage * bounded * 2 / (stages * (stages + 1.0)));
        task_.operands.weights[1] = narrow((stage - 1.0) / stage);
        launch(FluidKernel::diffuse, arrays_.fields, arrays_.guesses);
        std::swap_ranges(arrays_.fields.begin(), arrays_.fields.begin() + 3, arrays_.guesses.begin());
        fill_edges(FluidKernel::fill_edges, arrays_.fields, 3, true);
    }
}

// Sets every level's conductances from the sides and obstacles.
void FluidSolver::conduct() {
    launch(FluidKernel::conduct, {});
    for (std::size_t level = 1; level < arrays_.levels.size(); ++level) {
        task_.level = arrays_.levels[level];
        task_.other = arrays_.levels[level - 1];
        kernels_->run(FluidKernel::conduct_coarse, task_);
    }
}

void FluidSolver::project() {
    FluidTask task = task_;
    task.level = arrays_.levels[0];
    task.operands = {.fields = 3};
    std::ranges::copy(arrays_.fields, task.operands.from);
    std::ranges::copy(arrays_.fields, task.operands.to);
    ProjectionTask projection{.level_count = static_cast<int>(arrays_.levels.size()),
                              .refinement = arrays_.refinement,
                              .search = {arrays_.search[0], arrays_.search[1]},
                              .report = reinterpret_cast<ProjectionReport*>(arrays_.report)};
    std::ranges::copy(arrays_.levels, projection.levels);
    kernels_->project(task, projection);
}

void FluidSolver::ripple(const Plan& plan, const FluidFrame& frame, const Moment& moment, std::int64_t step) {
    const FluidSurface& surface = plan.effect.fluid->surface;
    constexpr double stable_cells = 0.62;
    constexpr int most_parts = 8;
    const double cells = std::min(surface.wave_speed * seconds_ / frame.cell, most_parts * stable_cells);
    const int parts = std::max(static_cast<int>(std::ceil(cells / stable_cells)), 1);
    const double speed = frame.cell / seconds_;
    const double stiffness = cells * cells / (parts * parts);
    std::ranges::copy(
        std::array{narrow(stiffness), narrow(speed * speed / gravity), decay(surface.damping * seconds_ / parts),
                   narrow(moment.value(surface.chop) * frame.cell * std::sqrt(stiffness))},
        task_.operands.weights);
    auto& [height, earlier, spare] = arrays_.heights;
    for (int part = 0; part < parts; ++part) {
        task_.noise_key = scalar::identity_key(static_cast<uint>(step * most_parts + part),
                                               static_cast<uint>(plan.effect.seed), 0, 0);
        launch(FluidKernel::wave, {height, earlier}, {spare});
        arrays_.heights = {spare, height, earlier};
    }
}

void FluidSolver::publish(const Plan& plan, const FluidFrame& frame, const Evaluator& value) {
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
        for (int reach = 1; shadows && reach < std::ranges::max(shape.cells); reach *= 4) {
            for (int i = 0; i < 9; ++i) {
                const int taps = i / 3 + 1;
                task_.operands.shifts[taps - 1][i % 3] =
                    static_cast<int>(std::lround(light[i % 3] / longest * reach * taps));
            }
            float* const next = arrays_.guesses[depth == arrays_.guesses[0] ? 1 : 0];
            launch(FluidKernel::gather_shade, {std::exchange(depth, next)}, {next});
        }
        task_.operands.weights[0] = narrow(value(fluid.absorption) * frame.cell / longest);
        task_.operands.weights[1] = narrow(fluid.ambient);
        launch(FluidKernel::make_looks, {depth, nullptr, nullptr, arrays_.fields[DENSITY], arrays_.fields[HEAT]},
               {arrays_.looks});
    }
    fill_edges(FluidKernel::fill_node_edges, {arrays_.nodes, arrays_.looks}, 0, false);
}

void FluidSolver::run(const Plan& plan, Inputs& inputs) {
    if (inputs.ticks == 0 && configured_) {
        return;
    }
    const Fluid& fluid = *plan.effect.fluid;
    seconds_ = 1 / plan.effect.step_rate;
    const FluidFrame frame(fluid, inputs.at(plan, 0.5));
    set_sides(fluid, frame, inputs.at(plan, 0.5).value);
    if (!configured_ && shape.asset_words != 0) {
        memory_->write(arrays_.assets, std::as_bytes(std::span(plan.assets)));
    }
    if (shape.obstacles != 0) {
        place_obstacles(plan, inputs);
    } else if (!configured_) {
        conduct();
    }
    if (!std::exchange(configured_, true)) {
        fill_edges(FluidKernel::fill_edges, arrays_.fields, FIELD_COUNT, false);
    }
    const Moment middle = inputs.at(plan, 0.5);
    if (inputs.ticks != 0) {
        gather_sources(plan, frame, middle);
        task_.operands.fields = field_count();
        push(fluid, frame, middle.value);
        std::ranges::copy(arrays_.limits, task_.operands.beside);
        launch(FluidKernel::advect, arrays_.fields, arrays_.guesses);
        fill_edges(FluidKernel::fill_edges, arrays_.guesses, field_count(), true);
        launch(FluidKernel::correct, arrays_.fields, arrays_.guesses);
        std::swap_ranges(arrays_.fields.begin(), arrays_.fields.begin() + field_count(), arrays_.limits.begin());
        fill_edges(FluidKernel::fill_edges, arrays_.fields, field_count(), true);
        diffuse(middle.value(fluid.viscosity) * seconds_ / (frame.cell * frame.cell));
        project();
        if (shape.surface) {
            ripple(plan, frame, middle, inputs.start / inputs.ticks);
        }
    }
    publish(plan, frame, middle.value);
}

}  // namespace mote
