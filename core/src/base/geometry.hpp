// The host's double-precision geometry, and its conversions to the API's types and the physics' records.
#pragma once

#include <glm/geometric.hpp>
#include <glm/gtc/quaternion.hpp>
#include <glm/vec3.hpp>
#include <mote/values.hpp>

#include "portable/records.hpp"

namespace mote {

using glm::dquat;
using glm::dvec3;

/// A rigid transform: a rotation followed by a translation.
struct Pose {
    dvec3 position{0};
    dquat rotation{1, 0, 0, 0};

    [[nodiscard]] dvec3 operator*(const dvec3& point) const { return position + rotation * point; }
    [[nodiscard]] Pose operator*(const Pose& inner) const {
        return {*this * inner.position, rotation * inner.rotation};
    }
    bool operator==(const Pose&) const = default;
};

inline Pose interpolate(const Pose& a, const Pose& b, double t) {
    return {a.position + (b.position - a.position) * t,
            a.rotation == b.rotation ? a.rotation : glm::slerp(a.rotation, b.rotation, t)};
}

inline dvec3 to_glm(const Vec3& v) { return {v.x, v.y, v.z}; }
inline dvec3 to_glm(const Color& c) { return {c.r, c.g, c.b}; }
inline Vec3 to_vec3(const dvec3& v) { return {v.x, v.y, v.z}; }
/// Converts to the single precision that records use.
inline float narrow(double x) { return static_cast<float>(x); }
inline records::vec3 narrow(const dvec3& v) { return {narrow(v.x), narrow(v.y), narrow(v.z)}; }
inline records::Rotation narrow(const dquat& q) { return {narrow(dvec3(q.x, q.y, q.z)), narrow(q.w)}; }

/// Returns the rotation for Euler angles in degrees: about X, then Y, then Z.
inline dquat from_degrees(const dvec3& angles) {
    return angles == dvec3(0) ? dquat(1, 0, 0, 0) : dquat(glm::radians(angles));
}

/// Returns `v` normalised, or `fallback` if `v` is too short to have a direction.
inline dvec3 unit_or(const dvec3& v, const dvec3& fallback) {
    const double length = glm::length(v);
    return length > 1e-100 ? v / length : fallback;
}

inline dvec3 widen(const records::vec3& v) { return {v.x, v.y, v.z}; }

/// Floats lose too much beyond this distance along any axis, so positions are then counted from a nearer origin.
inline constexpr double max_origin_distance = 1024;

inline bool is_far(const dvec3& offset) {
    return glm::any(glm::greaterThan(glm::abs(offset), dvec3(max_origin_distance)));
}

/// Returns an origin for positions near a point: the world's own if that is near enough, or else whole numbers that
/// floats hold exactly.
inline dvec3 origin_near(const dvec3& point) { return is_far(point) ? dvec3(glm::vec3(glm::round(point))) : dvec3(0); }

}  // namespace mote
