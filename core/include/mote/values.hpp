// The kinds of value that effects are made of. Units are seconds, degrees and your own length unit;
// axes are right-handed with Y up. Every type here is a plain value that owns its contents. Constructors check nothing:
// values are checked where they are used, against the range that the field or argument states.
#pragma once

#include <cmath>
#include <limits>
#include <string>
#include <utility>
#include <vector>

namespace mote {

/// An unlimited time, for the fields that allow one, such as a lifetime or a duration.
inline constexpr double forever = std::numeric_limits<double>::infinity();

/// A point, a direction or three angles. The field that holds it gives the unit.
struct Vec3 {
    double x = 0, y = 0, z = 0;
    bool operator==(const Vec3&) const = default;
};

/// A rotation, with the scalar part in `w`. Mote normalises it, and its length must be between 1e-9 and 1e9.
struct Quaternion {
    double x = 0, y = 0, z = 0, w = 1;
    bool operator==(const Quaternion&) const = default;
};

/// A pose in the world: the rotation is applied first, and then the translation. It has no scale.
struct Transform {
    Vec3 position;  ///< In units; each component from -1e9 to 1e9.
    Quaternion rotation;
    bool operator==(const Transform&) const = default;
};

/// Linear RGB. Components are 0 or more, and those above 1 are brighter than white.
struct Color {
    double r = 1, g = 1, b = 1;
    bool operator==(const Color&) const = default;
};

/// These convert one colour component between sRGB (IEC 61966-2-1) and linear light. In both, 1 is white.
inline double linear_from_srgb(double x) { return x <= 0.04045 ? x / 12.92 : std::pow((x + 0.055) / 1.055, 2.4); }
inline double srgb_from_linear(double x) { return x <= 0.0031308 ? x * 12.92 : 1.055 * std::pow(x, 1 / 2.4) - 0.055; }

/// A number that each particle picks uniformly at random from `min` to `max`, which must not be below `min`.
/// A single number converts to a range that holds only that number.
struct Range {
    double min = 0, max = 0;
    Range(double value = 0) : min(value), max(value) {}
    Range(double low, double high) : min(low), max(high) {}
    bool operator==(const Range&) const = default;
};

/// A number that may be animated by an expression of time, the pointer and the effect's parameters. The expression has
/// one value for all particles, which is clamped to the field's range.
struct Scalar {
    double value = 0;        ///< Used when `expression` is empty.
    std::string expression;  ///< Must give a float, unless it is empty.
    Scalar(double constant = 0) : value(constant) {}
    explicit Scalar(std::string text) : expression(std::move(text)) {}
    bool operator==(const Scalar& other) const { return value == other.value && expression == other.expression; }

private:
    friend class Plan;
    std::size_t formula_ = 0;  // The index of the compiled expression among its plan's formulas.
};

/// A vector that may be animated by an expression, as a Scalar may.
struct Vector {
    Vec3 value;              ///< Used when `expression` is empty.
    std::string expression;  ///< Gives a vec3, unless it is empty.
    Vector(Vec3 constant = {}) : value(constant) {}
    Vector(double x, double y, double z) : value{x, y, z} {}
    explicit Vector(std::string text) : expression(std::move(text)) {}
    bool operator==(const Vector& other) const { return value == other.value && expression == other.expression; }

private:
    friend class Plan;
    std::size_t formula_ = 0;  // The index of the compiled expression among its plan's formulas.
};

/// One control point of a Curve or Gradient.
template <class Value>
struct Key {
    double at = 0;  ///< The position along the curve; 0 to 1.
    Value value;
    bool operator==(const Key&) const = default;
};

/// A function that is linear between its keys, and constant before the first and after the last. A single value
/// converts to a constant function.
template <class Value>
struct Keyed {
    std::vector<Key<Value>> keys;  ///< 1 to 64 keys, in ascending order of `at`.
    Keyed(Value constant = {}) : keys{{0, constant}} {}
    Keyed(std::initializer_list<Key<Value>> list) : keys(list) {}
    bool operator==(const Keyed&) const = default;
};

/// A number over a particle's life, from birth at 0 to death at 1. Each particle picks one random fraction of the way
/// from the keys' `min` to their `max`, and keeps that fraction for life.
using Curve = Keyed<Range>;
/// A colour over 0 to 1. The field that holds it says what selects the position.
using Gradient = Keyed<Color>;

/// A `local` force or collider moves with the system's transform, and a `local` particle moves with its emitter.
/// Anything in `world` space stays where it is when they move.
enum class Space { world, local };

}  // namespace mote
