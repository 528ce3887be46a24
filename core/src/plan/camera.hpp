#pragma once

#include <mote/system.hpp>

#include "base/geometry.hpp"

namespace mote {

/// A view's orthonormal axes. They are defined for every view, even one that looks along its own `up`.
struct ViewAxes {
    dvec3 right;
    dvec3 up;
    dvec3 forward;
    double half_height;  ///< Half the view's height at a distance of 1, or at any distance if it is orthographic.

    explicit ViewAxes(const View& view)
        : forward(unit_or(to_glm(view.target) - to_glm(view.position), {0, 0, -1})),
          half_height(view.projection == Projection::perspective ? std::tan(glm::radians(view.fov) / 2)
                                                                 : view.height / 2) {
        const dvec3 fallback_up = std::abs(forward.y) > 0.5 ? dvec3(0, 0, forward.y) : dvec3(0, 1, 0);
        right = unit_or(glm::cross(forward, to_glm(view.up)), glm::normalize(glm::cross(forward, fallback_up)));
        up = glm::cross(right, forward);
    }
};

}  // namespace mote
