// Forces and colliders. docs/effects.md gives every field's unit and range.
#pragma once

#include <cstdint>
#include <mote/values.hpp>
#include <optional>
#include <variant>

namespace mote {

struct Gravity {
    Vector acceleration{0, -9.81, 0};
    bool operator==(const Gravity&) const = default;
};

/// dv/dt = -(rate + quadratic |v|) v
struct Drag {
    Scalar rate;
    Scalar quadratic;
    bool operator==(const Drag&) const = default;
};

/// dv/dt = rate (velocity - v)
struct Wind {
    Vector velocity{1, 0, 0};
    Scalar rate = 1;
    bool operator==(const Wind&) const = default;
};

/// a = strength d / (|d|^2 + softening^2)^1.5, with d towards the position
struct Well {
    Scalar strength = 1;
    double softening = 0.2;
    bool operator==(const Well&) const = default;
};

/// A pull of constant magnitude, which fades linearly to zero within the radius.
struct Attractor {
    Scalar strength = 1;
    double radius = 0.05;
    bool operator==(const Attractor&) const = default;
};

/// A push that fades smoothly from its strength at the position to zero at the radius.
struct Repulsion {
    Scalar strength = 1;
    double radius = 1;
    bool operator==(const Repulsion&) const = default;
};

struct Vortex {
    Vector axis{0, 1, 0};
    Scalar strength = 1;
    double radius = 0.5;
    Scalar pull;
    bool operator==(const Vortex&) const = default;
};

/// Divergence-free noise whose RMS is the strength.
struct Curl {
    Scalar strength = 1;
    double frequency = 1;
    std::int64_t octaves = 1;
    double drift = 0;
    bool operator==(const Curl&) const = default;
};

/// The axes that a file was written in.
enum class Axes {
    mote,     ///< Y up, right-handed, as in glTF and Godot
    blender,  ///< Z up, right-handed
    unreal,   ///< Z up, left-handed
    unity,    ///< Y up, left-handed
};

/// A grid of vectors from an FGA or NPY file.
struct VectorField {
    std::string file;
    Scalar strength = 1;
    std::optional<Vec3> size;
    Vector rotation;
    bool tile = false;
    Axes axes = Axes::mote;
    bool operator==(const VectorField&) const = default;
};

struct SpeedLimit {
    Scalar speed = 10;
    bool operator==(const SpeedLimit&) const = default;
};

struct CustomForce {
    std::string acceleration = "vec3(0)";
    Scalar strength = 1;
    bool operator==(const CustomForce&) const = default;
};

/// The effect's fluid. Without `ease` it carries particles, which then have no inertia.
struct FluidForce {
    Scalar strength = 1;
    bool operator==(const FluidForce&) const = default;
};

struct Force {
    std::variant<Gravity, Drag, Wind, Well, Attractor, Repulsion, Vortex, Curl, VectorField, SpeedLimit, CustomForce,
                 FluidForce>
        type;
    Vector position;
    std::optional<Range> falloff;       ///< full strength within `min` of the position, none beyond `max`
    Scalar ease;                        ///< above 0, the force is a flow that velocity approaches at this rate
    std::optional<Space> space;         ///< world for gravity and wind, else local
    std::vector<std::string> emitters;  ///< all, when empty
    bool operator==(const Force&) const = default;
};

enum class Keep { out, in };

/// Solid behind its normal.
struct PlaneCollider {
    Vector normal{0, 1, 0};
    bool operator==(const PlaneCollider&) const = default;
};

struct SphereCollider {
    Scalar radius = 1;
    Keep keep = Keep::out;
    bool operator==(const SphereCollider&) const = default;
};

struct BoxCollider {
    Vector size{1, 1, 1};
    Vector rotation;
    Keep keep = Keep::out;
    bool operator==(const BoxCollider&) const = default;
};

/// The four edges of the effect's camera.
struct ViewCollider {
    bool operator==(const ViewCollider&) const = default;
};

/// Solid below a grid of heights, from a PNG or NPY file or from System::set_heights.
struct HeightField {
    std::string file;
    Vec3 size{1, 1, 1};
    Vector rotation;
    bool operator==(const HeightField&) const = default;
};

/// A height field that is made from noise, and is drawn.
struct Terrain {
    Vec3 size{8, 1, 8};
    std::int64_t resolution = 256;
    double frequency = 0.2;
    std::int64_t octaves = 6;
    double basin = 0;
    double clearing = 0;
    Color sand{0.42, 0.33, 0.2};
    Color grass{0.07, 0.11, 0.03};
    Color rock{0.2, 0.18, 0.16};
    bool operator==(const Terrain&) const = default;
};

struct Collider {
    std::variant<PlaneCollider, SphereCollider, BoxCollider, ViewCollider, HeightField, Terrain> type;
    std::string name;
    Vector position;
    double restitution = 0.5;
    double friction = 0;
    bool kill = false;
    Space space = Space::local;
    std::vector<std::string> emitters;  ///< all, when empty
    bool operator==(const Collider&) const = default;
};

}  // namespace mote
