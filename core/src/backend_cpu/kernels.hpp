// The CPU's loops over particles. Each uses the widest instruction set that the processor has.
#pragma once

#include "device/slice.hpp"

namespace mote {

class SplatAccumulator;

/// Runs Kernel::step on the slice.
void step_slice(const Slice& slice);
/// Runs Kernel::move_state on the slice.
void move_slice(const Slice& slice);
/// Adds the slice's light to one accumulator of a splat image.
void splat_slice(const Slice& slice, const records::ViewUniforms& view, SplatAccumulator& accumulator);

/// Returns the name of the instruction set that the kernels use.
std::string instruction_set();

}  // namespace mote
