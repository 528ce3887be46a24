// A grid of incompressible fluid that carries particles.
// Lengths are in your own unit ("units"). A Scalar or Vector may be an expression. Numbers must lie within -1e9 to 1e9
// unless their comment gives another range.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <mote/values.hpp>
#include <optional>

namespace mote {

/// The boundary condition on one side of the fluid's box.
enum class Side {
    wall,      ///< The fluid sticks to the side.
    slip,      ///< The fluid slides along the side.
    open,      ///< The fluid flows in and out freely.
    periodic,  ///< The fluid wraps round to the opposite side, which must be periodic too.
};

/// A round region in which the fluid approaches the values that are set here. A source drives the flow if it has a
/// `velocity`, `swirl` or `turbulence`. A source that sets nothing at all holds the fluid still.
struct FluidSource {
    /// The centre, in units, in the system's axes.
    Vector position;
    /// The distance, in units, at which the source has faded to nothing; 1e-6 or more. It acts as at least one cell.
    Scalar radius = 0.1;
    /// The rate, in 1/s, at which the fluid at the centre approaches the source's values; 0 or more.
    Scalar ease = 10;
    /// The velocity that the source drives, in units/s.
    Vector velocity;
    /// Adds a rotation about Y, or about Z in 2D, with this speed in units/s at the radius.
    Scalar swirl;
    /// Adds changing noise with this RMS, in units/s, to the velocity; 0 or more.
    Scalar turbulence;
    /// The target density, 0 or more. If it is unset, the density is left alone.
    std::optional<Scalar> density;
    /// The target temperature. If it is unset, the temperature is left alone.
    std::optional<Scalar> temperature;
    /// How much noise varies the target density and temperature; 0 to 10.
    double flicker = 0;
    bool operator==(const FluidSource&) const = default;
};

/// Gives a 2D fluid a height and a normal map, and draws it as water. The surface does not act on the flow.
struct FluidSurface {
    bool enabled = false;            ///< Only a 2D fluid may enable this.
    double wave_speed = 0.5;         ///< The ripples' speed in units/s, capped at five cells a step; 0 or more.
    double damping = 0.5;            ///< The rate at which ripples die down, in 1/s; 0 or more.
    Scalar chop;                     ///< How much gusts ruffle the surface; 0 to 1.
    double bump = 1;                 ///< Multiplies the slopes in the normal map; 0 to 10000.
    Color color{0.004, 0.05, 0.09};  ///< The colour of deep water; 0 to 1e6.
    double clarity = 0.3;            ///< The depth in units through which 1/e of the ground shows; 1e-6 or more.
    bool operator==(const FluidSurface&) const = default;
};

/// A box of fluid with cubic cells, which moves with the system. The effect's colliders are obstacles in it, except for
/// view colliders and those that kill.
struct Fluid {
    /// The box's full extent in units, rounded to whole cells. If z is 0, the fluid is 2D and lies in its own XY plane.
    Vec3 size{2, 2, 2};
    /// The number of cells along the longest side; 2 to 16384.
    std::int64_t resolution = 64;
    /// The box's centre, in units.
    Vector position;
    /// Euler angles in degrees: about X, then Y, then Z.
    Vector rotation;
    /// The sides at -X, +X, -Y, +Y, -Z and +Z. The default is Side::wall.
    std::array<Side, 6> sides{};
    /// Each wall's velocity in units/s, in the box's axes and the order of `sides`. It must be zero on an open or
    /// periodic side. A velocity through a wall is an inflow, provided that some side is open.
    std::array<Vector, 6> wall_velocity;
    /// Kinematic viscosity, in units^2/s; 0 or more.
    Scalar viscosity;
    /// The rate at which motion dies down, in 1/s; 0 or more.
    Scalar drag;
    /// The strength of vorticity confinement, which keeps small eddies turning; 0 to 1000, and usually 1 to 10.
    Scalar vorticity;
    /// The acceleration along the world's -Y, in units/s^2, per unit of density.
    Scalar weight;
    /// The acceleration along the world's +Y, in units/s^2, per degree above `ambient`.
    Scalar lift = 1;
    /// The temperature that the fluid starts at and cools to.
    double ambient = 0;
    /// The rate at which the temperature returns to `ambient`, in 1/s; 0 or more.
    Scalar cooling;
    /// The rate at which density fades, in 1/s; 0 or more.
    Scalar dissipation;
    /// Points towards the light from which the density casts shadows; not zero. See Emitter::shadow_color.
    Vector light{-1, 1, 0.5};
    /// How fast a density of 1 dims that light, in 1/units; 0 or more.
    Scalar absorption = 10;
    FluidSurface surface;
    /// At most 1000.
    std::vector<FluidSource> sources;
    bool operator==(const Fluid&) const = default;
};

/// One push on the fluid from the host, in the system's axes. It acts in the next step, and leaves alone each quantity
/// that is unset. A step takes at most 1000 stirs.
struct Stir {
    Vec3 position;                      ///< The centre, in units.
    double radius = 0.1;                ///< In units; above 0.
    double strength = 1;                ///< How far the centre moves towards the targets; 0 to 1.
    std::optional<Vec3> velocity;       ///< The target velocity, in units/s.
    std::optional<double> density;      ///< The target density; 0 or more.
    std::optional<double> temperature;  ///< The target temperature.
};

/// A copy of a fluid's state, in the box's axes. In every array x varies fastest, then y, then z. Each array but
/// `velocity` has one sample per cell.
struct FluidGrid {
    /// The number of cells along X, Y and Z. A 2D fluid has 1 along Z.
    std::array<int, 3> cells{};
    /// The length of a cell's edge, in units.
    double cell_size = 0;
    /// The velocity's components in units/s, sampled on the cells' faces, so each array has one more sample along its
    /// own axis. In 2D the third array is empty.
    std::array<std::vector<float>, 3> velocity;
    std::vector<float> density;
    std::vector<float> temperature;
    /// Kinematic pressure (pressure divided by mass density), in (units/s)^2.
    std::vector<float> pressure;
    /// The surface's height, in units. Empty if the fluid has no surface.
    std::vector<float> height;
    /// The surface's unit normals. Empty if the fluid has no surface.
    std::vector<std::array<float, 3>> normal;
    /// The largest divergence before the last step's pressure projection, in 1/s.
    double divergence_before = 0;
    /// The largest divergence after that projection, in 1/s.
    double divergence_after = 0;
    /// The number of multigrid cycles that the projection took.
    int cycles = 0;
    bool operator==(const FluidGrid&) const = default;
};

/// Atomically writes an NPY array of shape (z, y, x), with named columns sampled at the cells' centres. Throws
/// InputError if the arrays do not match `cells`, and Error if the file cannot be written.
void save_grid(const FluidGrid& grid, const std::filesystem::path& path);

}  // namespace mote
