// The dimensions of a fluid's grid, and the layout of its arrays in memory.
#pragma once

#include "plan/fluid_box.hpp"

namespace mote {

/// Everything that determines a fluid's memory layout. An edit that keeps the shape can keep the solver.
struct FluidShape {
    explicit FluidShape(const Plan& plan);

    std::array<int, 3> cells{};
    int dimensions = 2;
    std::size_t obstacles = 0;    // The number of collider records.
    std::size_t asset_words = 0;  // The size of the plan's assets, which hold any terrain. Zero without obstacles.
    bool surface = false;
    bool colors = false;  // Whether any emitter takes its colour from the fluid.
    bool operator==(const FluidShape&) const = default;
};

inline bool is_obstacle(const Collider& collider) {
    return !collider.kill && !std::holds_alternative<ViewCollider>(collider.type);
}

/// Divides one block of the backend's memory into the fluid's arrays. An array that the shape does not need is null.
struct FluidArrays {
    /// If `memory` is null, every pointer is null too, and the result serves to find `words`.
    FluidArrays(const FluidShape& shape, float* memory);

    using Fields = std::array<float*, records::FIELD_COUNT>;
    std::vector<records::FluidLevel> levels;  // The multigrid hierarchy, from finest to coarsest.
    Fields fields{};                          // Velocity, density and heat.
    Fields predicted{};                       // MacCormack's prediction. Other kernels use it as scratch space.
    Fields limits{};  // MacCormack's limits, and the carried scalars. They trade places with `fields` every step.
    std::array<float*, 3> forces{};
    float* applied_pressure = nullptr;
    std::array<float*, 2> cg_arrays{};  // For conjugate gradients.
    float* viscous_pressure = nullptr;
    float* clearance = nullptr;
    float* lasting_clearance = nullptr;  // The larger of the clearances before and after the obstacles last moved.
    std::array<float*, 3> solid_velocity{};
    std::array<float*, 3> heights{};  // The surface's current heights, its previous ones, and room for the next.
    float* normals = nullptr;
    float* nodes = nullptr;           // The velocity as particles read it, in four words for each cell.
    float* heat_and_light = nullptr;  // Each cell's packed temperature and light.
    float* report = nullptr;
    float* sources = nullptr;
    float* colliders = nullptr;
    float* assets = nullptr;

    std::size_t origin_words = 0;  // The words before the first interior cell, in an array of the finest level.
    std::size_t array_words = 0;   // The size of such an array, including its ghost cells.
    std::size_t words = 0;         // The size of the whole block.
};

}  // namespace mote
