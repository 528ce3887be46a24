#include "fluid/multigrid.hpp"

#include <algorithm>
#include <utility>

#include "portable/scalar.hpp"

namespace mote {

using records::FluidKernel;

records::Peaks Multigrid::run(FluidKernel kernel, std::size_t level, std::size_t other) {
    task_.level = levels_[level];
    task_.other = levels_[other];
    return device_.run(kernel, task_);
}

void Multigrid::conduct() {
    run(FluidKernel::conduct, 0, 0);
    for (std::size_t level = 1; level < levels_.size(); ++level) {
        run(FluidKernel::conduct_coarse, level, level - 1);
    }
}

records::Peaks Multigrid::residual() { return run(FluidKernel::find_residual, 0, 0); }

// The weights are the inverse roots of Chebyshev's polynomial over the modes that the next level cannot hold. Four
// sweeps do what eight red-black half-sweeps would, and need no colouring, which odd periodic grids do not have.
void Multigrid::smooth(std::size_t level) {
    // Coarse levels get more wrong beside an obstacle, or a sliver at the end of an axis as on a grid of 129 cells.
    const records::FluidLevel& grid = levels_[level];
    const auto ends = std::span(grid.last).first(static_cast<std::size_t>(task_.dimensions));
    const bool ragged = task_.collider_count != 0 || std::ranges::min(ends) < grid.width / 2;
    const auto [sweeps, reach] = level == 0 ? std::pair(task_.dimensions + 2, 0.9F)
                                 : ragged   ? std::pair(12, 0.25F)
                                            : std::pair(6, 0.5F);
    const float lowest = reach / static_cast<float>(task_.dimensions);
    for (int sweep = 0; sweep < sweeps; ++sweep) {
        // Large and small weights alternate, so that rounding is not amplified.
        const int root = sweep % 2 == 0 ? sweeps - 1 - sweep / 2 : sweep / 2;
        const float place = scalar::cos_turns((static_cast<float>(root) + 0.5F) / static_cast<float>(2 * sweeps));
        task_.operands.weights[0] = 2 / (2 + lowest + (2 - lowest) * place);
        run(FluidKernel::smooth, level, level);
        std::swap(levels_[level].pressure, levels_[level].spare);
    }
}

void Multigrid::restrict_spare() {
    for (std::size_t level = 1; level < levels_.size(); ++level) {
        task_.operands.from[0] = level == 1 ? levels_[0].spare : levels_[level - 1].source;
        run(FluidKernel::restrict_residual, level, level - 1);
    }
}

void Multigrid::cycle() {
    const std::size_t last = levels_.size() - 1;
    restrict_spare();
    // The last level is one cell, which one sweep solves whatever it held.
    task_.operands.weights[0] = 1;
    run(FluidKernel::smooth, last, last);
    std::swap(levels_[last].pressure, levels_[last].spare);
    for (std::size_t level = last; level-- > 0;) {
        task_.operands.weights[0] = level == 0 ? 1 : 0;
        run(FluidKernel::prolong, level, level + 1);
        smooth(level);
    }
}

// Restricting down to one cell is a sum whose order depends on no thread or vector.
float Multigrid::weigh(float* field, float* less, float* residual_of, bool with_source) {
    std::ranges::copy(std::array{field, less != nullptr ? less : field, residual_of}, task_.operands.from);
    std::ranges::copy(std::array{less != nullptr ? 1.0F : 0.0F, with_source ? 1.0F : 0.0F}, task_.operands.weights);
    run(FluidKernel::weigh, 0, 0);
    restrict_spare();
    float sum = 0;
    device_.read(levels_.back().source, {&sum, 1});
    return sum;
}

void Multigrid::combine(float* to, std::array<float*, 3> from, std::array<float, 3> weights) {
    task_.operands.to[0] = to;
    std::ranges::copy(from, task_.operands.from);
    std::ranges::copy(weights, task_.operands.weights);
    run(FluidKernel::combine, 0, 0);
}

void Multigrid::accelerated_cycle(float* earlier, float* direction, bool first) {
    float*& pressure = levels_[0].pressure;
    combine(earlier, {pressure, pressure, pressure}, {1, 0, 0});
    cycle();
    const float kept = first || !(curvature_ > 0) ? 0 : -weigh(pressure, earlier, direction, false) / curvature_;
    combine(direction, {pressure, earlier, direction}, {1, -1, std::abs(kept) < 1e3F ? kept : 0});
    curvature_ = weigh(direction, nullptr, direction, false);
    const float length = -weigh(direction, nullptr, earlier, true) / curvature_;
    combine(pressure, {earlier, direction, direction}, {1, std::abs(length) < 1e3F ? length : 1, 0});
}

}  // namespace mote
