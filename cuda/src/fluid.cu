// Launches the fluid's step kernels, each of which visits every cell once, with one thread per cell.
#include "cells.cuh"

namespace mote::cuda {
namespace {

using records::FluidKernel;
using records::FluidTask;

template <FluidKernel Kernel, int Dimensions>
__global__ void __launch_bounds__(block_threads, 1) over_cells(const __grid_constant__ FluidTask task) {
    if (const uint cell = blockIdx.x * block_threads + threadIdx.x; cell < scalar::cell_count(task.level)) {
        scalar::run_cell<Kernel, Dimensions>(task, cell);
    }
}

// Only a 2D fluid has a surface, so the surface's kernels are not compiled for 3D.
template <FluidKernel Kernel>
auto kernel_for(int dimensions) {
    constexpr bool surface_only = Kernel == FluidKernel::step_waves || Kernel == FluidKernel::make_normals;
    constexpr int max_dimensions = surface_only ? 2 : 3;
    return dimensions == 2 ? over_cells<Kernel, 2> : over_cells<Kernel, max_dimensions>;
}

}  // namespace

cudaError_t launch_cells(FluidKernel kernel, const FluidTask& task, cudaStream_t stream) {
#define MOTE_LAUNCH(name)                                                                                            \
    case FluidKernel::name:                                                                                          \
        return enqueue(kernel_for<FluidKernel::name>(task.dimensions), {blocks_for(scalar::cell_count(task.level))}, \
                       stream, task);
    switch (kernel) {
        MOTE_STEP_KERNELS(MOTE_LAUNCH)
        default: return cudaErrorInvalidDeviceFunction;
    }
#undef MOTE_LAUNCH
}

}  // namespace mote::cuda
