// The fluid's kernels: a thread for each cell.
#include "portable/fluid_edges.hpp"
#include "thread.cuh"

#define FN __device__ __forceinline__

namespace mote::scalar {
namespace {

constexpr uint lanes = 1;

FN Uint lane_numbers() { return 0; }
FN Real load_reals(const float* reals) { return *reals; }
FN Real load_doubled(const float* reals) { return *reals; }
FN void store_reals(float* reals, Real x) { *reals = x; }
FN void load_pairs(const float* reals, Real& even, Real& odd) {
    even = reals[0];
    odd = reals[1];
}
FN void store_quads(float* reals, Real a, Real b, Real c, Real d) { *reinterpret_cast<float4*>(reals) = {a, b, c, d}; }

// clang-format off
#include "physics/cursor.inc"
#include "physics/pressure.inc"
#include "physics/cells.inc"
// clang-format on

// Numbers that are not negative are ordered as their bits are. Most threads find a larger one there already.
FN void raise_peak(uint* peak, float value) {
    if (bits_of(value) > *static_cast<volatile uint*>(peak)) {
        atomicMax(peak, bits_of(value));
    }
}

template <FluidKernel Kernel, int Dimensions>
__global__ void __launch_bounds__(cuda::block_threads, 1)
    over_cells(const __grid_constant__ FluidTask task, uint* peaks) {
    const auto cell = static_cast<int>(blockIdx.x * cuda::block_threads + threadIdx.x);
    const int row = cell / task.level.cells[0];
    const int z = row / task.level.cells[1];
    if (z >= task.level.cells[2]) {
        return;
    }
    const Cells<Dimensions> cells(task, cell - row * task.level.cells[0], row - z * task.level.cells[1], z);
    if constexpr (measures(Kernel)) {
        const Measured found = cells.template run<Kernel>();
        raise_peak(peaks, found.error);
        raise_peak(peaks + 1, found.scale);
    } else {
        cells.template run<Kernel>();
    }
}

__global__ void over_sides(const __grid_constant__ FluidTask task, FluidKernel kernel) {
    const Crossing crossing(task);
    const auto line = static_cast<int>(blockIdx.x * cuda::block_threads + threadIdx.x);
    if (const int column = line % crossing.columns; line < crossing.columns * crossing.rows) {
        fill_lines(kernel, task, crossing, column, column + 1, line / crossing.columns);
    }
}

}  // namespace
}  // namespace mote::scalar

#undef FN

namespace mote::cuda {

cudaError_t launch_fluid(records::FluidKernel kernel, const records::FluidTask& task, uint* peaks,
                         cudaStream_t stream) {
    using records::FluidKernel;
    const uint blocks = blocks_for(static_cast<uint>(task.level.cells[0] * task.level.cells[1] * task.level.cells[2]));
#define MOTE_LAUNCH(name)                                                               \
    case FluidKernel::name:                                                             \
        return enqueue(task.dimensions == 2 ? scalar::over_cells<FluidKernel::name, 2>  \
                                            : scalar::over_cells<FluidKernel::name, 3>, \
                       {blocks}, stream, task, peaks);
    switch (kernel) {
        MOTE_CELL_KERNELS(MOTE_LAUNCH)
        default: break;
    }
#undef MOTE_LAUNCH
    const scalar::Crossing crossing(task);
    return enqueue(scalar::over_sides, {blocks_for(static_cast<uint>(crossing.columns * crossing.rows))}, stream, task,
                   kernel);
}

}  // namespace mote::cuda
