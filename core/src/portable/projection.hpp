// The pressure projection, which makes the velocity divergence-free in as many multigrid cycles as it needs. On CUDA,
// every thread of one launch runs this code and takes the same decisions, so the host never waits for a residual. This
// header is C++17, for nvcc.
#pragma once

#include "portable/multigrid.hpp"

#define FN MOTE_PORTABLE MOTE_INLINE

namespace mote::scalar {

/// Runs one projection. The task's level must be the finest, and both its `from` and `to` operands must be the
/// velocity. `Grid` provides what Multigrid needs, and also:
///   void fill_ghosts(FluidKernel, const FluidTask&)
///   bool writes_report()    Whether this is the one thread that writes the report.
template <class Grid>
class Projection {
public:
    FN Projection(Grid& grid, const FluidTask& task, const ProjectionTask& projection)
        : grid_(grid), task_(task), projection_(projection), multigrid_(grid, task, projection) {}

    /// Solves for the pressure, starting from the previous step's, and subtracts its gradient. On a large grid the
    /// pressure's rounding error can exceed the target. The remaining divergence is then projected again with a small
    /// pressure of its own, which is called a refinement.
    FN void run() {
        float* const pressure = task_.level.pressure;
        float* const applied = projection_.applied_pressure;
        float divergence_before = 0;
        float target = 0;
        Outcome outcome = Outcome::skipped;
        int refinements = 0;
        for (;; ++refinements) {
            const MaxNorms divergence = grid_.template run<FluidKernel::find_divergence>(task_);
            if (refinements == 0) {
                residual_ = divergence_before = divergence.error;
                target = max(divergence.error * tolerance, divergence.scale * relative_rounding);
                if (divergence_before <= target) {
                    break;
                }
            }
            outcome = solve(target);
            const bool refines = outcome == Outcome::rounding_limited && refinements < max_refinements;
            if (!refines && outcome != Outcome::solved && !(residual_ < divergence_before / 10)) {
                solve_approximately();
            }
            grid_.template run<FluidKernel::subtract_gradient>(task_);
            grid_.fill_ghosts(FluidKernel::fill_ghosts, task_);
            if (!refines) {
                break;
            }
            // Set aside the pressure that has been applied so far, and start the refinement from zero.
            multigrid_.combine(applied, {pressure, 1},
                               {refinements == 0 ? pressure : applied, refinements == 0 ? 0.0F : 1.0F}, {pressure, 0});
            clear_pressure();
            // In the report, the refinement's first residual replaces the final residual of this solve.
            --residual_count_;
        }
        // Keep only a converged pressure for the next step. If there is no solution, it would grow without bound.
        if (outcome != Outcome::solved) {
            clear_pressure();
        } else if (refinements != 0) {
            multigrid_.combine(pressure, {pressure, 1}, {applied, 1}, {pressure, 0});
        }
        if (grid_.writes_report()) {
            projection_.report->summary = {divergence_before, residual_, cycles_, residual_count_};
        }
    }

private:
    // The share of the largest divergence that may remain: a thousandth, less a margin for rounding.
    static constexpr float tolerance = 8e-4F;
    // The error that rounding can leave in a sum over a cell's faces, relative to the values summed.
    static constexpr float relative_rounding = 7e-7F;
    // A solve gives up after this many cycles in a row fail to halve the best residual.
    static constexpr int max_stalled_cycles = 6;

    enum class Outcome { skipped, solved, rounding_limited, stalled };

    FN void clear_pressure() { grid_.template run<FluidKernel::clear_pressure>(task_); }

    FN void record_residual(float error) {
        if (grid_.writes_report()) {
            projection_.report->residuals[residual_count_] = error;
        }
        ++residual_count_;
        residual_ = error;
    }

    // Runs cycles until the residual meets the target, nears the rounding error, or stops falling. Once a cycle is slow
    // in a fluid with obstacles, every later cycle is a step of conjugate gradients.
    FN Outcome solve(float target) {
        float best = INFINITY;
        int stalled_cycles = 0;
        int cg_steps = 0;
        for (int cycle = 0;; ++cycle, ++cycles_) {
            const auto [error, scale] = multigrid_.residual();
            const bool slow = cycle > 1 && task_.collider_count != 0 && error > 0.25F * residual_;
            record_residual(error);
            stalled_cycles = error < best / 2 ? 0 : stalled_cycles + 1;
            best = stalled_cycles == 0 ? error : best;
            // A cycle cuts the residual about tenfold, so stop if the next one would reach the rounding error.
            const float rounding_error = 8 * scale * relative_rounding;
            if (error <= target || (target < rounding_error && error <= 10 * rounding_error)) {
                return error <= target ? Outcome::solved : Outcome::rounding_limited;
            }
            if (stalled_cycles == max_stalled_cycles || cycle == max_cycles) {
                return Outcome::stalled;
            }
            const bool uses_cg = slow || cg_steps != 0;
            if (uses_cg) {
                multigrid_.begin_cg_step(projection_.cg_arrays[0]);
            }
            multigrid_.cycle();
            if (uses_cg) {
                multigrid_.end_cg_step(projection_.cg_arrays[0], projection_.cg_arrays[1], cg_steps++ == 0);
            }
        }
    }

    // The fallback for a failed solve. There is no solution while an obstacle squeezes fluid that cannot escape, and
    // conjugate gradients then diverge, so this restarts from zero pressure and runs two plain cycles.
    FN void solve_approximately() {
        clear_pressure();
        NOT_UNROLLED
        for (int cycle = 0;; ++cycle, ++cycles_) {
            if (const float error = multigrid_.residual().error; cycle == 2) {
                record_residual(error);
                return;
            }
            multigrid_.cycle();
        }
    }

    Grid& grid_;
    const FluidTask& task_;
    const ProjectionTask& projection_;
    Multigrid<Grid> multigrid_;
    float residual_ = 0;  // The largest residual at the latest check.
    int residual_count_ = 0;
    int cycles_ = 0;
};

}  // namespace mote::scalar

#undef FN
