// Finds out how an effect changes with time.
#pragma once

#include "plan/plan.hpp"

namespace mote::baking {

/// Whether an expression reads the variable with this name.
bool mentions(std::string_view expression, std::string_view name);

/// Whether one of the emitter's birth expressions, or a custom force that acts on it, reads this variable.
bool particles_read(const Effect& effect, const Emitter& emitter, std::string_view name);

/// Evaluates an animated number of the plan's effect at a time in seconds.
double value_at(const Plan& plan, const Scalar& field, double time);

/// Returns how an emitter moves what it carries in the `seconds` after a time, while its system stays at the origin.
Pose emitter_travel(const Plan& plan, const Emitter& emitter, double time, double seconds);

/// Whether everything that acts on the particles is the same one `period` later, at all times within `span`. A
/// difference that is small beside the change from one frame to the next does not count. The fluid is not looked at.
bool animation_repeats(const Plan& plan, const Range& span, double period, double fps);

/// Rewrites the expressions of the emitters, forces and colliders so that they do everything this much later.
void delay_animation(Effect& effect, double seconds);

}  // namespace mote::baking
