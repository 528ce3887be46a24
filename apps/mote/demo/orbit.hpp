#pragma once

#include <glm/vec2.hpp>
#include <mote/system.hpp>

namespace mote::app {

/// The user's turning and zooming, on top of the effect's own camera.
class OrbitCamera {
public:
    /// By a drag of this share of the window's height.
    void rotate(glm::dvec2 drag);
    void zoom(double notches);
    [[nodiscard]] View apply(View view) const;

private:
    double yaw_ = 0;
    double pitch_ = 0;
    double distance_scale_ = 1;
};

/// Where a place on the screen, from -1 to 1 with y up, meets the XY plane of a transform, or else the
/// plane through the view's target.
Vec3 unproject(const View& view, glm::dvec2 ndc, double aspect, const std::optional<Transform>& plane);
/// Half the height that the view takes in at its target.
double view_half_height(const View& view);

}  // namespace mote::app
