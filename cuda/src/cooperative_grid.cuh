// Runs many of the fluid's short kernels within one cooperative launch, with a barrier between one and the next.
#pragma once

#include <cooperative_groups.h>

#include <algorithm>

#include "cells.cuh"
#include "portable/fluid_boundary.hpp"
#include "warp.cuh"

namespace mote::cuda {

using records::FluidKernel;
using records::FluidTask;
using records::MaxNorms;

// The threads in each block. A few large blocks make the grid-wide barrier cheap.
inline constexpr uint grid_threads = 512;
// One block can sweep a level of this many cells in about the time that a grid-wide barrier takes.
inline constexpr uint max_single_block_cells = 4096;

// The `Grid` of Projection and Transport on CUDA. The first block runs the coarse levels by itself, and so needs only
// its own barrier for them.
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

// The blocks of a cooperative launch must all be resident at once, so there is at most one per multiprocessor.
inline LaunchShape cooperative_shape(uint threads, uint multiprocessors) {
    return {std::min((threads + grid_threads - 1) / grid_threads, multiprocessors), 0, grid_threads, true};
}

// Returns the shape of a launch that runs kernels over the task's cells.
inline LaunchShape cooperative_shape(const FluidTask& task, uint multiprocessors) {
    const uint cells = scalar::cell_count(task.level);
    return cooperative_shape(cells <= max_single_block_cells ? 1 : cells, multiprocessors);
}

}  // namespace mote::cuda
