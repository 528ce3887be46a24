// The CPU's loops over particles. Each picks the widest instruction set that the processor has.
#pragma once

#include "device/slice.hpp"

namespace mote {

void step_slice(const Slice& slice);
void move_slice(const Slice& slice);
/// Adds into a splat image, laid out as physics/post.glsl says.
void splat_slice(const Slice& slice, const records::ViewUniforms& view, std::uint64_t* pixels);
/// Writes each slot's key for sorting from far to near.
void depth_slice(const Slice& slice, const records::ViewUniforms& view, std::uint32_t* keys);

std::string instruction_set();

}  // namespace mote
