// The state of a running launch that instructions read and write.
#pragma once

#include "ptx/launch.hpp"

namespace ptx {

/// The address of the workspace that the driver gives to cooperative groups. Its second word counts arrivals at a grid
/// barrier.
inline constexpr std::uint64_t grid_barrier_address = std::uint64_t{1} << 57U;

/// The state shared by a whole launch. Here and below, `barrier_time` is the logical time of the last barrier.
struct Grid {
    std::span<const std::byte> parameters;
    GlobalMemory& memory;
    std::uint32_t launch_time;
    std::uint32_t barrier_time;
    std::uint32_t barrier_word = 0;  // The arrival counter at `grid_barrier_address + 4`.
    Counts counts;
};

struct Block {
    Grid& grid;
    Region shared;
    std::uint32_t start_time = 0;
    std::uint32_t barrier_time = 0;
    std::uint32_t votes = 0;   // The number of threads whose predicate was true at the last barrier.
    std::uint32_t voters = 0;  // The number of threads that reached the last barrier.
};

struct Warp {
    Block& block;
    RegisterFile registers;
    std::uint32_t first_thread = 0;  // The number in the grid of lane 0's thread; see `thread_bits`.
    Lanes<std::uint32_t> barrier_time{};
    Lanes<std::uint32_t> atomics{};  // The number of global atomics that each lane has issued.
    std::map<std::uint32_t, Mask>
        /// For each register row, the lanes that have not yet waited for the atomic operation that writes it.
        pending_atomics{};
    bool at_grid_barrier = false;  // Whether the last instruction wrote the grid barrier's counter.

    [[nodiscard]] BarrierTimes barriers(unsigned lane) const {
        return {block.grid.memory.clock, barrier_time[lane], block.barrier_time, block.grid.barrier_time};
    }
};

}  // namespace ptx
