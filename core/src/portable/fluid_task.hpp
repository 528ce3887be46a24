// The arguments that the host passes to the fluid's kernels. Lengths are in cells and times in steps, unless a comment
// says otherwise. This header is C++17, for nvcc.
#pragma once

#include "portable/records.hpp"

// Each kernel is a member function of Cells, in physics/cells.inc, pressure.inc or transport.inc. FluidSolver launches
// the step kernels, and Projection and Transport run their own.
// clang-format off
#define MOTE_STEP_KERNELS(X) \
    X(mark_obstacles) X(find_conductances) X(restrict_conductances) X(find_curl) X(find_forces) X(advect) \
    X(correct_advection) X(initialize_scalars) X(diffuse) X(add_viscous_pressure) X(make_nodes) \
    X(accumulate_shadow) X(make_looks) X(step_waves) X(make_normals)
#define MOTE_PROJECTION_KERNELS(X) \
    X(find_divergence) X(find_residual) X(restrict_residual) X(prolong) X(smooth) X(find_dot_terms) X(combine) \
    X(clear_pressure) X(subtract_gradient)
#define MOTE_TRANSPORT_KERNELS(X) X(find_drain) X(sweep_x) X(sweep_y) X(sweep_z) X(find_exits) X(evict)
#define MOTE_CELL_KERNELS(X) MOTE_STEP_KERNELS(X) MOTE_PROJECTION_KERNELS(X) MOTE_TRANSPORT_KERNELS(X)
// clang-format on

namespace mote::records {

enum class FluidKernel {
#define MOTE_ENUMERATE(name) name,
    MOTE_CELL_KERNELS(MOTE_ENUMERATE)
#undef MOTE_ENUMERATE
        fill_ghosts,  // These two run over the sides of the box; see fluid_boundary.hpp.
    fill_node_ghosts,
};

MOTE_PORTABLE constexpr bool fills_ghosts(FluidKernel kernel) {
    return kernel == FluidKernel::fill_ghosts || kernel == FluidKernel::fill_node_ghosts;
}

/// Whether a kernel returns a `MaxNorms`.
MOTE_PORTABLE constexpr bool reports_norms(FluidKernel kernel) {
    return kernel == FluidKernel::find_divergence || kernel == FluidKernel::find_residual ||
           kernel == FluidKernel::find_drain || kernel == FluidKernel::find_exits;
}

/// The largest magnitudes that a kernel found over the grid.
struct MaxNorms {
    float error;  // The largest divergence, residual or other value that the kernel looks for.
    float scale;  // The largest speed or pressure, whose rounding limits how small `error` can become.
};

// The indices of the advected fields. Fields 0 to 2 are the velocity's components, which are stored on the cells' lower
// faces. Density and heat are stored at the cells' centres.
inline constexpr int DENSITY = 3;
inline constexpr int HEAT = 4;  // The temperature above the ambient.
inline constexpr int FIELD_COUNT = 5;

/// The limit on density and heat, which is that of an effect's numbers. Squeezed fluid could otherwise pass it.
inline constexpr float max_scalar = 1e9F;
/// The largest share of a cell's volume that one substep of the transport may drain from it.
inline constexpr float max_drain = 0.9F;

// The boundary conditions, with the values of mote::Side. The value 1 is a slip wall.
inline constexpr int SIDE_WALL = 0;
inline constexpr int SIDE_OPEN = 2;
inline constexpr int SIDE_PERIODIC = 3;

/// Each row of cells has seven rows of coefficients. The first six are the conductances of the faces, each its open
/// area over the distance across it. The seventh is the reciprocal of their sum.
inline constexpr int INVERSE_DIAGONAL = 6;
inline constexpr int CONDUCTANCE_ROWS = 7;

/// One grid of the multigrid hierarchy. Each array of cells is surrounded by ghost cells, and its pointer addresses the
/// first interior cell.
struct FluidLevel {
    int cells[3];
    int stride[3];        // The words between neighbours along each axis. In 2D the z stride is 0.
    float width;          // A cell's width, in cells of the finest level.
    float last_width[3];  // The last cell's width on each axis, which is less if a finer level's count was odd.
    uint shares_rows;     // Nonzero without obstacles, when the middle rows can share one set of conductances.
    float* pressure;      // On a coarse level, this is the correction to the next finer level.
    float* scratch;       // Holds the residual, or every other sweep of the smoother.
    float* rhs;           // The right-hand side: the divergence, or on a coarse level the restricted residual.
    float* conductances;

    /// Returns how many rows of conductances are stored along y or z. When rows are shared there are at most four: the
    /// first, one for the whole middle, and the last two.
    [[nodiscard]] MOTE_PORTABLE int stored_rows(int axis) const {
        return shares_rows != 0 && cells[axis] > 4 ? 4 : cells[axis];
    }
    /// Maps a y or z index to the stored row that holds its conductances.
    [[nodiscard]] MOTE_PORTABLE int stored_row(int axis, int index) const {
        const int from_end = index - cells[axis] + 4;
        return shares_rows == 0 || cells[axis] <= 4 || index == 0 ? index : from_end < 1 ? 1 : from_end;
    }
    [[nodiscard]] MOTE_PORTABLE float* conductances_of(int y, int z) const {
        return conductances + static_cast<std::ptrdiff_t>(stored_row(2, z) * stored_rows(1) + stored_row(1, y)) *
                                  (CONDUCTANCE_ROWS * stride[1]);
    }
};

/// A source or a stir, in the box's axes. The centre of the first cell is at position zero.
struct SourceRecord {
    float position[3];
    float radius;
    float velocity[3];
    float swirl;
    float turbulence;
    float flicker;
    vec3 phase;              // The offset of the noise, which changes over time.
    float targets[2];        // The target density and heat.
    float blend_factors[3];  // How far velocity, density and heat move towards their targets at the centre, 0 to 1.
};

/// What fill_ghosts does to the faces on open sides.
enum class OpenFaces : uint {
    keep,
    copy,          ///< Copies the neighbouring face.
    copy_slowing,  ///< Also reduces the speed of fluid that enters, in imitation of Bernoulli's law.
};

/// The arguments that change from one launch to the next. Each kernel's comment says how it uses them.
struct FluidOperands {
    float* from[FIELD_COUNT];
    float* to[FIELD_COUNT];
    float* limits[FIELD_COUNT];  // MacCormack's clamping limits, which the corrector replaces with its result.
    float weights[4];
    int shifts[3][3];  // Three offsets towards the light, for accumulate_shadow.
    int field_count;   // 3 for the velocity alone, or FIELD_COUNT with density and heat.
    OpenFaces open_faces;
};

/// Everything that one kernel launch reads. The pointers address the backend's memory.
struct FluidTask {
    FluidLevel level;        // The level whose cells the kernel runs over.
    FluidLevel other_level;  // The finer level for restriction, or the coarser one for prolongation.
    FluidOperands operands;
    int dimensions;
    int sides[6];  // The boundary conditions at -X, +X, -Y, +Y, -Z and +Z.
    float wall_velocity[6][3];

    float* forces[3];        // Null if no forces act.
    float buoyancy[2][3];    // The acceleration per unit of density, and per unit of heat.
    float confinement;       // The strength of vorticity confinement.
    float decay_factors[3];  // The shares of velocity, density and heat that remain after a step.
    float max_speed;         // The limit on each velocity component: the box's longest side per step.
    const SourceRecord* sources;
    int source_count;

    float* clearance;  // The distance to the nearest obstacle, negative in a solid cell. Null without obstacles.
    float* barrier;    // Negative in the cells that are solid throughout the step. Null without obstacles.
    uint evicts;       // Nonzero if solid cells may hold density or heat, because the obstacles have changed.
    float* solid_velocity[3];
    const uint* assets;
    const uint* colliders;  // The collider records, which start after `collider_padding_words` zeros.
    int collider_count;
    vec3 first_centre;   // The first cell's centre, in world units.
    vec3 cell_edges[3];  // A cell's three edges, as vectors in the world.
    float step_seconds;
    uint noise_key;  // Seeds the gusts on the surface.
};

inline constexpr int max_levels = 15;  // Enough for a side of 16,384 cells.
inline constexpr int max_cycles = 40;  // The limit for each solve; a refinement is a new solve.
inline constexpr int max_refinements = 3;

/// The statistics of the latest projection. They stay in the fluid's memory until the host reads them.
struct ProjectionReport {
    struct Summary {
        float divergence_before;  // The largest magnitude over the grid, per step.
        float divergence_after;
        int cycles;
        int residual_count;
    } summary;
    /// The largest residual before each cycle, and after the final cycle.
    float residuals[(max_refinements + 1) * max_cycles + 2];
};

/// The multigrid hierarchy, and the extra arrays that a projection needs.
struct ProjectionTask {
    FluidLevel levels[max_levels];  // From finest to coarsest.
    int level_count;
    float* applied_pressure;  // The sum of the pressures that were applied before a refinement.
    float* cg_arrays[2];      // The previous pressure and the search direction. Null without obstacles.
    ProjectionReport* report;
};

/// The zeros before the collider records. They serve as the empty emitter record and force set that Physics needs.
inline constexpr std::size_t collider_padding_words = 256;
static_assert(word_count<EmitterRecord> <= collider_padding_words);

}  // namespace mote::records
