// The fluid's work that has many short passes: the projection, and filling the edges. Each is one cooperative launch,
// whose blocks wait for each other between passes.
#include <cooperative_groups.h>

#include <algorithm>

#include "cells.cuh"
#include "portable/fluid_edges.hpp"
#include "portable/projection.hpp"
#include "warp.cuh"

namespace mote::cuda {
namespace {

using records::FluidKernel;
using records::FluidTask;
using records::Peaks;
using records::ProjectionTask;

// Few, large blocks make the barrier between them cheap.
constexpr uint grid_threads = 512;
// One block passes over a level of this many cells in about the time that a barrier of all blocks takes.
constexpr uint most_cells_in_a_block = 4096;

// Runs passes for Projection. The coarse levels are left to the first block, which needs only its own barrier.
template <int Dimensions>
class Grid {
public:
    __device__ explicit Grid(Peaks* block_peaks) : block_peaks_(block_peaks) {}

    template <FluidKernel Kernel>
    __device__ __forceinline__ Peaks run(const FluidTask& task) {
        const uint cells = scalar::cell_count(task.level);
        const bool alone = !measures(Kernel) && cells <= most_cells_in_a_block;
        if (!alone) {
            rejoin();
        }
        Peaks peaks{};
        NOT_UNROLLED
        for (uint cell = alone && blockIdx.x != 0 ? cells : thread(); cell < cells;
             cell += alone ? grid_threads : threads()) {
            if constexpr (measures(Kernel)) {
                const scalar::Measured found = scalar::run_cell<Kernel, Dimensions>(task, cell);
                peaks = larger(peaks, {found.error, found.scale});
            } else {
                scalar::run_cell<Kernel, Dimensions>(task, cell);
            }
        }
        if constexpr (measures(Kernel)) {
            return largest_in_grid(peaks);
        } else {
            alone ? __syncthreads() : synchronize();
            apart_ = alone;
            return peaks;
        }
    }

    __device__ __forceinline__ void fill_edges(FluidKernel kernel, const FluidTask& task) {
        rejoin();
        NOT_UNROLLED
        for (int axis = 0; axis < Dimensions; ++axis) {
            const scalar::Crossing crossing(task, axis);
            NOT_UNROLLED
            for (auto line = static_cast<int>(thread()); line < crossing.lines(); line += static_cast<int>(threads())) {
                const int column = line % crossing.columns;
                scalar::fill_lines(kernel, task, crossing, column, column + 1, line / crossing.columns);
            }
            synchronize();
        }
    }

    // The first block must not overwrite the cell before all have read it.
    __device__ __forceinline__ float value_at(const float* cell) {
        rejoin();
        const float value = *cell;
        synchronize();
        return value;
    }

    __device__ static bool reports() { return thread() == 0; }

private:
    __device__ static uint thread() { return blockIdx.x * grid_threads + threadIdx.x; }
    __device__ static uint threads() { return gridDim.x * grid_threads; }

    __device__ __forceinline__ static void synchronize() {
        gridDim.x == 1 ? __syncthreads() : cooperative_groups::this_grid().sync();
    }

    // Waits for what the first block has done alone.
    __device__ __forceinline__ void rejoin() {
        if (apart_) {
            synchronize();
        }
        apart_ = false;
    }

    __device__ static Peaks larger(Peaks a, Peaks b) { return {fmaxf(a.error, b.error), fmaxf(a.scale, b.scale)}; }
    __device__ static Peaks largest_in_warp(Peaks peaks) {
        return {cuda::largest_in_warp(peaks.error), cuda::largest_in_warp(peaks.scale)};
    }

    // Each block writes its own, and then every warp reads them all. Two sets take turns, since a block may be writing
    // the next while another still reads the last.
    __device__ __forceinline__ Peaks largest_in_grid(Peaks own) {
        constexpr uint warps = grid_threads / warp_threads;
        __shared__ Peaks warp_peaks[warps];
        const uint lane = threadIdx.x % warp_threads;
        Peaks* const set = block_peaks_ + (second_set_ ? gridDim.x : 0);
        second_set_ = !second_set_;
        own = largest_in_warp(own);
        if (lane == 0) {
            warp_peaks[threadIdx.x / warp_threads] = own;
        }
        __syncthreads();
        if (threadIdx.x < warp_threads) {
            own = largest_in_warp(warp_peaks[lane % warps]);
        }
        if (threadIdx.x == 0) {
            set[blockIdx.x] = own;
        }
        synchronize();
        NOT_UNROLLED
        for (uint block = lane; block < gridDim.x; block += warp_threads) {
            own = larger(own, set[block]);
        }
        return largest_in_warp(own);
    }

    Peaks* block_peaks_;
    bool second_set_ = false;
    bool apart_ = false;
};

template <int Dimensions>
__global__ void __launch_bounds__(grid_threads, 1)
    project(const __grid_constant__ FluidTask task, const __grid_constant__ ProjectionTask projection, Peaks* peaks) {
    Grid<Dimensions> grid(peaks);
    scalar::Projection<Grid<Dimensions>>(grid, task, projection).run();
}

template <int Dimensions>
__global__ void __launch_bounds__(grid_threads, 1)
    over_sides(const __grid_constant__ FluidTask task, FluidKernel kernel) {
    Grid<Dimensions>(nullptr).fill_edges(kernel, task);
}

// Every multiprocessor can hold one block, so that many can wait for each other.
LaunchShape cooperating(uint threads, uint multiprocessors) {
    return {std::min((threads + grid_threads - 1) / grid_threads, multiprocessors), 0, grid_threads, true};
}

}  // namespace

cudaError_t launch_projection(const FluidTask& task, const ProjectionTask& projection, Peaks* peaks,
                              uint multiprocessors, cudaStream_t stream) {
    const uint cells = scalar::cell_count(task.level);
    return enqueue(task.dimensions == 2 ? project<2> : project<3>,
                   cooperating(cells <= most_cells_in_a_block ? 1 : cells, multiprocessors), stream, task, projection,
                   peaks);
}

cudaError_t launch_edges(FluidKernel kernel, const FluidTask& task, uint multiprocessors, cudaStream_t stream) {
    int lines = 0;
    for (int axis = 0; axis < task.dimensions; ++axis) {
        lines = std::max(lines, scalar::Crossing(task, axis).lines());
    }
    return enqueue(task.dimensions == 2 ? over_sides<2> : over_sides<3>,
                   cooperating(static_cast<uint>(lines), multiprocessors), stream, task, kernel);
}

}  // namespace mote::cuda
