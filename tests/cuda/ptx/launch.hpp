// Running a kernel. Blocks, and the warps in each, take turns in a shuffled order.
#pragma once

#include <span>

#include "ptx/memory.hpp"

namespace ptx {

struct LaunchShape {
    unsigned blocks = 1;
    unsigned threads = 1;
    std::size_t shared_bytes = 0;  // dynamic
    bool cooperative = false;      // its blocks may wait for each other
};

/// Instructions and accesses are summed over threads.
struct Counts {
    std::uint64_t launches = 0;
    std::uint64_t threads = 0;
    std::uint64_t instructions = 0;
    std::uint64_t global_loads = 0;  // generic ones too, since they cannot use the constant cache
    std::uint64_t global_stores = 0;
    std::uint64_t global_atomics = 0;
    std::uint64_t atomic_waits = 0;  // how often a thread needed the result of atomics that it had issued
    std::uint64_t grid_barriers = 0;
    std::uint64_t most_atomics = 0;  // by any one thread

    Counts& operator+=(const Counts& other);
};

/// Throws Fault, saying where, if the kernel breaks a rule.
Counts launch(const Kernel& kernel, const LaunchShape& shape, std::span<const std::byte> parameters,
              GlobalMemory& memory);

}  // namespace ptx
