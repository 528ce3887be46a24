#include "demo/orbit.hpp"

#include <algorithm>
#include <glm/gtc/quaternion.hpp>

namespace mote::app {
namespace {

glm::dvec3 to_glm(const Vec3& v) { return {v.x, v.y, v.z}; }
Vec3 from_glm(const glm::dvec3& v) { return {v.x, v.y, v.z}; }

glm::dvec3 normalize_or(const glm::dvec3& v, const glm::dvec3& fallback) {
    return glm::length(v) > 1e-12 ? glm::normalize(v) : fallback;
}

glm::dvec3 right_vector(const View& view) {
    return normalize_or(glm::cross(to_glm(view.target) - to_glm(view.position), to_glm(view.up)), {1, 0, 0});
}

}  // namespace

void OrbitCamera::rotate(glm::dvec2 drag) {
    yaw_ -= drag.x * 3;
    pitch_ = std::clamp(pitch_ - drag.y * 3, -1.5, 1.5);
}

void OrbitCamera::zoom(double notches) {
    distance_scale_ = std::clamp(distance_scale_ * std::pow(0.9, notches), 0.01, 100.0);
}

View OrbitCamera::apply(View view) const {
    const glm::dquat rotation =
        glm::angleAxis(yaw_, normalize_or(to_glm(view.up), {0, 1, 0})) * glm::angleAxis(pitch_, right_vector(view));
    view.position =
        from_glm(to_glm(view.target) + rotation * (to_glm(view.position) - to_glm(view.target)) * distance_scale_);
    view.up = from_glm(rotation * to_glm(view.up));
    view.height *= distance_scale_;
    return view;
}

double view_half_height(const View& view) {
    return view.projection == Projection::orthographic
               ? view.height / 2
               : glm::distance(to_glm(view.position), to_glm(view.target)) * std::tan(glm::radians(view.fov) / 2);
}

Vec3 unproject(const View& view, glm::dvec2 ndc, double aspect, const std::optional<Transform>& plane) {
    const glm::dvec3 right = right_vector(view);
    const glm::dvec3 up = normalize_or(glm::cross(right, to_glm(view.target) - to_glm(view.position)), {0, 1, 0});
    const glm::dvec3 point = to_glm(view.target) + (right * (ndc.x * aspect) + up * ndc.y) * view_half_height(view);
    if (!plane) {
        return from_glm(point);
    }
    // Slide the point along its view ray until it meets the plane.
    const glm::dvec3 ray = normalize_or(
        (view.projection == Projection::perspective ? point : to_glm(view.target)) - to_glm(view.position), {0, 0, -1});
    const glm::dvec3 normal =
        glm::dquat(plane->rotation.w, plane->rotation.x, plane->rotation.y, plane->rotation.z) * glm::dvec3(0, 0, 1);
    const double cosine = glm::dot(ray, normal);
    return from_glm(
        std::abs(cosine) < 1e-3 ? point : point + ray * (glm::dot(to_glm(plane->position) - point, normal) / cosine));
}

}  // namespace mote::app
