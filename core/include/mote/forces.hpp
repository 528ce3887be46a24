// Forces and colliders.
// Lengths are in your own unit ("units"). A Scalar or Vector may be an expression. Numbers must lie within -1e9 to 1e9
// unless their comment gives another range.
#pragma once

#include <cstdint>
#include <mote/values.hpp>
#include <optional>
#include <variant>

namespace mote {

/// A constant acceleration.
struct Gravity {
    Vector acceleration{0, -9.81, 0};  ///< In units/s^2.
    bool operator==(const Gravity&) const = default;
};

/// Slows particles: dv/dt = -(rate + quadratic |v|) v.
struct Drag {
    Scalar rate;       ///< In 1/s; 0 or more.
    Scalar quadratic;  ///< In 1/units; 0 or more.
    bool operator==(const Drag&) const = default;
};

/// Drags particles towards the air's velocity: dv/dt = rate (velocity - v).
struct Wind {
    Vector velocity{1, 0, 0};  ///< In units/s.
    Scalar rate = 1;           ///< In 1/s; 0 or more.
    bool operator==(const Wind&) const = default;
};

/// An inverse-square pull: a = strength d / (|d|^2 + softening^2)^1.5, where d runs from the particle to the force's
/// position.
struct Well {
    Scalar strength = 1;     ///< In units^3/s^2. A negative strength repels.
    double softening = 0.2;  ///< The radius of the core in which the pull weakens, in units; 0 or more.
    bool operator==(const Well&) const = default;
};

/// A pull of constant magnitude towards the force's position.
struct Attractor {
    Scalar strength = 1;   ///< In units/s^2. A negative strength repels.
    double radius = 0.05;  ///< Within this many units the pull fades linearly to zero; 0 or more.
    bool operator==(const Attractor&) const = default;
};

/// A push away from the force's position, which fades smoothly with distance.
struct Repulsion {
    Scalar strength = 1;  ///< The acceleration at the position, in units/s^2.
    double radius = 1;    ///< The distance at which the push is zero, in units; 1e-6 or more.
    bool operator==(const Repulsion&) const = default;
};

/// A swirl around an axis through the force's position. Beyond the radius it falls off as 1/distance.
struct Vortex {
    Vector axis{0, 1, 0};  ///< Particles turn anticlockwise, seen from the axis's tip; not zero.
    Scalar strength = 1;   ///< The acceleration around the axis at the radius, in units/s^2.
    double radius = 0.5;   ///< The distance at which the swirl is strongest, in units; 1e-6 or more.
    Scalar pull;           ///< The acceleration towards the axis at the radius, in units/s^2.
    bool operator==(const Vortex&) const = default;
};

/// Curl noise, which is turbulence with no divergence.
struct Curl {
    Scalar strength = 1;       ///< The RMS of all octaves together, in units/s^2.
    double frequency = 1;      ///< Lattice cells per unit; 1e-6 to 10000.
    std::int64_t octaves = 1;  ///< 1 to 8. Each has twice the frequency and half the strength of the last.
    double drift = 0;          ///< How fast the noise changes, in lattice cells per second; 0 to 1000.
    bool operator==(const Curl&) const = default;
};

/// The coordinate convention that a vector field's file was written in.
enum class Axes {
    mote,     ///< Y up, right-handed, as in glTF and Godot
    blender,  ///< Z up, right-handed
    unreal,   ///< Z up, left-handed
    unity,    ///< Y up, left-handed
};

/// A grid of accelerations from a file, sampled at the cells' centres and interpolated linearly.
struct VectorField {
    /// An FGA file, or an NPY array of shape (nz, ny, nx, 3) or (ny, nx, 2), found through the effect's Origin.
    /// Required.
    std::string file;
    /// Multiplies the vectors.
    Scalar strength = 1;
    /// The extent of the grid's box in units, centred on the force's position; 1e-6 or more. The default is an FGA
    /// file's own box, or a unit cube.
    std::optional<Vec3> size;
    /// Euler angles in degrees: about X, then Y, then Z.
    Vector rotation;
    /// Repeats the grid through space. Otherwise the force is zero outside the box.
    bool tile = false;
    /// The file's axes. `size` and `rotation` are always in Mote's axes, and units are not converted.
    Axes axes = Axes::mote;
    bool operator==(const VectorField&) const = default;
};

/// Clamps the particles' speed.
struct SpeedLimit {
    Scalar speed = 10;  ///< The highest speed, in units/s; 0 or more.
    bool operator==(const SpeedLimit&) const = default;
};

/// A force given by an expression, which is evaluated for each particle in the middle of each step.
struct CustomForce {
    std::string acceleration = "vec3(0)";  ///< A vec3 in units/s^2. Its `position` is relative to the force's.
    Scalar strength = 1;                   ///< Multiplies the expression's value.
    bool operator==(const CustomForce&) const = default;
};

/// Couples particles to the effect's fluid. Without Force::ease the flow is added to their own motion, and with it they
/// are dragged towards the flow. If an effect has no FluidForce, its fluid carries every particle.
struct FluidForce {
    Scalar strength = 1;  ///< Multiplies the fluid's velocity.
    bool operator==(const FluidForce&) const = default;
};

/// A force of any type, with the settings that the types share. Of those, a SpeedLimit takes only `emitters`.
struct Force {
    std::variant<Gravity, Drag, Wind, Well, Attractor, Repulsion, Vortex, Curl, VectorField, SpeedLimit, CustomForce,
                 FluidForce>
        type;
    /// The force's centre, in units.
    Vector position;
    /// The force has full strength within `min` units of the position, and none beyond `max`. If this is unset, the
    /// force acts everywhere. It does not apply to Repulsion.
    std::optional<Range> falloff;
    /// A rate in 1/s. Above 0, the force's value is a flow in units/s, and dv/dt = ease (flow - v). It does not apply
    /// to Gravity, Drag or Wind.
    Scalar ease;
    /// A local force moves with the system. The default is world for Gravity and Wind, and local for the others.
    std::optional<Space> space;
    /// The names of the emitters that the force acts on. Empty means all of them.
    std::vector<std::string> emitters;
    bool operator==(const Force&) const = default;
};

/// The side of a collider's surface that particles stay on.
enum class Keep { out, in };

/// An infinite plane through the collider's position.
struct PlaneCollider {
    Vector normal{0, 1, 0};  ///< Points away from the solid side; not zero.
    bool operator==(const PlaneCollider&) const = default;
};

struct SphereCollider {
    Scalar radius = 1;  ///< In units; 1e-6 or more.
    Keep keep = Keep::out;
    bool operator==(const SphereCollider&) const = default;
};

struct BoxCollider {
    Vector size{1, 1, 1};  ///< The full extent, in units; 1e-6 or more.
    Vector rotation;       ///< Euler angles in degrees: about X, then Y, then Z.
    Keep keep = Keep::out;
    bool operator==(const BoxCollider&) const = default;
};

/// Keeps particles within the four edges of the effect's camera. Collider::position and `space` do not apply.
struct ViewCollider {
    bool operator==(const ViewCollider&) const = default;
};

/// Ground that is solid below a grid of heights. It needs a `file`, or a Collider::name for System::set_heights(), and
/// is flat until it has heights.
struct HeightField {
    std::string file;    ///< A grey PNG (0 to 1) or a 2D NPY array, whose rows run from -Z to +Z.
    Vec3 size{1, 1, 1};  ///< The extent in X and Z, and the height of a sample of 1, in units; 1e-6 or more.
    Vector rotation;     ///< Euler angles in degrees: about X, then Y, then Z.
    bool operator==(const HeightField&) const = default;
};

/// A height field of ridged noise, made from the effect's seed. Unlike the other colliders, it is drawn.
struct Terrain {
    Vec3 size{8, 1, 8};             ///< The extent in X and Z and the peaks' height, in units; 1e-6 or more.
    std::int64_t resolution = 256;  ///< Cells along each side; 1 to 2048.
    double frequency = 0.2;         ///< Ridges per unit; 1e-6 to 10000.
    std::int64_t octaves = 6;       ///< 1 to 10. Each adds ridges of half the size.
    double basin = 0;               ///< The radius in units of a central hollow, for a lake; 0 or more.
    double clearing = 0;            ///< The radius in units of central level ground at height 0; 0 or more.
    Color sand{0.42, 0.33, 0.2};    ///< The colour of low ground; 0 to 1.
    Color grass{0.07, 0.11, 0.03};  ///< The colour of gentle slopes; 0 to 1.
    Color rock{0.2, 0.18, 0.16};    ///< The colour of steep slopes; 0 to 1.
    bool operator==(const Terrain&) const = default;
};

/// A collider of any type, with the settings that the types share. Particles collide as points, and their paths are
/// swept, so they do not tunnel.
struct Collider {
    std::variant<PlaneCollider, SphereCollider, BoxCollider, ViewCollider, HeightField, Terrain> type;
    std::string name;                   ///< For the host to refer to. Unique, or empty.
    Vector position;                    ///< The collider's centre, in units.
    double restitution = 0.5;           ///< The fraction of speed kept in a bounce; 0 to 1.
    double friction = 0;                ///< Coulomb's coefficient, in bounces and slides; 0 to 100.
    bool kill = false;                  ///< Particles die on contact.
    Space space = Space::local;         ///< A local collider moves with the system.
    std::vector<std::string> emitters;  ///< The names of the emitters that it acts on. Empty means all.
    bool operator==(const Collider&) const = default;
};

}  // namespace mote
