#pragma once

#include "device/backend.hpp"

namespace mote {

/// Orders slots by key with a stable radix sort. It keeps its memory from frame to frame.
class DepthSort {
public:
    /// The numbers of the slots in the jobs' windows. `keys` is indexed by those numbers.
    std::span<const std::uint32_t> sort(std::span<const Job> jobs, std::span<const std::uint32_t> keys);

private:
    std::vector<std::uint64_t> pairs_;
    std::vector<std::uint64_t> spare_;
    std::vector<std::uint32_t> order_;
};

}  // namespace mote
