// Converts colliders to the surfaces that the physics sweeps particles against. A box that keeps particles in becomes
// six planes, and a view collider becomes four.
#pragma once

#include "plan/inputs.hpp"

namespace mote {

/// The values of a collider's animated keys at one moment.
struct ColliderState {
    Pose pose;  ///< In world space. A view collider has the camera's pose.
    /// A plane's normal in the pose's axes, a sphere's radius, a box's half size, a terrain's size, or the view's half
    /// width and half height.
    dvec3 extent{0};
    bool animated = false;  ///< Whether an expression may have given any of this.
};

/// One surface at one moment, in world space.
struct Surface {
    int type = records::COLLIDER_PLANE;
    Pose pose;
    dvec3 extent{0};  ///< As in ColliderRecord: a normal, a radius, a half size or a terrain's size.
    bool operator==(const Surface&) const = default;
};

/// All the surfaces of one collider.
struct Surfaces {
    std::array<Surface, 6> list;
    std::size_t count = 0;
};

ColliderState collider_state(const Effect& effect, const Collider& collider, const Moment& moment, double aspect);
Surfaces collider_surfaces(const Effect& effect, const Collider& collider, const ColliderState& state);

}  // namespace mote
