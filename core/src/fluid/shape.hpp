// A fluid's grid: its size and its arrays in memory.
#pragma once

#include "plan/fluid_box.hpp"

namespace mote {

/// All that decides a fluid's memory.
struct FluidShape {
    explicit FluidShape(const Plan& plan);

    std::array<int, 3> cells{};
    int dimensions = 2;
    std::size_t obstacles = 0;  // surfaces
    std::size_t asset_words = 0;
    bool surface = false;
    bool colors = false;  // particles take theirs from it
    bool operator==(const FluidShape&) const = default;
};

inline bool is_obstacle(const Collider& collider) {
    return !collider.kill && !std::holds_alternative<ViewCollider>(collider.type);
}

struct FluidArrays {
    /// Without memory, it only counts the words.
    FluidArrays(const FluidShape& shape, float* memory);

    using Fields = std::array<float*, records::FIELD_COUNT>;
    std::vector<records::FluidLevel> levels;
    Fields fields{};
    Fields predicted{};  // these two are scratch between steps
    Fields limits{};
    std::array<float*, 3> forces{};
    float* applied_pressure = nullptr;
    std::array<float*, 2> cg_arrays{};  // for conjugate gradients
    float* clearance = nullptr;
    std::array<float*, 3> solid_velocity{};
    std::array<float*, 3> heights{};  // now, a step ago, and spare
    float* normals = nullptr;
    float* nodes = nullptr;
    float* looks = nullptr;
    float* report = nullptr;
    float* sources = nullptr;
    float* colliders = nullptr;
    float* assets = nullptr;

    std::size_t origin_words = 0;  // on the finest grid, the words before the first cell, and those of a whole array
    std::size_t array_words = 0;
    std::size_t words = 0;
};

}  // namespace mote
