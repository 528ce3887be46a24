// docs/effects.md gives every field's unit and range.
#pragma once

#include <cstdint>
#include <mote/values.hpp>
#include <optional>
#include <variant>

namespace mote {

struct PointShape {
    bool operator==(const PointShape&) const = default;
};

struct BoxShape {
    Vec3 size{1, 1, 1};
    bool surface = false;
    bool operator==(const BoxShape&) const = default;
};

struct SphereShape {
    double radius = 1;
    double inner_radius = 0;
    bool surface = false;
    bool operator==(const SphereShape&) const = default;
};

/// In the XZ plane.
struct DiscShape {
    double radius = 1;
    bool operator==(const DiscShape&) const = default;
};

/// In the XZ plane: a circle, or a flat band centred on it.
struct RingShape {
    double radius = 1;
    double width = 0;
    bool operator==(const RingShape&) const = default;
};

struct LineShape {
    Vec3 from{-0.5, 0, 0};
    Vec3 to{0.5, 0, 0};
    bool operator==(const LineShape&) const = default;
};

/// Its apex is at the origin, and it opens along +Y.
struct ConeShape {
    double radius = 1;
    double height = 1;
    bool surface = false;
    bool operator==(const ConeShape&) const = default;
};

/// The surface of an OBJ file.
struct MeshShape {
    std::string file;
    double scale = 1;
    bool operator==(const MeshShape&) const = default;
};

/// A PNG in the XY plane: alpha gives density, and the pixel gives colour.
struct ImageShape {
    std::string file;
    double width = 1;
    double depth = 0;
    bool operator==(const ImageShape&) const = default;
};

struct Shape {
    std::variant<PointShape, BoxShape, SphereShape, DiscShape, RingShape, LineShape, ConeShape, MeshShape, ImageShape>
        type;
    Vec3 rotation;
    bool operator==(const Shape&) const = default;
};

/// Per-particle expressions that are evaluated at birth, in this order. Empty ones are skipped.
struct BirthExpressions {
    std::string position;
    std::string velocity;
    std::string color;
    std::string size;
    bool operator==(const BirthExpressions&) const = default;
};

enum class Align { camera, velocity, fixed };

struct Sprite {
    std::string texture = "mote:dot";
    std::optional<std::int64_t> columns;
    std::optional<std::int64_t> rows;
    std::optional<std::int64_t> frames;
    double fps = 0;
    bool random_frame = false;
    Align align = Align::camera;
    Vec3 normal{0, 1, 0};
    double stretch = 0;
    double softness = 0.1;
    bool operator==(const Sprite&) const = default;
};

struct Ribbon {
    double duration = 0;
    std::int64_t segments = 16;
    double width = 1;
    bool operator==(const Ribbon&) const = default;
};

enum class RendererKind { automatic, splat, points, sprites, none };
enum class Trigger { death, collision, path };
enum class Aim { direction, radial, normal };
enum class ColorBy { age, speed, direction };
enum class Blend { add, alpha };

struct Emitter {
    std::string name;

    // Population: `count`, or any of `rate`, `burst`, `per_distance` and `capacity`.
    std::optional<std::int64_t> count;
    std::optional<Scalar> rate;
    std::optional<std::int64_t> burst;
    std::optional<double> per_distance;
    std::optional<std::int64_t> capacity;
    double start = 0;
    double duration = forever;
    std::optional<double> interval;
    std::optional<std::int64_t> repeats;
    Range lifetime = 2;

    // A sub-emitter names its parent, and has a `burst` per event or a `rate` along the path.
    std::string parent;
    Trigger on = Trigger::death;
    std::int64_t overlap = 4;
    bool inherit_color = false;

    Vector position;
    Vector rotation;
    Space space = Space::world;
    double teleport_distance = 100;
    Shape shape;

    Vector velocity;
    Vector direction{0, 1, 0};
    Aim aim = Aim::direction;
    double spread = 0;
    Range speed = 0;
    double inherit_velocity = 0;
    BirthExpressions birth;

    Gradient color;
    ColorBy color_by = ColorBy::age;
    Range color_speeds{0, 1};
    std::vector<Color> palette;
    Curve alpha = Range(1);
    Curve intensity = Range(1);
    Curve size = Range(0.01);
    double size_scale = 1;
    Range angle = 0;
    Curve spin = Range(0);
    Blend blend = Blend::add;
    RendererKind renderer = RendererKind::automatic;
    Sprite sprite;
    Ribbon ribbon;
    Gradient heat_color;
    Color shadow_color;

    bool operator==(const Emitter&) const = default;
};

}  // namespace mote
