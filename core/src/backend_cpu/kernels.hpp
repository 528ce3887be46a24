// The CPU's loops over particles. Each picks the widest instruction set that the processor has.
#pragma once

#include "device/backend.hpp"

namespace mote {

/// One emitter's state: an array for each of the four words of each stream.
struct StreamArrays {
    std::array<std::uint32_t*, records::STREAM_COUNT> streams{};
    std::size_t stride = 0;

    [[nodiscard]] std::uint32_t* words(int stream, std::size_t component) const {
        return streams[static_cast<std::size_t>(stream)] + component * stride;
    }
};

/// Some slots of one emitter.
struct Slice {
    records::Bindings bindings;
    const StreamArrays* arrays;
    const StreamArrays* parent;
    std::uint32_t features;
    std::uint32_t base;
    SlotRange slots;
    std::uint32_t emitter;
    std::uint32_t phase = 0;  ///< Its place among the phases that are run together.
};

void step_slice(const Slice& slice);
void move_slice(const Slice& slice);
/// Adds into a splat image, laid out as physics/post.glsl says.
void splat_slice(const Slice& slice, const records::ViewUniforms& view, std::uint64_t* pixels);
/// Writes each slot's key for sorting from far to near.
void depth_slice(const Slice& slice, const records::ViewUniforms& view, std::uint32_t* keys);

std::string instruction_set();

}  // namespace mote
