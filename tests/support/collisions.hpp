// Helpers for the tests that make random scenes of colliders.
#pragma once

#include <fmt/format.h>

#include <glm/gtc/quaternion.hpp>
#include <random>

#include "support/support.hpp"

namespace mote::test {

/// Seeded random numbers that are the same with every standard library.
class SeededRandom {
public:
    explicit SeededRandom(unsigned seed) : engine_(seed) {}

    double between(double low, double high) {
        return low + (high - low) * std::ldexp(static_cast<double>(engine_()), -32);
    }
    dvec3 vector(double low, double high) { return dvec3{between(low, high), between(low, high), between(low, high)}; }

private:
    std::mt19937 engine_;
};

inline std::string toml_array(const dvec3& v) { return fmt::format("[{}, {}, {}]", v.x, v.y, v.z); }
inline std::string vec3_expression(const dvec3& v) { return fmt::format("vec3({}, {}, {})", v.x, v.y, v.z); }

/// Returns the rotation of a `rotation` key.
inline glm::dquat euler_rotation(const dvec3& degrees) { return {glm::radians(degrees)}; }

/// Returns how far a point is outside a box about the origin, along the axis where that is farthest.
inline double outside_box(const dvec3& point, const dvec3& size) {
    const dvec3 beyond = glm::abs(point) - size / 2.0;
    return std::max({beyond.x, beyond.y, beyond.z});
}

/// Returns the largest distance between two lists of the same particles.
inline double largest_distance(const std::vector<Particle>& first, const std::vector<Particle>& second) {
    return max_of(first, [&](const Particle& p) { return glm::distance(position(p), position(second.at(p.id))); });
}

inline constexpr std::string_view gravity_of_10 = "force = [{ type = 'gravity', acceleration = [0, -10, 0] }]\n";

}  // namespace mote::test
