// Copies of an emitter's streams in the host's memory, on which the scalar physics can run for any backend.
#pragma once

#include "device/backend.hpp"
#include "portable/scalar.hpp"

namespace mote {

using HostStreams = std::array<std::vector<StreamEntry>, records::STREAM_COUNT>;

/// Lets the physics read one entry of the copies.
struct HostStorage {
    const HostStreams* streams;
    std::size_t index;

    [[nodiscard]] scalar::StreamValue read(int stream) const {
        const StreamEntry& entry = (*streams)[static_cast<std::size_t>(stream)][index];
        return scalar::make_stream_value({entry.xyz[0], entry.xyz[1], entry.xyz[2]}, entry.w);
    }
};

using HostPhysics = scalar::Physics<records::ALL_FEATURES, HostStorage>;

/// Streams are copied in chunks of this many slots, which are small enough to stay in the cache.
inline constexpr std::uint32_t host_chunk_slots = 65536;

/// Copies a range of slots into `copies`, for each of the `wanted` streams that the emitter has.
inline void read_host_streams(Backend& backend, const Layout& layout, std::size_t emitter, StreamSet wanted,
                              const SlotRange& slots, HostStreams& copies) {
    for (int stream = 0; stream < records::STREAM_COUNT; ++stream) {
        if (contains(wanted & layout.emitters[emitter].streams, stream)) {
            std::vector<StreamEntry>& entries = copies.at(static_cast<std::size_t>(stream));
            entries.resize(slots.count);
            backend.read(emitter, stream, slots.first, entries);
        }
    }
}

}  // namespace mote
