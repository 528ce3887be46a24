// Streams in the host's memory, as the CPU's kernels see them.
#pragma once

#include <mote/backend.hpp>

#include "device/attributes.hpp"

namespace mote {

/// One emitter's state: an array for each of the four words of each stream.
struct StreamArrays {
    std::array<std::uint32_t*, records::STREAM_COUNT> streams{};
    std::size_t stride = 0;  ///< The words from one of a stream's arrays to the next.

    [[nodiscard]] std::uint32_t* words(int stream, std::size_t component) const {
        return streams[static_cast<std::size_t>(stream)] + component * stride;
    }
};

/// A run of one emitter's slots, with all that a kernel needs to work on them.
struct Slice {
    records::Bindings bindings;
    const StreamArrays* arrays;
    const StreamArrays* parent;
    std::uint32_t features;
    SlotRange slots;
    std::uint32_t emitter;
    std::uint32_t phase = 0;  ///< Its place among the phases that are run together.
};

}  // namespace mote
