#pragma once

#include <array>

#include "fluid/device.hpp"

namespace mote {

/// Solves for the pressure that cancels the divergence in the finest level's source.
class Multigrid {
public:
    Multigrid(FluidDevice& device, records::FluidTask& task, std::span<records::FluidLevel> levels)
        : device_(device), task_(task), levels_(levels) {}

    /// Sets every level's conductances from the sides and obstacles.
    void conduct();
    /// Leaves the residual where cycle() reads it.
    records::Peaks residual();
    /// A sawtooth cycle: the residual goes straight down, and each level is smoothed on the way up.
    void cycle();
    /// A cycle as one step of flexible conjugate gradients, with two arrays of its own. A coarse level cannot see a
    /// thin obstacle, and this removes the few slow modes that that leaves.
    void accelerated_cycle(float* earlier, float* direction, bool first);

    /// A weighted sum of arrays on the finest level.
    void combine(float* to, std::array<float*, 3> from, std::array<float, 3> weights);

private:
    records::Peaks run(records::FluidKernel kernel, std::size_t level, std::size_t other);
    void smooth(std::size_t level);
    void restrict_spare();
    float weigh(float* field, float* less, float* residual_of, bool with_source);

    FluidDevice& device_;
    records::FluidTask& task_;
    std::span<records::FluidLevel> levels_;
    float curvature_ = 0;  // along the last direction
};

}  // namespace mote
