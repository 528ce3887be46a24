// A grid of fluid that carries particles. docs/fluids.md gives every field's unit and range.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <mote/values.hpp>
#include <optional>

namespace mote {

enum class Side { wall, slip, open, periodic };

/// Within its radius, the fluid approaches the values that it sets.
struct FluidSource {
    Vector position;
    Scalar radius = 0.1;
    Scalar ease = 10;
    Vector velocity;
    Scalar swirl;
    Scalar turbulence;
    std::optional<Scalar> density;
    std::optional<Scalar> temperature;
    double flicker = 0;
    bool operator==(const FluidSource&) const = default;
};

/// Makes a 2D fluid into water, with a height and a normal map, and draws it.
struct FluidSurface {
    bool enabled = false;
    double wave_speed = 0.5;
    double damping = 0.5;
    Scalar chop;
    double bump = 1;
    Color color{0.004, 0.05, 0.09};
    double clarity = 0.3;
    bool operator==(const FluidSurface&) const = default;
};

struct Fluid {
    Vec3 size{2, 2, 2};  ///< 2D if z is 0
    std::int64_t resolution = 64;
    Vector position;
    Vector rotation;
    std::array<Side, 6> sides{};  ///< -X, +X, -Y, +Y, -Z, +Z
    std::array<Vector, 6> wall_velocity;
    Scalar viscosity;
    Scalar drag;
    Scalar vorticity;
    Scalar weight;
    Scalar lift = 1;
    double ambient = 0;
    Scalar cooling;
    Scalar dissipation;
    Vector light{-1, 1, 0.5};
    Scalar absorption = 10;
    FluidSurface surface;
    std::vector<FluidSource> sources;
    bool operator==(const Fluid&) const = default;
};

/// One push from the host, in the system's axes.
struct Stir {
    Vec3 position;
    double radius = 0.1;
    double strength = 1;  ///< the share of the way to these values that the centre goes, from 0 to 1
    std::optional<Vec3> velocity;
    std::optional<double> density;
    std::optional<double> temperature;
};

/// A fluid's state in its own axes, with x fastest in every array.
struct FluidGrid {
    std::array<int, 3> cells{};
    double cell_size = 0;
    /// On the cells' faces, so each has one more sample along its own axis. In 2D the third is empty.
    std::array<std::vector<float>, 3> velocity;
    std::vector<float> density;
    std::vector<float> temperature;
    std::vector<float> pressure;  ///< over density, in (units/s)^2
    std::vector<float> height;    ///< of a surface; else empty
    std::vector<std::array<float, 3>> normal;
    /// The last step's largest divergence in 1/s, before and after projection, and the multigrid cycles between.
    double divergence_before = 0;
    double divergence_after = 0;
    int cycles = 0;
    bool operator==(const FluidGrid&) const = default;
};

/// An NPY array of shape (z, y, x) with named columns, at the cells' centres. It appears whole or not at all.
void save_grid(const FluidGrid& grid, const std::filesystem::path& path);

}  // namespace mote
