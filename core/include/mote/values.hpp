// The kinds of value that effects are made of. Units are seconds, degrees and your own length unit;
// axes are right-handed with Y up.
#pragma once

#include <cmath>
#include <limits>
#include <string>
#include <utility>
#include <vector>

namespace mote {

inline constexpr double forever = std::numeric_limits<double>::infinity();

struct Vec3 {
    double x = 0, y = 0, z = 0;
    bool operator==(const Vec3&) const = default;
};

/// A rotation. It need not be normalised, but must not be zero.
struct Quaternion {
    double x = 0, y = 0, z = 0, w = 1;
    bool operator==(const Quaternion&) const = default;
};

/// A place and an orientation in the world.
struct Transform {
    Vec3 position;
    Quaternion rotation;
    bool operator==(const Transform&) const = default;
};

/// Linear RGB. Components above 1 are brighter than white.
struct Color {
    double r = 1, g = 1, b = 1;
    bool operator==(const Color&) const = default;
};

/// The sRGB curve (IEC 61966-2-1).
inline double linear_from_srgb(double x) { return x <= 0.04045 ? x / 12.92 : std::pow((x + 0.055) / 1.055, 2.4); }
inline double srgb_from_linear(double x) { return x <= 0.0031308 ? x * 12.92 : 1.055 * std::pow(x, 1 / 2.4) - 0.055; }

/// Uniformly random per particle.
struct Range {
    double min = 0, max = 0;
    Range(double value = 0) : min(value), max(value) {}
    Range(double low, double high) : min(low), max(high) {}
    bool operator==(const Range&) const = default;
};

/// A number, or an expression of time, the pointer and parameters when `expression` is not empty.
struct Scalar {
    double value = 0;
    std::string expression;
    Scalar(double constant = 0) : value(constant) {}
    explicit Scalar(std::string text) : expression(std::move(text)) {}
    bool operator==(const Scalar& other) const { return value == other.value && expression == other.expression; }

private:
    friend class Plan;
    std::size_t formula_ = 0;  // Which of a plan's formulas was compiled from the expression.
};

/// A vector, or an expression as in Scalar.
struct Vector {
    Vec3 value;
    std::string expression;
    Vector(Vec3 constant = {}) : value(constant) {}
    Vector(double x, double y, double z) : value{x, y, z} {}
    explicit Vector(std::string text) : expression(std::move(text)) {}
    bool operator==(const Vector& other) const { return value == other.value && expression == other.expression; }

private:
    friend class Plan;
    std::size_t formula_ = 0;  // Which of a plan's formulas was compiled from the expression.
};

template <class Value>
struct Key {
    double at = 0;  ///< 0 to 1
    Value value;
    bool operator==(const Key&) const = default;
};

/// Piecewise linear through keys in ascending order, and level beyond them.
template <class Value>
struct Keyed {
    std::vector<Key<Value>> keys;
    Keyed(Value constant = {}) : keys{{0, constant}} {}
    Keyed(std::initializer_list<Key<Value>> list) : keys(list) {}
    bool operator==(const Keyed&) const = default;
};

/// Over normalised age. A particle keeps its place within the keys' ranges for life.
using Curve = Keyed<Range>;
using Gradient = Keyed<Color>;

/// Whether something moves with the system's transform (and a particle with its emitter).
enum class Space { world, local };

}  // namespace mote
