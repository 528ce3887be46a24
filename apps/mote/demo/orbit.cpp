#include "demo/orbit.hpp"

#include <algorithm>
#include <glm/gtc/quaternion.hpp>

namespace mote::app {
namespace {

glm::dvec3 vector_of(const Vec3& v) { return {v.x, v.y, v.z}; }
Vec3 point_of(const glm::dvec3& v) { return {v.x, v.y, v.z}; }

glm::dvec3 unit(const glm::dvec3& v, const glm::dvec3& fallback) {
    return glm::length(v) > 1e-12 ? glm::normalize(v) : fallback;
}

glm::dvec3 right_of(const View& view) {
    return unit(glm::cross(vector_of(view.target) - vector_of(view.position), vector_of(view.up)), {1, 0, 0});
}

}  // namespace

void Orbit::turn(glm::dvec2 drag) {
    yaw_ -= drag.x * 3;
    pitch_ = std::clamp(pitch_ - drag.y * 3, -1.5, 1.5);
}

void Orbit::zoom(double notches) { distance_ = std::clamp(distance_ * std::pow(0.9, notches), 0.01, 100.0); }

View Orbit::apply(View view) const {
    const glm::dquat turn =
        glm::angleAxis(yaw_, unit(vector_of(view.up), {0, 1, 0})) * glm::angleAxis(pitch_, right_of(view));
    view.position =
        point_of(vector_of(view.target) + turn * (vector_of(view.position) - vector_of(view.target)) * distance_);
    view.up = point_of(turn * vector_of(view.up));
    view.height *= distance_;
    return view;
}

double view_radius(const View& view) {
    return view.projection == Projection::orthographic
               ? view.height / 2
               : glm::distance(vector_of(view.position), vector_of(view.target)) * std::tan(glm::radians(view.fov) / 2);
}

Vec3 point_under(const View& view, glm::dvec2 place, double aspect, const std::optional<Transform>& plane) {
    const glm::dvec3 right = right_of(view);
    const glm::dvec3 up = unit(glm::cross(right, vector_of(view.target) - vector_of(view.position)), {0, 1, 0});
    const glm::dvec3 point = vector_of(view.target) + (right * (place.x * aspect) + up * place.y) * view_radius(view);
    if (!plane) {
        return point_of(point);
    }
    const glm::dvec3 ray =
        unit((view.projection == Projection::perspective ? point : vector_of(view.target)) - vector_of(view.position),
             {0, 0, -1});
    const glm::dvec3 normal =
        glm::dquat(plane->rotation.w, plane->rotation.x, plane->rotation.y, plane->rotation.z) * glm::dvec3(0, 0, 1);
    const double slope = glm::dot(ray, normal);
    return point_of(
        std::abs(slope) < 1e-3 ? point : point + ray * (glm::dot(vector_of(plane->position) - point, normal) / slope));
}

}  // namespace mote::app
