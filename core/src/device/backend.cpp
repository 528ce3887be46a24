#include "device/backend.hpp"

namespace mote {

void Layout::add(std::uint32_t capacity, std::uint32_t features, std::size_t parent) {
    using namespace records;  // NOLINT(google-build-using-namespace)
    const auto streams_if = [&](uint feature, uint bits, int first) {
        return (features & feature) != 0 ? bits << first : 0U;
    };
    const uint streams = 3U | streams_if(HAS_STYLE, 1, STREAM_STYLE) | streams_if(HAS_ORIGIN, 1, STREAM_ORIGIN) |
                         streams_if(RECORDS_DEATHS, 7, STREAM_DEATH) | streams_if(RECORDS_HITS, 7, STREAM_HIT) |
                         streams_if(RECORDS_PATH, 7, STREAM_PATH);
    // Whole batches of the widest vectors, and an odd number of them, so that arrays do not share cache sets.
    const uint stride = capacity == 0 ? 0 : (((capacity + 31) / 32) | 1U) * 32;
    emitters.push_back({capacity, streams, stride, entries, parent, slots});
    slots += capacity;
    entries += emitters.back().entries();
}

}  // namespace mote
