// Where each emitter's streams lie in a backend's memory.
#pragma once

#include <mote/backend.hpp>
#include <vector>

#include "device/attributes.hpp"

namespace mote {

inline std::size_t slot_count(const LiveRanges& ranges) { return std::size_t{ranges[0].count} + ranges[1].count; }

/// Offsets and strides are counted in stream entries.
struct EmitterLayout {
    std::uint32_t capacity = 0;
    StreamSet streams = 0;
    std::uint32_t stride = 0;  ///< The distance from one of the emitter's streams to the next.
    std::size_t offset = 0;    ///< Where its first stream starts.
    std::size_t parent = 0;    ///< The index of its parent emitter, or its own index if it has none.

    [[nodiscard]] bool has(int stream) const { return contains(streams, stream); }
    [[nodiscard]] std::size_t stream_offset(int stream) const {
        return offset + static_cast<std::size_t>(std::popcount(streams & ((1U << stream) - 1))) * stride;
    }
    [[nodiscard]] std::size_t entries() const { return stream_offset(records::STREAM_COUNT) - offset; }
    bool operator==(const EmitterLayout&) const = default;
};

struct Layout {
    std::vector<EmitterLayout> emitters;
    std::size_t entries = 0;
    std::uint32_t slots = 0;

    /// Appends an emitter, with the streams that its features need.
    void add(std::uint32_t capacity, std::uint32_t features, std::size_t parent);
    bool operator==(const Layout&) const = default;
};

}  // namespace mote
