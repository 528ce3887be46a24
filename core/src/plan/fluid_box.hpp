// Where a fluid's box lies in the world, and how its cells are indexed.
#pragma once

#include "plan/inputs.hpp"
#include "portable/fluid_task.hpp"

namespace mote {

/// The dimensions and strides of a grid with this many cells. Its arrays are left null.
records::FluidLevel level_of(const std::array<int, 3>& cells, int dimensions);

/// Where the box is at a moment. Its own axes count cells from its lowest corner.
struct FluidFrame {
    FluidFrame(const Fluid& fluid, const Moment& moment);

    /// From the system's axes.
    [[nodiscard]] dvec3 direction(const dvec3& v) const { return glm::conjugate(corner.rotation) * v / cell; }
    [[nodiscard]] dvec3 point(const dvec3& p) const { return direction(p - corner.position); }

    [[nodiscard]] Pose centre() const { return world * Pose{cells * (cell / 2)}; }

    double cell;
    dvec3 cells;
    Pose corner;  // in the system
    Pose world;
};

records::FluidRecord fluid_record(const Plan& plan, const Moment& moment);

}  // namespace mote
