// Makes the velocity free of divergence, in as many multigrid cycles as that takes. On CUDA every thread of one launch
// runs this and takes the same decisions, so the host never waits to see a residual. This is C++17, for nvcc.
#pragma once

#include "portable/multigrid.hpp"

#define FN MOTE_PORTABLE MOTE_INLINE

namespace mote::scalar {

/// `Grid` is as for Multigrid, with these too:
///   void fill_edges(FluidKernel, const FluidTask&)
///   bool reports()    whether this is the one thread that writes the report
/// The task's level is the finest, and its operands are the velocity, both `from` and `to`.
template <class Grid>
class Projection {
public:
    FN Projection(Grid& grid, const FluidTask& task, const ProjectionTask& projection)
        : grid_(grid), task_(task), projection_(projection), multigrid_(grid, task, projection) {}

    // The last step's pressure is the first guess. On a large grid the pressure's own rounding can exceed the goal, and
    // then what is left is projected again, with a small pressure of its own.
    FN void run() {
        float* const pressure = task_.level.pressure;
        float* const applied = projection_.refinement;
        float before = 0;
        float goal = 0;
        Outcome outcome = Outcome::needless;
        int refinements = 0;
        for (;; ++refinements) {
            const Peaks divergence = grid_.template run<FluidKernel::find_divergence>(task_);
            if (refinements == 0) {
                residual_ = before = divergence.error;
                goal = max(divergence.error * tolerance, divergence.scale * rounding);
                if (before <= goal) {
                    break;
                }
            }
            outcome = solve(goal);
            const bool refines = outcome == Outcome::rounded && refinements < most_refinements;
            if (!refines && outcome != Outcome::solved && !(residual_ < before / 10)) {
                do_what_can_be_done();
            }
            grid_.template run<FluidKernel::subtract_gradient>(task_);
            grid_.fill_edges(FluidKernel::fill_edges, task_);
            if (!refines) {
                break;
            }
            multigrid_.combine(applied, {pressure, 1},
                               {refinements == 0 ? pressure : applied, refinements == 0 ? 0.0F : 1.0F}, {pressure, 0});
            forget_pressure();
            // The refinement's first residual stands for this last one.
            --residual_count_;
        }
        // The pressure of fluid that has no solution must not grow for ever.
        if (outcome != Outcome::solved) {
            forget_pressure();
        } else if (refinements != 0) {
            multigrid_.combine(pressure, {pressure, 1}, {applied, 1}, {pressure, 0});
        }
        if (grid_.reports()) {
            projection_.report->summary = {before, residual_, cycles_, residual_count_};
        }
    }

private:
    // What a projection leaves of the largest divergence: a thousandth, with room for rounding.
    static constexpr float tolerance = 8e-4F;
    // The share of a value that its rounding can leave in a sum over a cell's faces.
    static constexpr float rounding = 7e-7F;
    static constexpr int most_idle_cycles = 6;  // that do not halve the residual

    enum class Outcome { needless, solved, rounded, stalled };

    FN void forget_pressure() { grid_.template run<FluidKernel::forget_pressure>(task_); }

    FN void note_residual(float error) {
        if (grid_.reports()) {
            projection_.report->residuals[residual_count_] = error;
        }
        ++residual_count_;
        residual_ = error;
    }

    FN Outcome solve(float goal) {
        float least = INFINITY;
        int idle = 0;
        int accelerated = 0;
        for (int cycle = 0;; ++cycle, ++cycles_) {
            const auto [error, scale] = multigrid_.residual();
            const bool slow = cycle > 1 && task_.collider_count != 0 && error > 0.25F * residual_;
            note_residual(error);
            idle = error < least / 2 ? 0 : idle + 1;
            least = idle == 0 ? error : least;
            // A cycle gains about ten times, so the next would be spent on rounding.
            const float noise = 8 * scale * rounding;
            if (error <= goal || (goal < noise && error <= 10 * noise)) {
                return error <= goal ? Outcome::solved : Outcome::rounded;
            }
            if (idle == most_idle_cycles || cycle == most_cycles) {
                return Outcome::stalled;
            }
            const bool accelerates = slow || accelerated != 0;
            if (accelerates) {
                multigrid_.begin_acceleration(projection_.search[0]);
            }
            multigrid_.cycle();
            if (accelerates) {
                multigrid_.end_acceleration(projection_.search[0], projection_.search[1], accelerated++ == 0);
            }
        }
    }

    // There is no solution while an obstacle squeezes fluid that cannot get out. The search then runs wild, so two
    // plain cycles start again from nothing.
    FN void do_what_can_be_done() {
        forget_pressure();
        NOT_UNROLLED
        for (int cycle = 0;; ++cycle, ++cycles_) {
            if (const float error = multigrid_.residual().error; cycle == 2) {
                note_residual(error);
                return;
            }
            multigrid_.cycle();
        }
    }

    Grid& grid_;
    const FluidTask& task_;
    const ProjectionTask& projection_;
    Multigrid<Grid> multigrid_;
    float residual_ = 0;  // the latest
    int residual_count_ = 0;
    int cycles_ = 0;
};

}  // namespace mote::scalar

#undef FN
