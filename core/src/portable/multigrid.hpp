// The multigrid solver for the pressure's Poisson equation, whose right-hand side is the finest level's `rhs`. This
// header is C++17, for nvcc.
#pragma once

#include "portable/fluid_task.hpp"
#include "portable/scalar.hpp"

#define FN MOTE_PORTABLE MOTE_INLINE

namespace mote::scalar {

/// Chooses the kernels of a multigrid cycle and their arguments. `Grid` runs each kernel over the cells of its task's
/// level, and finishes one kernel before it starts the next. It must provide:
///   Peaks run<FluidKernel>(const FluidTask&)
///   float value_at(const float*)    Reads a cell that a kernel has written.
template <class Grid>
class Multigrid {
public:
    FN Multigrid(Grid& grid, const FluidTask& task, const ProjectionTask& projection)
        : grid_(grid), task_(task), levels_(projection.levels), coarsest_(projection.level_count - 1) {}

    /// Computes the finest level's residual, which cycle() needs, and returns the largest residual and pressure.
    FN MaxNorms residual() { return run<FluidKernel::find_residual>(0, 0, {}); }

    /// Runs a sawtooth cycle, which is a V-cycle without pre-smoothing: the residual is restricted straight down to the
    /// coarsest level, and each level is smoothed on the way back up.
    FN void cycle() {
        restrict_scratch();
        // The coarsest level has one cell, so one sweep solves it from any starting value.
        sweep(coarsest_, levels_[coarsest_].pressure, levels_[coarsest_].pressure, 1);
        NOT_UNROLLED
        for (int level = coarsest_ - 1; level >= 0; --level) {
            prolong_and_smooth(level);
        }
    }

    /// Saves the pressure. A cycle between this call and end_cg_step() preconditions one step of flexible conjugate
    /// gradients. Coarse levels cannot resolve a thin obstacle, and these steps remove the few slow modes that result.
    FN void begin_cg_step(float* previous) {
        combine(previous, {levels_[0].pressure, 1}, {levels_[0].pressure, 0}, {levels_[0].pressure, 0});
    }

    /// Makes the cycle's correction conjugate to the previous search direction, and then moves the saved pressure along
    /// the new direction. Coefficients that are huge or not finite are replaced by safe ones.
    FN void end_cg_step(float* previous, float* direction, bool first) {
        float* const pressure = levels_[0].pressure;
        const float beta =
            first || !(curvature_ > 0) ? 0 : -dot_product(pressure, previous, direction, false) / curvature_;
        combine(direction, {pressure, 1}, {previous, -1}, {direction, abs(beta) < 1e3F ? beta : 0});
        curvature_ = dot_product(direction, nullptr, direction, false);
        const float alpha = -dot_product(direction, nullptr, previous, true) / curvature_;
        combine(pressure, {previous, 1}, {direction, abs(alpha) < 1e3F ? alpha : 1}, {direction, 0});
    }

    struct Term {
        float* array;
        float weight;
    };

    /// Writes a weighted sum of three arrays of the finest level.
    FN void combine(float* to, Term a, Term b, Term c) {
        run<FluidKernel::combine>(0, 0, {{a.array, b.array, c.array}, {to}, {}, {a.weight, b.weight, c.weight}});
    }

private:
    template <FluidKernel Kernel>
    FN MaxNorms run(int level, int other_index, const FluidOperands& operands) {
        FluidTask task = task_;
        task.level = levels_[level];
        task.other_level = levels_[other_index];
        task.operands = operands;
        return grid_.template run<Kernel>(task);
    }

    FN void sweep(int level, float* from, float* to, float weight) {
        run<FluidKernel::smooth>(level, level, {{from}, {to}, {}, {weight}});
    }

    // Prolongs the correction from the next coarser level, and smooths the result. The sweeps' weights are the
    // reciprocals of the roots of a Chebyshev polynomial over the modes that the coarser level cannot represent. Four
    // such sweeps do the work of eight red-black half-sweeps, and need no two-colouring, which an odd periodic grid
    // lacks.
    FN void prolong_and_smooth(int level) {
        // Coarse levels are less accurate beside an obstacle, or when an axis ends in a thin cell as on a grid of 129
        // cells, so they get more sweeps then.
        const FluidLevel& grid = levels_[level];
        const float min_end_width =
            min(min(grid.last_width[0], grid.last_width[1]), grid.last_width[task_.dimensions - 1]);
        const bool irregular = task_.collider_count != 0 || min_end_width < grid.width / 2;
        const int sweeps = level == 0 ? task_.dimensions + 2 : irregular ? 12 : 6;
        const float min_eigenvalue = (level == 0  ? 0.9F
                                      : irregular ? 0.25F
                                                  : 0.5F) /
                                     static_cast<float>(task_.dimensions);
        // The sweeps alternate between two arrays, in such a way that the final sweep writes `pressure`.
        const auto array = [&](int sweeps_left) { return sweeps_left % 2 == 0 ? grid.pressure : grid.scratch; };
        run<FluidKernel::prolong>(level, level + 1, {{}, {array(sweeps)}, {}, {level == 0 ? 1.0F : 0.0F}});
        NOT_UNROLLED
        for (int i = 0; i < sweeps; ++i) {
            // Large and small weights alternate, so that rounding is not amplified.
            const int root = i % 2 == 0 ? sweeps - 1 - i / 2 : i / 2;
            const float cosine = cos_turns((static_cast<float>(root) + 0.5F) / static_cast<float>(2 * sweeps));
            sweep(level, array(sweeps - i), array(sweeps - i - 1),
                  2 / (2 + min_eigenvalue + (2 - min_eigenvalue) * cosine));
        }
    }

    // Restricts the finest level's `scratch` into the `rhs` of every coarser level.
    FN void restrict_scratch() {
        NOT_UNROLLED
        for (int level = 1; level <= coarsest_; ++level) {
            run<FluidKernel::restrict_residual>(level, level - 1,
                                                {{level == 1 ? levels_[0].scratch : levels_[level - 1].rhs}});
        }
    }

    // Returns the dot product of `field - subtrahend` with the residual of `residual_of`. A null `subtrahend` counts as
    // zero, and so does the right-hand side unless `with_rhs` is set. The terms are summed by restricting them down to
    // one cell, so the order of the additions depends on neither threads nor vector width.
    FN float dot_product(float* field, float* subtrahend, float* residual_of, bool with_rhs) {
        run<FluidKernel::find_dot_terms>(0, 0,
                                         {{field, subtrahend != nullptr ? subtrahend : field, residual_of},
                                          {},
                                          {},
                                          {subtrahend != nullptr ? 1.0F : 0.0F, with_rhs ? 1.0F : 0.0F}});
        restrict_scratch();
        return grid_.value_at(levels_[coarsest_].rhs);
    }

    Grid& grid_;
    const FluidTask& task_;
    const FluidLevel* levels_;
    int coarsest_;
    float curvature_ = 0;  // d . (-laplacian d), for the latest search direction d.
};

}  // namespace mote::scalar

#undef FN
