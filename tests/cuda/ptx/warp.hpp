// What an instruction can see of a running launch.
#pragma once

#include "ptx/launch.hpp"

namespace ptx {

/// Cooperative groups count arrivals at a grid barrier in the second word at this address, which the driver gives them.
inline constexpr std::uint64_t grid_barrier_address = std::uint64_t{1} << 57U;

struct Grid {
    std::span<const std::byte> parameters;
    GlobalMemory& memory;
    std::uint32_t launch_time;
    std::uint32_t barrier_time;
    std::uint32_t barrier_word = 0;
    Counts counts;
};

struct Block {
    Grid& grid;
    Region shared;
    std::uint32_t start_time = 0;
    std::uint32_t barrier_time = 0;
    std::uint32_t votes = 0;   // the threads whose predicate held at the last barrier
    std::uint32_t voters = 0;  // all the threads there
};

struct Warp {
    Block& block;
    RegisterFile registers;
    std::uint32_t first_thread = 0;  // numbered as in a Stamp
    Lanes<std::uint32_t> barrier_time{};
    Lanes<std::uint32_t> atomics{};
    std::map<std::uint32_t, Mask>
        pending_atomics{};  // by row, the lanes whose atomic operation has not been waited for
    bool at_grid_barrier = false;

    [[nodiscard]] BarrierTimes barriers(unsigned lane) const {
        return {block.grid.memory.clock, barrier_time[lane], block.barrier_time, block.grid.barrier_time};
    }
};

}  // namespace ptx
