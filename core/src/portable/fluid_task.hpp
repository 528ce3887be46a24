// What the host tells the fluid's kernels. Lengths are in cells and times in steps. This is C++17, for nvcc.
#pragma once

#include "portable/records.hpp"

// Each is a member of Cells in physics/cells.inc or physics/pressure.inc. The host runs the first kind, and a
// projection the second.
// clang-format off
#define MOTE_STEP_KERNELS(X) \
    X(mark_obstacles) X(find_conductances) X(restrict_conductances) X(find_curl) X(find_forces) X(advect) X(correct_advection) X(diffuse) \
    X(make_nodes) X(accumulate_shadow) X(make_looks) X(step_waves) X(make_normals)
#define MOTE_PROJECTION_KERNELS(X) \
    X(find_divergence) X(find_residual) X(restrict_residual) X(prolong) X(smooth) X(find_dot_terms) X(combine) \
    X(clear_pressure) X(subtract_gradient)
#define MOTE_CELL_KERNELS(X) MOTE_STEP_KERNELS(X) MOTE_PROJECTION_KERNELS(X)
// clang-format on

namespace mote::records {

enum class FluidKernel {
#define MOTE_ENUMERATE(name) name,
    MOTE_CELL_KERNELS(MOTE_ENUMERATE)
#undef MOTE_ENUMERATE
        fill_ghosts,  // these two run over the sides of the box, one axis after another
    fill_node_ghosts,
};

MOTE_PORTABLE constexpr bool fills_ghosts(FluidKernel kernel) {
    return kernel == FluidKernel::fill_ghosts || kernel == FluidKernel::fill_node_ghosts;
}

/// Whether a kernel reports its Peaks.
MOTE_PORTABLE constexpr bool reports_norms(FluidKernel kernel) {
    return kernel == FluidKernel::find_divergence || kernel == FluidKernel::find_residual;
}

struct Peaks {
    float error;
    float scale;  // of the values whose rounding bounds that error
};

// The fields that move with the fluid: three of velocity, on the cells' lower faces, and two at their centres.
inline constexpr int DENSITY = 3;
inline constexpr int HEAT = 4;  // temperature above the ambient
inline constexpr int FIELD_COUNT = 5;

inline constexpr int SIDE_WALL = 0;
inline constexpr int SIDE_OPEN = 2;
inline constexpr int SIDE_PERIODIC = 3;

/// A cell has the conductance of each of its faces, which is open area over distance, and 1 / their sum.
inline constexpr int INVERSE_DIAGONAL = 6;
inline constexpr int CONDUCTANCE_ROWS = 7;

/// One grid of the multigrid hierarchy. Every array has a layer of ghost cells around it, and is addressed from its
/// first real cell.
struct FluidLevel {
    int cells[3];
    int stride[3];
    float width;       // of a cell, in the finest grid's cells
    float last[3];     // of the last cell on each axis, which is less where a count was odd
    uint shares_rows;  // with no obstacles, all the rows of conductances in the middle are one
    float* pressure;
    float* scratch;
    float* rhs;
    float* conductances;

    [[nodiscard]] MOTE_PORTABLE int stored_rows(int axis) const {
        return shares_rows != 0 && cells[axis] > 4 ? 4 : cells[axis];
    }
    [[nodiscard]] MOTE_PORTABLE int stored_row(int axis, int index) const {
        const int from_end = index - cells[axis] + 4;
        return shares_rows == 0 || cells[axis] <= 4 || index == 0 ? index : from_end < 1 ? 1 : from_end;
    }
    [[nodiscard]] MOTE_PORTABLE float* conductances_of(int y, int z) const {
        return conductances + static_cast<std::ptrdiff_t>(stored_row(2, z) * stored_rows(1) + stored_row(1, y)) *
                                  (CONDUCTANCE_ROWS * stride[1]);
    }
};

struct SourceRecord {
    float position[3];
    float radius;
    float velocity[3];
    float swirl;
    float turbulence;
    float flicker;
    vec3 phase;
    float targets[2];        // density and heat
    float blend_factors[3];  // of the way that velocity, density and heat go, at its centre
};

/// What changes from one launch to the next.
struct FluidOperands {
    float* from[FIELD_COUNT];
    float* to[FIELD_COUNT];
    float* limits[FIELD_COUNT];
    float weights[4];
    int shifts[3][3];
    int field_count;        // how many are in use
    uint extrapolate_open;  // open faces start again from their neighbours
};

struct FluidTask {
    FluidLevel level;
    FluidLevel other_level;  // the finer or coarser one that the kernel reads
    FluidOperands operands;
    int dimensions;
    int sides[6];
    float wall_velocity[6][3];

    float* forces[3];      // null if there are none
    float buoyancy[2][3];  // for a unit of density, and of heat
    float confinement;
    float decay_factors[3];  // the share of velocity, density and heat that lasts a step
    float max_speed;
    const SourceRecord* sources;
    int source_count;

    float* clearance;  // from the nearest obstacle: negative in a solid cell. Null if there are none
    float* solid_velocity[3];
    const uint* assets;
    const uint* colliders;  // after enough zeros to stand for an emitter and a scene
    int collider_count;
    vec3 first_centre;  // in the world
    vec3 cell_edges[3];
    vec3 box_velocity;
    float step_seconds;
    uint noise_key;
};

inline constexpr int max_levels = 15;  // as a side of 16,384 cells has
inline constexpr int max_cycles = 40;
inline constexpr int max_refinements = 3;

/// What the last projection found. It stays in the fluid's memory until the host asks.
struct ProjectionReport {
    struct Summary {
        float divergence_before;  // the largest, in cells a step
        float divergence_after;
        int cycles;
        int residual_count;
    } summary;
    float residuals[(max_refinements + 1) * max_cycles + 2];  // the largest before each cycle, and after the last
};

struct ProjectionTask {
    FluidLevel levels[max_levels];  // from the finest
    int level_count;
    float* applied_pressure;
    float* cg_arrays[2];  // for conjugate gradients; null without obstacles
    ProjectionReport* report;
};

inline constexpr std::size_t collider_padding_words = 256;
static_assert(word_count<EmitterRecord> <= collider_padding_words);

}  // namespace mote::records
