#include "device/layout.hpp"

namespace mote {

void Layout::add(std::uint32_t capacity, std::uint32_t features, std::size_t parent) {
    // Whole batches of the widest vectors, and an odd number of them, so that arrays do not share cache sets.
    const std::uint32_t stride = capacity == 0 ? 0 : (((capacity + 31) / 32) | 1U) * 32;
    emitters.push_back({capacity, streams_of(features), stride, entries, parent});
    slots += capacity;
    entries += emitters.back().entries();
}

}  // namespace mote
