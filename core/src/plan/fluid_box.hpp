// Where a fluid's box lies in the world, and how its cells are indexed.
#pragma once

#include "plan/inputs.hpp"
#include "portable/fluid_task.hpp"

namespace mote {

/// Returns the dimensions and strides of a grid with this many cells. Its array pointers are left null.
records::FluidLevel make_fluid_level(const std::array<int, 3>& cells, int dimensions);

/// The coordinate frame of a fluid's box at one moment. Grid coordinates count cells from the box's lowest corner.
struct FluidFrame {
    FluidFrame(const Fluid& fluid, const Moment& moment);

    /// These convert a direction and a point from the system's axes to grid coordinates.
    [[nodiscard]] dvec3 direction(const dvec3& v) const { return glm::conjugate(corner.rotation) * v / cell; }
    [[nodiscard]] dvec3 point(const dvec3& p) const { return direction(p - corner.position); }

    /// Returns the pose of the box's centre in the world.
    [[nodiscard]] Pose centre() const { return world * Pose{cells * (cell / 2)}; }

    double cell;  ///< The length of a cell's edge.
    dvec3 cells;  ///< The number of cells along each axis.
    Pose corner;  ///< The pose of the lowest corner, in the system's axes.
    Pose world;   ///< The pose of the lowest corner, in the world.
};

/// Returns the record through which particles sample the fluid.
records::FluidRecord fluid_record(const Plan& plan, const Moment& moment, const dvec3& origin);

}  // namespace mote
