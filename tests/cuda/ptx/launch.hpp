// Runs a kernel on the interpreter. Blocks, and the warps in each block, run one at a time in a shuffled order.
#pragma once

#include <span>

#include "ptx/memory.hpp"

namespace ptx {

/// The configuration of a one-dimensional launch.
struct LaunchShape {
    unsigned blocks = 1;
    unsigned threads = 1;          // The number of threads in each block.
    std::size_t shared_bytes = 0;  // The size of dynamic shared memory.
    bool cooperative = false;      // Whether the blocks may wait for each other at grid barriers.
};

/// The work done by one or more launches. Instructions and memory accesses are summed over threads.
struct Counts {
    std::uint64_t launches = 0;
    std::uint64_t threads = 0;
    std::uint64_t instructions = 0;
    std::uint64_t global_loads = 0;  // Includes generic loads, since they cannot use the constant cache.
    std::uint64_t global_stores = 0;
    std::uint64_t global_atomics = 0;
    std::uint64_t atomic_waits = 0;  // How often a thread needed the result of atomics that it had issued.
    std::uint64_t grid_barriers = 0;
    std::uint64_t max_atomics_per_thread = 0;  // The largest number of global atomics that any one thread issued.

    Counts& operator+=(const Counts& other);
};

/// Runs a kernel to completion. If the kernel breaks a rule, throws a Fault that says where.
Counts launch(const Kernel& kernel, const LaunchShape& shape, std::span<const std::byte> parameters,
              GlobalMemory& memory);

}  // namespace ptx
