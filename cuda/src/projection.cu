// The parts of the fluid that consist of many short kernels: the projection, and the filling of ghost cells. Each part
// is one cooperative launch, with a barrier between one kernel and the next.
#include <cooperative_groups.h>

#include <algorithm>

#include "cells.cuh"
#include "portable/fluid_boundary.hpp"
#include "portable/projection.hpp"
#include "warp.cuh"

namespace mote::cuda {
namespace {

using records::FluidKernel;
using records::FluidTask;
using records::MaxNorms;
using records::ProjectionTask;

// The threads in each block. A few large blocks make the grid-wide barrier cheap.
constexpr uint grid_threads = 512;
// One block can sweep a level of this many cells in about the time that a grid-wide barrier takes.
constexpr uint max_single_block_cells = 4096;

// The `Grid` of Projection on CUDA. The first block runs the coarse levels by itself, and so needs only its own barrier
// for them.
template <int Dimensions>
class CooperativeGrid {
public:
    __device__ explicit CooperativeGrid(MaxNorms* block_norms) : block_norms_(block_norms) {}

    template <FluidKernel Kernel>
    __device__ __forceinline__ MaxNorms run(const FluidTask& task) {
        const uint cells = scalar::cell_count(task.level);
        const bool single_block = !reports_norms(Kernel) && cells <= max_single_block_cells;
        if (!single_block) {
            wait_for_first_block();
        }
        MaxNorms norms{};
        NOT_UNROLLED
        for (uint cell = single_block && blockIdx.x != 0 ? cells : thread(); cell < cells;
             cell += single_block ? grid_threads : threads()) {
            if constexpr (reports_norms(Kernel)) {
                const scalar::CellMagnitudes found = scalar::run_cell<Kernel, Dimensions>(task, cell);
                norms = max_each(norms, {found.error, found.scale});
            } else {
                scalar::run_cell<Kernel, Dimensions>(task, cell);
            }
        }
        if constexpr (reports_norms(Kernel)) {
            return reduce_grid(norms);
        } else {
            single_block ? __syncthreads() : synchronize();
            first_block_ahead_ = single_block;
            return norms;
        }
    }

    __device__ __forceinline__ void fill_ghosts(FluidKernel kernel, const FluidTask& task) {
        wait_for_first_block();
        NOT_UNROLLED
        for (int axis = 0; axis < Dimensions; ++axis) {
            const scalar::SidePair sides(task, axis);
            NOT_UNROLLED
            for (auto line = static_cast<int>(thread()); line < sides.lines(); line += static_cast<int>(threads())) {
                const int column = line % sides.columns;
                scalar::fill_lines(kernel, task, sides, column, column + 1, line / sides.columns);
            }
            synchronize();
        }
    }

    // The second barrier stops the first block from overwriting the cell before every block has read it.
    __device__ __forceinline__ float value_at(const float* cell) {
        wait_for_first_block();
        const float value = *cell;
        synchronize();
        return value;
    }

    __device__ static bool writes_report() { return thread() == 0; }

private:
    __device__ static uint thread() { return blockIdx.x * grid_threads + threadIdx.x; }
    __device__ static uint threads() { return gridDim.x * grid_threads; }

    __device__ __forceinline__ static void synchronize() {
        gridDim.x == 1 ? __syncthreads() : cooperative_groups::this_grid().sync();
    }

    // Makes every block wait for any kernels that the first block has run by itself.
    __device__ __forceinline__ void wait_for_first_block() {
        if (first_block_ahead_) {
            synchronize();
        }
        first_block_ahead_ = false;
    }

    __device__ static MaxNorms max_each(MaxNorms a, MaxNorms b) {
        return {fmaxf(a.error, b.error), fmaxf(a.scale, b.scale)};
    }
    __device__ static MaxNorms reduce_warp(MaxNorms norms) {
        return {cuda::warp_max(norms.error), cuda::warp_max(norms.scale)};
    }

    // Returns the maximum over all threads to every thread. Each block writes its own maximum, and then every warp
    // reads them all. Successive calls alternate between two sets of results, because one block may write the next set
    // while another is still reading this one.
    __device__ __forceinline__ MaxNorms reduce_grid(MaxNorms own) {
        constexpr uint warps = grid_threads / warp_threads;
        __shared__ MaxNorms warp_norms[warps];
        const uint lane = threadIdx.x % warp_threads;
        MaxNorms* const set = block_norms_ + (second_set_ ? gridDim.x : 0);
        second_set_ = !second_set_;
        own = reduce_warp(own);
        if (lane == 0) {
            warp_norms[threadIdx.x / warp_threads] = own;
        }
        __syncthreads();
        if (threadIdx.x < warp_threads) {
            own = reduce_warp(warp_norms[lane % warps]);
        }
        if (threadIdx.x == 0) {
            set[blockIdx.x] = own;
        }
        synchronize();
        NOT_UNROLLED
        for (uint block = lane; block < gridDim.x; block += warp_threads) {
            own = max_each(own, set[block]);
        }
        return reduce_warp(own);
    }

    MaxNorms* block_norms_;  // Two sets, each with one entry per block.
    bool second_set_ = false;
    bool first_block_ahead_ = false;  // Whether the first block has worked by itself since the last grid-wide barrier.
};

template <int Dimensions>
__global__ void __launch_bounds__(grid_threads, 1)
    project(const __grid_constant__ FluidTask task, const __grid_constant__ ProjectionTask projection,
            MaxNorms* norms) {
    CooperativeGrid<Dimensions> grid(norms);
    scalar::Projection<CooperativeGrid<Dimensions>>(grid, task, projection).run();
}

template <int Dimensions>
__global__ void __launch_bounds__(grid_threads, 1)
    over_sides(const __grid_constant__ FluidTask task, FluidKernel kernel) {
    CooperativeGrid<Dimensions>(nullptr).fill_ghosts(kernel, task);
}

// The blocks of a cooperative launch must all be resident at once, so there is at most one per multiprocessor.
LaunchShape cooperative_shape(uint threads, uint multiprocessors) {
    return {std::min((threads + grid_threads - 1) / grid_threads, multiprocessors), 0, grid_threads, true};
}

}  // namespace

cudaError_t launch_projection(const FluidTask& task, const ProjectionTask& projection, MaxNorms* norms,
                              uint multiprocessors, cudaStream_t stream) {
    const uint cells = scalar::cell_count(task.level);
    return enqueue(task.dimensions == 2 ? project<2> : project<3>,
                   cooperative_shape(cells <= max_single_block_cells ? 1 : cells, multiprocessors), stream, task,
                   projection, norms);
}

cudaError_t launch_ghost_fill(FluidKernel kernel, const FluidTask& task, uint multiprocessors, cudaStream_t stream) {
    int lines = 0;
    for (int axis = 0; axis < task.dimensions; ++axis) {
        lines = std::max(lines, scalar::SidePair(task, axis).lines());
    }
    return enqueue(task.dimensions == 2 ? over_sides<2> : over_sides<3>,
                   cooperative_shape(static_cast<uint>(lines), multiprocessors), stream, task, kernel);
}

}  // namespace mote::cuda
