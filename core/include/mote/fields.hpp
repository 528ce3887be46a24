// Reflection for effects: each key is described once. The TOML reader and writer, validation, the editor panel and the
// test of the reference pages all iterate over these descriptions.
#pragma once

#include <functional>
#include <mote/effect.hpp>
#include <span>

namespace mote {

/// A field whose value is one of a few names: an enumeration, or the type of a shape, force or collider.
struct Choice {
    /// The options, in static storage.
    std::span<const std::string_view> names;
    /// Returns an index into `names`, or -1 if an optional choice is unset.
    std::function<int()> get;
    /// Takes an index into `names`. Setting a type resets that type's own fields to their defaults.
    std::function<void(int)> set;
};

struct Field;

/// A nested table, such as an emitter's `sprite`. `fields` describes the table's current contents.
struct Group {
    std::function<std::vector<Field>()> fields;
};

/// Inclusive bounds on a number, or on each number within a vector, range or curve.
struct Bounds {
    double min = -1e9;
    double max = 1e9;
    bool endless = false;  ///< Whether positive infinity is also allowed.
};

/// The description of one key. Its strings are in static storage.
struct Field {
    using Target = std::variant<bool*, std::int64_t*, double*, std::string*, Vec3*, Color*, Range*, Scalar*, Vector*,
                                Curve*, Gradient*, std::vector<Color>*, std::vector<std::string>*,
                                std::optional<std::int64_t>*, std::optional<double>*, std::optional<Scalar>*,
                                std::optional<Vec3>*, std::optional<Range>*, Choice, Group>;
    /// The key's name in an effect file.
    std::string_view key;
    /// Refers into the described object, and is valid until that object is moved or destroyed.
    Target target;
    /// Such as "units/s"; empty if the value has no unit.
    std::string_view unit;
    Bounds bounds;
    /// Help text for the user.
    std::string_view meaning;
};

/// These functions describe an object's keys, without changing the object.
/// For a shape, force or collider, the first field is "type". Setting it invalidates the other fields, so call
/// fields_of() again. An effect's fields omit its parameters, emitters, forces, colliders and fluid, and a fluid's
/// fields omit its sources.
std::vector<Field> fields_of(Effect& effect);
std::vector<Field> fields_of(Emitter& emitter);
std::vector<Field> fields_of(Shape& shape);
std::vector<Field> fields_of(Force& force);
std::vector<Field> fields_of(Collider& collider);
std::vector<Field> fields_of(Fluid& fluid);
std::vector<Field> fields_of(FluidSource& source);

/// Returns a field's value as TOML, or an empty string for a group or an unset optional value.
std::string format_value(const Field& field);

}  // namespace mote
