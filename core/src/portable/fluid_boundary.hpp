// Applies the fluid's boundary conditions by filling its ghost cells. The axes are filled one after another, and each
// includes the ghost cells of the others, which fills the box's edges and corners too.
#pragma once

#include "portable/fluid_task.hpp"
#include "portable/scalar.hpp"

namespace mote::scalar {

/// The two opposite sides of the box that are normal to `axis`. Each column and row of a side, ghost cells included,
/// identifies one line of cells that runs across to the other side.
struct SidePair {
    int axis;
    int columns;
    int rows;
    std::ptrdiff_t column_stride;
    std::ptrdiff_t row_stride;
    std::ptrdiff_t step;  // The stride along a line.
    std::ptrdiff_t end;   // The offset from a line's first cell to the ghost cell after its last.

    MOTE_PORTABLE MOTE_INLINE SidePair(const FluidTask& task, int normal_axis)
        : axis(normal_axis),
          columns(task.level.cells[axis == 0 ? 1 : 0] + 2),
          rows(task.dimensions == 2 ? 1 : task.level.cells[axis == 2 ? 1 : 2] + 2),
          column_stride(task.level.stride[axis == 0 ? 1 : 0]),
          row_stride(task.level.stride[axis == 2 ? 1 : 2]),
          step(task.level.stride[axis]),
          end(step * task.level.cells[axis]) {}

    [[nodiscard]] MOTE_PORTABLE MOTE_INLINE int lines() const { return columns * rows; }

    /// Returns the offset of a line's first cell.
    [[nodiscard]] MOTE_PORTABLE MOTE_INLINE std::ptrdiff_t start(int column, int row) const {
        return (column - 1) * column_stride + (row - 1) * row_stride;
    }
};

/// Fills one velocity component's ghost cells at both ends of the lines from `first_column` up to `end_column` of a
/// row. For the component that is normal to the sides, it sets the faces on the sides instead.
MOTE_PORTABLE MOTE_INLINE void fill_ghosts(const FluidTask& task, const SidePair& sides, int field, int first_column,
                                           int end_column, int row) {
    const std::ptrdiff_t step = sides.step;
    const std::ptrdiff_t end = sides.end;
    for (int side = 0; side < 2; ++side) {
        const int kind = task.sides[2 * sides.axis + side];
        const float wall = task.wall_velocity[2 * sides.axis + side][field];
        const bool is_normal = field == sides.axis && kind != SIDE_PERIODIC;
        if (is_normal && kind == SIDE_OPEN && task.operands.open_faces == OpenFaces::keep) {
            continue;
        }
        const std::ptrdiff_t to = side == 1 ? end : is_normal ? 0 : -step;
        const std::ptrdiff_t from =
            kind == SIDE_PERIODIC ? (side == 1 ? 0 : end - step) : to + (side == 1 ? -step : step);
        // A wall fixes the normal velocity. A no-slip wall also mirrors the tangential velocity, so that its mean
        // across the wall is the wall's own. In all other cases the value is copied.
        const bool slows = is_normal && kind == SIDE_OPEN && task.operands.open_faces == OpenFaces::copy_slowing;
        const bool fixed = kind < SIDE_OPEN && is_normal;
        const bool mirrored = kind == SIDE_WALL;
        const float scale = fixed ? 0.0F : mirrored ? -1.0F : 1.0F;
        const float shift = fixed ? wall : mirrored ? 2 * wall : 0.0F;
        float* line = task.operands.to[field] + sides.start(first_column, row);
        for (int column = first_column; column < end_column; ++column, line += sides.column_stride) {
            const float value = line[from];
            line[to] = slows ? value / (1 + max(side == 0 ? value : -value, 0.0F)) : value * scale + shift;
        }
    }
}

/// Fills the ghost nodes in `to[0]` at both ends of one line, and copies the looks in `to[1]` if there are any. A ghost
/// node extrapolates its neighbour's flow, so that the interpolated velocity through the side equals the face's.
MOTE_PORTABLE MOTE_INLINE void fill_node_ghosts(const FluidTask& task, const SidePair& sides, int column, int row) {
    const bool periodic = task.sides[2 * sides.axis] == SIDE_PERIODIC;
    for (int side = 0; side < 2; ++side) {
        const std::ptrdiff_t to = sides.start(column, row) + (side == 1 ? sides.end : -sides.step);
        const std::ptrdiff_t from = sides.start(column, row) + ((side == 1) != periodic ? sides.end - sides.step : 0);
        const float* node = task.operands.to[0] + 4 * from;
        float* ghost = task.operands.to[0] + 4 * to;
        const uint slopes = bits_of(node[3]);
        const Real3 change =
            Real3(first_of_pair(slopes), second_of_pair(slopes), -first_of_pair(slopes) - second_of_pair(slopes)) *
            (periodic    ? 0.0F
             : side == 1 ? 1.0F
                         : -1.0F);
        ghost[0] = node[0] + (sides.axis == 0 ? change.x : 0.0F);
        ghost[1] = node[1] + (sides.axis == 1 ? change.y : 0.0F);
        ghost[2] = node[2] + (sides.axis == 2 ? change.z : 0.0F);
        ghost[3] = node[3];
        if (task.operands.to[1] != nullptr) {
            task.operands.to[1][to] = task.operands.to[1][from];
        }
    }
}

/// Runs fill_node_ghosts, or fill_ghosts for each velocity component, on some of the lines of one row.
MOTE_PORTABLE MOTE_INLINE void fill_lines(FluidKernel kernel, const FluidTask& task, const SidePair& sides,
                                          int first_column, int end_column, int row) {
    for (int column = first_column; column < end_column && kernel == FluidKernel::fill_node_ghosts; ++column) {
        fill_node_ghosts(task, sides, column, row);
    }
    for (int field = 0; field < task.dimensions && kernel == FluidKernel::fill_ghosts; ++field) {
        fill_ghosts(task, sides, field, first_column, end_column, row);
    }
}

}  // namespace mote::scalar
