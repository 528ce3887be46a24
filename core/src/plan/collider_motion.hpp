// Follows each collider from one step to the next, so that it sweeps to wherever an expression or the host puts it.
#pragma once

#include "plan/plan.hpp"

namespace mote {

/// Where a system's colliders were at the end of the last step.
class ColliderHistory {
public:
    /// Carries the history over an edit of the effect.
    void inherit(const Effect& /*before*/, const Effect& /*after*/) {}
};

/// Returns the features that the colliders of a packed force set block need in this pass alone.
inline std::uint32_t collider_motion_features(const std::uint32_t* /*block*/) { return 0; }

}  // namespace mote
