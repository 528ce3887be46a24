// Every key of an effect, described once. The reader, the writer, the checks, the panel and the reference page
// all walk these descriptions.
#pragma once

#include <functional>
#include <mote/effect.hpp>
#include <span>

namespace mote {

/// One of a few names: an enumeration, or the type of a shape, force or collider.
struct Choice {
    std::span<const std::string_view> names;
    std::function<int()> get;  ///< -1 when an optional choice is not made
    std::function<void(int)> set;
};

struct Field;

/// A table within a table.
struct Group {
    std::function<std::vector<Field>()> fields;
};

/// Bounds on a number, and on each number within a vector, range or curve.
struct Bounds {
    double min = -1e9;
    double max = 1e9;
    bool endless = false;  ///< infinity is allowed too
};

struct Field {
    using Target = std::variant<bool*, std::int64_t*, double*, std::string*, Vec3*, Color*, Range*, Scalar*, Vector*,
                                Curve*, Gradient*, std::vector<Color>*, std::vector<std::string>*,
                                std::optional<std::int64_t>*, std::optional<double>*, std::optional<Scalar>*,
                                std::optional<Vec3>*, std::optional<Range>*, Choice, Group>;
    std::string_view key;
    Target target;  ///< points into the described object
    std::string_view unit;
    Bounds bounds;
    std::string_view meaning;
};

/// A key named "type" comes first, and setting it changes which fields follow.
/// An effect's own fields leave out its parameters, emitters, forces, colliders and fluid, and a fluid's its sources.
std::vector<Field> fields_of(Effect& effect);
std::vector<Field> fields_of(Emitter& emitter);
std::vector<Field> fields_of(Shape& shape);
std::vector<Field> fields_of(Force& force);
std::vector<Field> fields_of(Collider& collider);
std::vector<Field> fields_of(Fluid& fluid);
std::vector<Field> fields_of(FluidSource& source);

/// A field's value as TOML; empty for a group and for an optional value that is absent.
std::string format_value(const Field& field);

}  // namespace mote
