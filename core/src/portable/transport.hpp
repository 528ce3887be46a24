// Carries a fluid's density and heat through one step, with the kernels of physics/transport.inc. The number of kernels
// depends on the flow, so on CUDA every thread of one launch runs this code. This header is C++17, for nvcc.
#pragma once

#include "portable/fluid_task.hpp"
#include "portable/scalar.hpp"

#define FN MOTE_PORTABLE MOTE_INLINE

namespace mote::scalar {

/// Reads the fields in the task's `from` operands, and leaves the carried density and heat in its `limits`. The `to`
/// operands are scratch space. `Grid` runs each kernel over all the cells before it starts the next, with:
///   MaxNorms run<FluidKernel>(const FluidTask&)
template <class Grid>
class Transport {
public:
    FN Transport(Grid& grid, const FluidTask& task) : grid_(grid), task_(task) {}

    FN void run() {
        advect();
        if (task_.evicts != 0) {
            evict();
        }
    }

private:
    // This bounds the cost of a step in a flow that is torn apart within it. The scalars then lag behind the flow, but
    // are still conserved.
    static constexpr float max_substeps = 64;

    // Speed alone needs no substeps. They keep a sweep from draining more fluid out of a cell than it holds.
    FN void advect() {
        const float needed = grid_.template run<FluidKernel::find_drain>(task_).error / max_drain;
        const int substeps = needed < max_substeps ? static_cast<int>(needed) + 1 : static_cast<int>(max_substeps);
        share_ = 1 / max(static_cast<float>(substeps), needed);
        sweeps_left_ = substeps * task_.dimensions;
        NOT_UNROLLED
        for (int substep = 0; substep < substeps; ++substep) {
            float* const* volumes = task_.operands.to;
            sweep<FluidKernel::sweep_x>(substep == 0, nullptr, volumes[0]);
            sweep<FluidKernel::sweep_y>(false, volumes[0], volumes[1]);
            if (task_.dimensions == 3) {
                sweep<FluidKernel::sweep_z>(false, volumes[1], nullptr);
            }
        }
    }

    // The sweeps alternate between two pairs of arrays, in such a way that the final sweep writes `limits`.
    template <FluidKernel Kernel>
    FN void sweep(bool is_first, float* old_volumes, float* new_volumes) {
        const FluidOperands& arrays = task_.operands;
        const bool writes_limits = --sweeps_left_ % 2 == 0;
        FluidTask task = task_;
        MOTE_UNROLL
        for (int field = DENSITY; field < FIELD_COUNT; ++field) {
            float* const latest = writes_limits ? arrays.to[field] : arrays.limits[field];
            task.operands.from[field] = is_first ? arrays.from[field] : latest;
            task.operands.to[field] = writes_limits ? arrays.limits[field] : arrays.to[field];
        }
        task.operands.limits[0] = old_volumes;
        task.operands.to[0] = new_volumes;
        task.operands.weights[0] = share_;
        grid_.template run<Kernel>(task);
    }

    // Each round moves the scalars one cell further out of the obstacles. Their clearance rises strictly, so this ends.
    FN void evict() {
        FluidTask task = task_;
        task.operands.from[DENSITY] = task_.operands.limits[DENSITY];
        task.operands.from[HEAT] = task_.operands.limits[HEAT];
        NOT_UNROLLED
        while (grid_.template run<FluidKernel::find_exits>(task).error > 0) {
            grid_.template run<FluidKernel::evict>(task);
        }
    }

    Grid& grid_;
    const FluidTask& task_;
    float share_ = 1;  // The share of the step that one substep covers.
    int sweeps_left_ = 0;
};

}  // namespace mote::scalar

#undef FN
