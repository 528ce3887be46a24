// The fluid's viscosity. An `amount` is the viscosity times the step, in cells squared.
#include <algorithm>
#include <cmath>

#include "fluid/solver.hpp"

namespace mote {
namespace {

using namespace records;  // NOLINT(google-build-using-namespace)

// Explicit stages are stable above this amount too, but they no longer damp small eddies as they should.
constexpr double max_explicit_amount = 4;

// Lower bounds for the eigenvalues of minus the Laplacian, over all the velocity's components.
struct SlowestModes {
    double any;       // This is zero if some component can drift as a whole.
    double decaying;  // The bound for the nonzero eigenvalues.
};

// The slowest mode is half a wave between two sides that hold a component fixed, and a quarter of one if only one does.
SlowestModes slowest_modes(const FluidTask& task, const FluidShape& shape) {
    const double longest = std::ranges::max(shape.cells);
    const double unheld = (shape.obstacles != 0 ? 2 : 8) / (longest * longest);
    SlowestModes slowest{2.0 * shape.dimensions, 2.0 * shape.dimensions};
    for (int component = 0; component < shape.dimensions; ++component) {
        double sum = 0;
        for (int axis = 0; axis < shape.dimensions; ++axis) {
            const auto holds = [&](int side) {
                const int kind = task.sides[2 * axis + side];
                return kind == SIDE_WALL || (kind < SIDE_OPEN && axis == component) ? 1.0 : 0.0;
            };
            const double fixed_sides = holds(0) + holds(1);
            const double cells = shape.cells.at(static_cast<std::size_t>(axis));
            sum += 2 * fixed_sides * fixed_sides / std::max(cells * cells, 2.0);
        }
        slowest = {std::min(slowest.any, sum), std::min(slowest.decaying, sum > 0 ? sum : unheld)};
    }
    return slowest;
}

}  // namespace

// Applies viscosity, and leaves the velocity divergence-free.
void FluidSolver::diffuse_and_project(double amount) {
    const bool was_implicit = std::exchange(implicit_viscosity_, amount > max_explicit_amount);
    if (!implicit_viscosity_) {
        diffuse_explicitly(amount);
        project(arrays_.levels[0].pressure);
        return;
    }
    if (!was_implicit) {
        clear_array(arrays_.viscous_pressure);
    }
    // Forces that the pressure balances, such as the fluid's own weight, must be gone before viscosity spreads them.
    project(arrays_.levels[0].pressure);
    diffuse_implicitly(amount);
    // The second projection would let a thick fluid slide along walls. Its pressure is therefore added to a sum that
    // acts within later diffusions, until no correction is left and the flow is Stokes's. This is Timmermans et al.'s
    // rotational pressure correction. The forces have been applied, so one of their arrays is free to hold it.
    float* const correction = arrays_.forces[0];
    clear_array(correction);
    project(correction);
    // The walls' friction resists a smooth flow as inertia does. Counting half of it settles a long channel in a few
    // steps, and is still stable.
    task_.operands.weights[0] = narrow(1 / amount + slowest_modes(task_, shape).any / 2);
    launch(FluidKernel::add_viscous_pressure, {correction}, {arrays_.viscous_pressure});
}

// Runs the diffuse kernel once. `viscous_pressure` is null in an explicit stage.
void FluidSolver::diffusion_stage(const std::array<double, 3>& weights, float* viscous_pressure) {
    std::ranges::transform(weights, task_.operands.weights, [](double weight) { return narrow(weight); });
    launch(FluidKernel::diffuse, {arrays_.fields[0], arrays_.fields[1], arrays_.fields[2], viscous_pressure},
           arrays_.predicted);
    std::swap_ranges(arrays_.fields.begin(), arrays_.fields.begin() + 3, arrays_.predicted.begin());
    fill_ghosts(FluidKernel::fill_ghosts, arrays_.fields, OpenFaces::copy);
}

// Meyer, Balsara and Aslam's Runge-Kutta-Legendre method, in which s stages are stable over s (s + 1) / 2 explicit
// steps.
void FluidSolver::diffuse_explicitly(double amount) {
    const double explicit_steps = amount * 2 * shape.dimensions / 0.8;
    const int stages = static_cast<int>(std::ceil((std::sqrt(1 + 8 * explicit_steps) - 1) / 2));
    for (int stage = 1; stage <= stages; ++stage) {
        diffusion_stage({(2.0 * stage - 1) / stage * amount * 2 / (stages * (stages + 1.0)), (stage - 1.0) / stage, 0},
                        nullptr);
    }
}

// Solves a backward Euler step by Chebyshev iteration. The equation is divided by the amount, so its eigenvalues stay
// within those of the Laplacian however thick the fluid is, and the size of the box bounds the number of iterations.
void FluidSolver::diffuse_implicitly(double amount) {
    const double inertia = 1 / amount;
    const double lowest = inertia + slowest_modes(task_, shape).decaying;
    const double highest = inertia + 4 * shape.dimensions;
    const double centre = (highest + lowest) / 2;
    const double radius = (highest - lowest) / 2;
    // The error must fall to a hundredth of what the step leaves of the slowest mode.
    const double tolerance = std::max(0.01 * inertia / lowest, 1e-20);
    std::ranges::copy(arrays_.limits, task_.operands.limits);
    diffusion_stage({1 / centre, 0, inertia / centre}, arrays_.viscous_pressure);
    double ratio = radius / centre;  // The factor by which the latest iteration cut the bound on the error.
    double error = ratio;
    while (error > tolerance) {
        const double previous = std::exchange(ratio, 1 / (2 * centre / radius - ratio));
        const double gain = 2 * ratio / radius;
        diffusion_stage({gain, ratio * previous, inertia * gain}, arrays_.viscous_pressure);
        error *= ratio;
    }
}

}  // namespace mote
