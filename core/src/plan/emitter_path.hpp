// Follows an emitter through a pass, and tells its jumps from its continuous motion.
#pragma once

#include "plan/inputs.hpp"

namespace mote {

/// Returns an emitter's pose in the world at a moment. A child's position is relative to its parent particle.
Pose emitter_pose(const Emitter& emitter, const Moment& moment);

/// Returns the emitter's path through the pass. `last` holds the pose in which the previous pass left the emitter, and
/// is moved to the path's end. The path continues from that pose unless `teleported` is set. `length` receives the
/// path's length, excluding jumps.
records::PathRecord trace_emitter_path(const Plan& plan, const Emitter& emitter, PassInputs& inputs, bool teleported,
                                       Pose& last, double& length);

}  // namespace mote
