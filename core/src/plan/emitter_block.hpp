// An emitter, from its description to the records of its block.
#pragma once

#include "plan/inputs.hpp"

namespace mote {

/// The block with all that stays the same from pass to pass, and room at its end for the uniforms.
std::vector<std::uint32_t> make_emitter_block(const Plan& plan, std::size_t index, std::size_t& uniforms_at);

/// Whether any of its fields is an expression.
bool is_animated(const Emitter& emitter);
/// Brings the launch and the birth expressions' uniforms up to date.
void pack_launch(const Plan& plan, std::size_t index, Inputs& inputs, std::uint32_t* block, std::size_t uniforms_at);

/// Where an emitter is at a moment. A child's pose is relative to its parent particle.
Pose emitter_pose(const Emitter& emitter, const Moment& moment);
/// Its path through the pass, from where it was left. Moves `last` to the path's end, and gives its length without
/// jumps.
records::PathRecord trace_emitter_path(const Plan& plan, const Emitter& emitter, Inputs& inputs, Pose& last,
                                       double& length);

/// The largest size on its curve, with its scale.
double peak_size(const Emitter& emitter);

}  // namespace mote
