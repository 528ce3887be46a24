// Grid access for the fluid's kernels. A kernel works on `lanes` consecutive cells along x at a time, which on CUDA is
// a single cell. The including file defines FN, `lanes`, and the vector loads and stores.

/// Reads and writes `lanes` consecutive cells of one row. If `OnParent` is set, each lane reads the parent of its cell
/// instead: `level`, `y` and `z` then refer to the next coarser level, while `first` still counts fine cells.
template <bool OnParent>
struct Cursor {
    const FluidTask& task;
    const FluidLevel& level;
    int first;  // The x index of the first lane's cell.
    int y, z;
    std::ptrdiff_t row;   // The offset of the row in each array, in words.
    float* conductances;  // The row's conductances.

    FN Cursor(const FluidTask& fluid_task, const FluidLevel& grid, int first_x, int row_y, int row_z)
        : task(fluid_task),
          level(grid),
          first(first_x),
          y(row_y),
          z(row_z),
          row(std::ptrdiff_t{row_y} * grid.stride[1] + std::ptrdiff_t{row_z} * grid.stride[2]),
          conductances(grid.conductances_of(row_y, row_z)) {}

    FN bool is_periodic(int axis) const { return task.sides[2 * axis] == SIDE_PERIODIC; }
    FN float count(int axis) const { return static_cast<float>(level.cells[axis]); }
    /// Returns the x index of each lane's cell.
    FN Uint columns() const { return (lane_numbers() + static_cast<uint>(first)) >> (OnParent ? 1U : 0U); }
    FN Real index(int axis) const {
        return axis == 0 ? to_real(columns()) : Real(static_cast<float>(axis == 1 ? y : z));
    }
    FN Mask at_start(int axis) const { return index(axis) < 0.5F; }
    FN Mask at_end(int axis) const { return index(axis) > count(axis) - 1.5F; }
    /// Selects the lanes that lie within the row.
    FN Mask inside() const { return columns() < Uint(static_cast<uint>(level.cells[0])); }
    /// Whether some lanes lie past the end of the row.
    FN bool overhangs() const { return lanes > 1 && first + static_cast<int>(lanes) > level.cells[0]; }

    FN Real load(const float* line) const {
        return OnParent ? load_doubled(line + first / 2) : load_reals(line + first);
    }
    /// Reads a field at the cells, or `offset` words from them.
    FN Real get(const float* field, std::ptrdiff_t offset = 0) const { return load(field + row + offset); }
    /// `which` is a face number, 2 * axis + side, or INVERSE_DIAGONAL.
    FN Real conductance(int which) const { return load(conductances + std::ptrdiff_t{which} * level.stride[1]); }

    /// Reads the next cell below (side 0) or above (side 1) along an axis. Beyond the box this is a ghost cell, or on a
    /// periodic axis the cell at the opposite side.
    FN Real neighbour(const float* field, int axis, int side) const {
        const int step = 2 * side - 1;
        const int last = level.cells[axis] - 1;
        if (axis != 0) {
            const bool wraps_around = is_periodic(axis) && (axis == 1 ? y : z) == side * last;
            return get(field, std::ptrdiff_t{wraps_around ? -step * last : step} * level.stride[axis]);
        }
        if (is_periodic(0) &&
            (side == 0 ? first < 2 : (first + static_cast<int>(lanes)) / (OnParent ? 2 : 1) >= last)) {
            return select(side == 0 ? at_start(0) : at_end(0), Real(field[row + (side == 0 ? last : 0)]),
                          get(field, step));
        }
        return get(field, step);
    }

    /// Locates the cells that lie some distance away along an axis, for read().
    struct Tap {
        std::ptrdiff_t offset;
        int row_length;  // If this is not 0, the `wrapped` lanes go round a periodic row of this many cells.
        Mask wrapped;
        Mask in_box;
    };

    FN Tap tap_at(int axis, int shift) const {
        const int cells = level.cells[axis];
        const int own = axis == 0 ? first : axis == 1 ? y : z;
        if (lanes > 1 && axis == 0) {
            const int ahead = is_periodic(0) ? (shift % cells + cells) % cells : shift;
            const Mask in_row = columns() + static_cast<uint>(ahead) < Uint(static_cast<uint>(cells));
            if (is_periodic(0)) {
                return {ahead, cells, !in_row, all_lanes()};
            }
            return {own + shift > -static_cast<int>(lanes) && own + shift < cells ? shift : 0, 0, no_lanes(), in_row};
        }
        if (own + shift >= 0 && own + shift < cells) {
            return {std::ptrdiff_t{shift} * level.stride[axis], 0, no_lanes(), all_lanes()};
        }
        if (is_periodic(axis)) {
            const int index = ((own + shift) % cells + cells) % cells;
            return {std::ptrdiff_t{index - own} * level.stride[axis], 0, no_lanes(), all_lanes()};
        }
        return {0, 0, no_lanes(), no_lanes()};
    }

    /// Reads a field at a tap. Unlike neighbour(), it uses no ghost cells, and returns `outside` beyond the box.
    FN Real read(const float* field, const Tap& tap, float outside = 0) const {
        const Real value = get(field, tap.offset);
        return tap.row_length != 0 ? select(tap.wrapped, get(field, tap.offset - tap.row_length), value)
                                   : select(tap.in_box, value, Real(outside));
    }

    /// Writes the lanes that lie within the row, and leaves the words beyond it unchanged.
    FN void store(float* line, const Real& value) const {
        store_reals(line + first, overhangs() ? select(inside(), value, load_reals(line + first)) : value);
    }
    FN void put(float* field, const Real& value) const { store(field + row, value); }
};

/// Packs two numbers into one word as bfloat16. `rounding` is 0x8000 to round to nearest, or 0 to round towards zero.
FN Uint pack_pair(const Real& first, const Real& second, uint rounding) {
    return ((bits_of(first) + rounding) & 0xffff0000U) | ((bits_of(second) + rounding) >> 16U);
}

/// The per-cell values whose maxima over the grid make up a `MaxNorms`.
struct CellMagnitudes {
    Real error;
    Real scale;
};
