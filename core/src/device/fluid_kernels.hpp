#pragma once

#include "portable/fluid_task.hpp"

namespace mote {

/// Runs a fluid's kernels, in the order that they are asked for. A task's arrays must lie in a ScratchBuffer of the
/// backend that made this object.
class FluidKernels {
public:
    FluidKernels() = default;
    FluidKernels(const FluidKernels&) = delete;
    FluidKernels& operator=(const FluidKernels&) = delete;
    virtual ~FluidKernels() = default;

    /// Runs one of MOTE_STEP_KERNELS, or fills the ghost cells at the grid's edges.
    virtual void run(records::FluidKernel kernel, const records::FluidTask& task) = 0;
    /// Carries density and heat through a step, as portable/transport.hpp describes.
    virtual void transport(const records::FluidTask& task) = 0;
    /// Runs the pressure projection of portable/projection.hpp.
    virtual void project(const records::FluidTask& task, const records::ProjectionTask& projection) = 0;
};

}  // namespace mote
