#pragma once

#include <glm/vec2.hpp>
#include <mote/system.hpp>

namespace mote::app {

/// The rotation and zoom that the user applies on top of the effect's own camera.
class OrbitCamera {
public:
    /// Rotates about the view's target. `drag` is the mouse movement as a fraction of the window's height.
    void rotate(glm::dvec2 drag);
    void zoom(double notches);
    [[nodiscard]] View apply(View view) const;

private:
    double yaw_ = 0;
    double pitch_ = 0;
    double distance_scale_ = 1;
};

/// Returns the world-space point under `ndc`, a screen position from -1 to 1 with y up. The point lies in the XY plane
/// of `plane`. If that is absent or seen edge-on, the point lies in the plane through the view's target that faces the
/// camera.
Vec3 unproject(const View& view, glm::dvec2 ndc, double aspect, const std::optional<Transform>& plane);
/// Returns half the visible height at the view's target, in world units.
double view_half_height(const View& view);

}  // namespace mote::app
