// Emitters: when and where particles are born, and how they look.
// Lengths are in your own unit ("units"). A Scalar or Vector may be an expression. Numbers must lie within -1e9 to 1e9
// unless their comment gives another range.
#pragma once

#include <cstdint>
#include <mote/values.hpp>
#include <optional>
#include <variant>

namespace mote {

/// Particles are born at the emitter's position.
struct PointShape {
    bool operator==(const PointShape&) const = default;
};

/// A box centred on the origin.
struct BoxShape {
    Vec3 size{1, 1, 1};    ///< The full extent, in units; 0 or more.
    bool surface = false;  ///< Emits from the surface only, not from the volume.
    bool operator==(const BoxShape&) const = default;
};

/// A ball or a hollow shell, centred on the origin.
struct SphereShape {
    double radius = 1;        ///< In units; 0 or more.
    double inner_radius = 0;  ///< The radius of the hollow, in units; 0 to `radius`.
    bool surface = false;     ///< Emits from the surface only, not from the volume.
    bool operator==(const SphereShape&) const = default;
};

/// A filled circle in the XZ plane.
struct DiscShape {
    double radius = 1;  ///< In units; 0 or more.
    bool operator==(const DiscShape&) const = default;
};

/// A circle in the XZ plane, or a flat band centred on that circle.
struct RingShape {
    double radius = 1;  ///< In units; 0 or more.
    double width = 0;   ///< The band's width, in units; 0 to twice the radius.
    bool operator==(const RingShape&) const = default;
};

/// A line segment between two points, in units.
struct LineShape {
    Vec3 from{-0.5, 0, 0};
    Vec3 to{0.5, 0, 0};
    bool operator==(const LineShape&) const = default;
};

/// A cone whose apex is at the origin, and which opens along +Y.
struct ConeShape {
    double radius = 1;     ///< The radius of the base, in units; 0 or more.
    double height = 1;     ///< The distance from apex to base, in units; 0 or more.
    bool surface = false;  ///< Emits from the surface only, not from the volume.
    bool operator==(const ConeShape&) const = default;
};

/// The surface of a mesh.
struct MeshShape {
    std::string file;  ///< An OBJ file, found through the effect's Origin. Required.
    double scale = 1;  ///< Multiplies the mesh's size; 1e-6 or more.
    bool operator==(const MeshShape&) const = default;
};

/// A picture centred in the XY plane. A pixel's alpha gives the density of births, and its colour tints them.
struct ImageShape {
    std::string file;  ///< A PNG, JPEG or TGA file, found through the effect's Origin. Required.
    double width = 1;  ///< The extent along X, in units; 1e-6 or more. The height follows from the picture.
    double depth = 0;  ///< The thickness along Z, in units; 0 or more.
    bool operator==(const ImageShape&) const = default;
};

/// The region in which particles are born, in the emitter's axes. Every shape is sampled uniformly.
struct Shape {
    std::variant<PointShape, BoxShape, SphereShape, DiscShape, RingShape, LineShape, ConeShape, MeshShape, ImageShape>
        type;
    Vec3 rotation;  ///< Euler angles in degrees: about X, then Y, then Z.
    bool operator==(const Shape&) const = default;
};

/// Per-particle expressions that are evaluated at birth, in this order. Each sees what the shape, the launch and the
/// earlier expressions have set. Empty ones are skipped.
struct BirthExpressions {
    std::string position;  ///< A vec3 in units, in the emitter's axes.
    std::string velocity;  ///< A vec3 in units/s, in the emitter's axes.
    std::string color;     ///< A linear vec3 that multiplies the emitter's colour.
    std::string size;      ///< A float in units that replaces the peak of the emitter's size curve.
    bool operator==(const BirthExpressions&) const = default;
};

/// Whether a sprite faces the camera, lies along its velocity, or faces Sprite::normal.
enum class Align { camera, velocity, fixed };

/// How an emitter's particles look when they are drawn as textured quads.
struct Sprite {
    /// A picture (sRGB, straight alpha); one of the host's textures, "host:0" to "host:3"; or a built-in texture:
    /// "mote:" followed by "dot", "disc", "ring", "spark", "smoke" or "flame".
    std::string texture = "mote:dot";
    /// The flipbook's columns; 1 to 256. The default is 1, or a built-in texture's own number.
    std::optional<std::int64_t> columns;
    /// The flipbook's rows, with the same range and default. Frames run row by row from the top left.
    std::optional<std::int64_t> rows;
    /// How many of the flipbook's cells are used; 1 to 65536. The default is all of them.
    std::optional<std::int64_t> frames;
    /// Loops the flipbook at this many frames per second, up to 1000. 0 plays it once over the particle's life.
    double fps = 0;
    /// Starts each particle at a random frame, and loops.
    bool random_frame = false;
    Align align = Align::camera;
    /// The direction that an Align::fixed sprite faces; not zero.
    Vec3 normal{0, 1, 0};
    /// Lengthens the sprite by the distance that it travels in this many seconds; 0 to 100. Needs Align::velocity.
    double stretch = 0;
    /// The depth, in units, over which the sprite fades into a host's scene; 0 or more.
    double softness = 0.1;
    bool operator==(const Sprite&) const = default;
};

/// A strip that follows each particle. It has the particle's colour, and tapers and fades towards its tail.
struct Ribbon {
    double duration = 0;         ///< How many seconds of the path it covers; 0 (no ribbon) to 10.
    std::int64_t segments = 16;  ///< The number of straight segments; 1 to 64.
    double width = 1;            ///< The width at the head, as a multiple of the particle's size; 0 or more.
    bool operator==(const Ribbon&) const = default;
};

/// How particles are drawn. `automatic` is `sprites` if the emitter's Sprite differs from the default or any emitter
/// blends by alpha, and otherwise `splat`.
enum class RendererKind { automatic, splat, points, sprites, none };
/// What fires a sub-emitter: a parent particle's death, its impact on a collider, or its path throughout its life.
enum class Trigger { death, collision, path };
/// The axis of the launch cone: Emitter::direction, outwards from the shape, or the normal of the parent's collision.
enum class Aim { direction, radial, normal };
/// What the keys of Emitter::color run over. `direction` runs anticlockwise from +X in the XY plane.
enum class ColorBy { age, speed, direction };
/// Whether particles add light, or cover what is behind them.
enum class Blend { add, alpha };

/// A source of particles. It has one of three kinds of population:
/// - `count` keeps a constant number alive.
/// - Any of `rate`, `burst`, `per_distance` and `capacity` make a ring buffer, which System::emit() can also fill.
/// - `parent` makes a sub-emitter, which has a `burst` per event or a constant `rate` along the parent's path.
/// Only an emitter with a ring may set `capacity`, `start`, `duration`, `interval` or `repeats`.
struct Emitter {
    /// The name by which forces, colliders, sub-emitters and the host refer to the emitter. Unique, or empty.
    std::string name;

    /// A constant population; 0 to 1e9. It starts full, and a particle that dies of age is replaced at once.
    std::optional<std::int64_t> count;
    /// Births per second; 0 to 1e12.
    std::optional<Scalar> rate;
    /// Particles born at once; 0 to 1e9.
    std::optional<std::int64_t> burst;
    /// Births per unit that the emitter travels; 0 or more.
    std::optional<double> per_distance;
    /// A fixed number of slots for the ring; births that find none are dropped. Without it, the ring grows as needed.
    std::optional<std::int64_t> capacity;
    /// When emission begins, in seconds from the start of any prewarm; 0 or more.
    double start = 0;
    /// How long emission lasts, in seconds; 0 or more, or `forever`.
    double duration = forever;
    /// Seconds between bursts; 0.001 or more. Needs a `burst`.
    std::optional<double> interval;
    /// The total number of bursts. Without it there is one burst, or endless bursts if there is an `interval`.
    std::optional<std::int64_t> repeats;
    /// How long a particle lives, in seconds; 0.001 to 10000, or `forever`.
    Range lifetime = 2;

    /// The name of the emitter whose particles fire this one, or empty. Sub-emitters nest at most 8 deep.
    std::string parent;
    Trigger on = Trigger::death;
    /// How many of one parent particle's bounces can have live children at once; 1 to 1000. If it is not set, there is
    /// room for 60 bounces a second, or for as few as 4 bounces in all when the parents are very many.
    std::optional<std::int64_t> overlap;
    /// Multiplies a sub-emitter's colour by the parent particle's.
    bool inherit_color = false;

    /// The emitter's position, in units. For a sub-emitter, it is an offset from the parent particle.
    Vector position;
    /// Euler angles in degrees: about X, then Y, then Z.
    Vector rotation;
    /// Local particles move with the emitter after birth. A sub-emitter must use world space.
    Space space = Space::world;
    /// A single move longer than this many units is a jump, with no births along it; 0 or more, or `forever`.
    double teleport_distance = 100;
    Shape shape;

    /// Added to the launch velocity, in units/s.
    Vector velocity;
    /// The axis of the launch cone for Aim::direction; not zero.
    Vector direction{0, 1, 0};
    Aim aim = Aim::direction;
    /// The half-angle of the launch cone; 0 to 180 degrees.
    double spread = 0;
    /// The launch speed, in units/s.
    Range speed = 0;
    /// The fraction of the emitter's or the parent particle's velocity that is added at birth; -100 to 100.
    double inherit_velocity = 0;
    BirthExpressions birth;

    /// One colour, or a gradient over `color_by`; each channel 0 to 1e6. The default is white.
    Gradient color;
    ColorBy color_by = ColorBy::age;
    /// For ColorBy::speed, the two different speeds, in units/s, at which the gradient starts and ends.
    Range color_speeds{0, 1};
    /// Each particle picks one of these at random, which multiplies its colour; at most 64.
    std::vector<Color> palette;
    /// Opacity over life; 0 to 1.
    Curve alpha = Range(1);
    /// Multiplies the colour over life; 0 to 1e6.
    Curve intensity = Range(1);
    /// The diameter over life, in units; 0 or more.
    Curve size = Range(0.01);
    /// Multiplies every size; 0 or more.
    double size_scale = 1;
    /// A sprite's angle at birth, in degrees.
    Range angle = 0;
    /// A sprite's angular speed over life, in degrees/s.
    Curve spin = Range(0);
    Blend blend = Blend::add;
    RendererKind renderer = RendererKind::automatic;
    Sprite sprite;
    Ribbon ribbon;
    /// Multiplies the colour, with keys over the fluid's temperature from 0 to 1. Unless it is white, it needs a fluid,
    /// and cannot be combined with `birth.color`, `inherit_color` or an ImageShape.
    Gradient heat_color;
    /// Multiplies the colour where the fluid's density blocks Fluid::light. It has the same conditions as `heat_color`.
    Color shadow_color;

    bool operator==(const Emitter&) const = default;
};

}  // namespace mote
