// Packs an emitter's description into its emitter block: an EmitterRecord, then its curves' keys, then the uniforms of
// its birth expressions.
#pragma once

#include "plan/inputs.hpp"

namespace mote {

/// Returns a block that holds everything that is constant from pass to pass. The block ends with room for the uniforms,
/// and `uniforms_at` receives their offset.
std::vector<std::uint32_t> make_emitter_block(const Plan& plan, std::size_t index, std::size_t& uniforms_at);

/// Returns whether the emitter has a birth expression, or an expression for its pose, velocity or direction.
bool is_animated(const Emitter& emitter);
/// Writes this pass's launch velocity and direction, and the birth expressions' uniforms, into the block.
void pack_launch(const Plan& plan, std::size_t index, PassInputs& inputs, std::uint32_t* block,
                 std::size_t uniforms_at);

/// Returns the largest value on the emitter's size curve. It does not include `size_scale`.
double peak_size(const Emitter& emitter);

}  // namespace mote
