// The kernels of the pressure projection, which solves a finite-volume Poisson equation by multigrid, and those of the
// water surface, which shares its Laplacian. portable/projection.hpp runs the projection's kernels.
//
// Coarsening halves each cell count and rounds up. Any count works, because each level records the width of its last
// cell. Walls, open sides and obstacles enter only through the conductances of the cells' faces, which are numbered 2 *
// axis + side. Comments write `from`, `to` and `weights` for those members of `task.operands`.

template <int Dimensions>
struct PressureCells : Cursor<false> {
    FN PressureCells(const FluidTask& fluid_task, int first_x, int row_y, int row_z)
        : Cursor<false>(fluid_task, fluid_task.level, first_x, row_y, row_z) {}

    // Returns the net flux of the field's gradient out of the cell, which is its Laplacian times the cell's volume.
    FN Real laplacian(const float* field) const {
        const Real centre = get(field);
        Real sum = 0.0F;
        MOTE_UNROLL
        for (int face = 0; face < 2 * Dimensions; ++face) {
            sum = sum + conductance(face) * (neighbour(field, face / 2, face % 2) - centre);
        }
        return sum;
    }

    // Returns the width of the cell at index `at` along an axis, measured in cells of the finest level.
    FN static Real width_of(const FluidLevel& grid, int axis, const Real& at) {
        return select(at > static_cast<float>(grid.cells[axis]) - 1.5F, Real(grid.last_width[axis]), Real(grid.width));
    }

    // Returns the distance from a cell's centre, through a face, to its neighbour's centre or to the side of the box.
    FN Real centre_distance(const FluidLevel& grid, int face, const Real& at) const {
        const int axis = face / 2;
        const auto cells = static_cast<float>(grid.cells[axis]);
        const Real next = at + (face % 2 == 0 ? -1.0F : 1.0F);
        const Real outer_width =
            is_periodic(axis) ? width_of(grid, axis, Real(face % 2 == 0 ? cells - 1 : 0.0F)) : Real(0.0F);
        return 0.5F * (width_of(grid, axis, at) +
                       select(next < 0.0F || next >= cells, outer_width, width_of(grid, axis, next)));
    }

    // Whether this row writes its conductances. Where many rows share them, only the first of those rows does.
    FN bool owns_conductances() const {
        return (y < 2 || level.stored_row(1, y) != 1) && (z < 2 || level.stored_row(2, z) != 1);
    }

    // Stores a face's conductance, which is its open area over the distance across it, and adds that to `sum`.
    FN void set_conductance(int face, const Real& area, Real& sum) const {
        const bool self_neighbour = is_periodic(face / 2) && level.cells[face / 2] == 1;
        const Real value = self_neighbour ? Real(0.0F) : area / centre_distance(level, face, index(face / 2));
        store(conductances + std::ptrdiff_t{face} * level.stride[1], value);
        sum = sum + value;
    }

    // A cell with no open face gets zero, which the other kernels take to mean that it holds no fluid.
    FN void set_inverse_diagonal(const Real& sum) const {
        store(conductances + std::ptrdiff_t{INVERSE_DIAGONAL} * level.stride[1],
              select(sum > 0.0F, 1.0F / max(sum, TINY), Real(0.0F)));
    }

    // Sets the finest level's conductances. A face is closed if it lies on a wall or touches a solid cell.
    FN void find_conductances() const {
        if (!owns_conductances()) {
            return;
        }
        Real sum = 0.0F;
        MOTE_UNROLL
        for (int face = 0; face < 2 * Dimensions; ++face) {
            Mask closed = no_lanes();
            if (task.sides[face] < SIDE_OPEN) {
                closed = face % 2 == 0 ? at_start(face / 2) : at_end(face / 2);
            }
            if (task.clearance != nullptr) {
                closed = closed || min(get(task.clearance), neighbour(task.clearance, face / 2, face % 2)) < 0.0F;
            }
            set_conductance(face, select(closed, Real(0.0F), Real(1.0F)), sum);
        }
        set_inverse_diagonal(sum);
    }

    // Sets a coarse level's conductances from the finer `other_level`. The open area of a coarse face is the sum of
    // those of the fine faces that it covers.
    FN void restrict_conductances() const {
        if (!owns_conductances()) {
            return;
        }
        const FluidLevel& fine = task.other_level;
        const Mask two_children = 2.0F * index(0) + 1.5F < static_cast<float>(fine.cells[0]);
        const int top_y = 2 * y + 1 < fine.cells[1] ? 2 * y + 1 : 2 * y;
        const int top_z = 2 * z + 1 < fine.cells[2] ? 2 * z + 1 : 2 * z;
        Real sum = 0.0F;
        MOTE_UNROLL
        for (int face = 0; face < 2 * Dimensions; ++face) {
            Real total = 0.0F;
            for (int k = face == 5 ? top_z : 2 * z; k <= (face == 4 ? 2 * z : top_z); ++k) {
                for (int j = face == 3 ? top_y : 2 * y; j <= (face == 2 ? 2 * y : top_y); ++j) {
                    Real even, odd;
                    load_pairs(
                        fine.conductances_of(j, k) + std::ptrdiff_t{face} * fine.stride[1] + std::ptrdiff_t{2} * first,
                        even, odd);
                    total = total + (face == 0 ? even : select(two_children, face == 1 ? odd : even + odd, even));
                }
            }
            const Real child = min(2.0F * index(face / 2) + static_cast<float>(face % 2),
                                   static_cast<float>(fine.cells[face / 2] - 1));
            set_conductance(face, total * centre_distance(fine, face, child), sum);
        }
        set_inverse_diagonal(sum);
    }

    // Writes the divergence of the velocity in `from` to `rhs`. Returns its magnitude and the largest face speed.
    FN CellMagnitudes find_divergence() const {
        Real sum = 0.0F;
        Real speed = 0.0F;
        MOTE_UNROLL
        for (int axis = 0; axis < Dimensions; ++axis) {
            const Real lower = get(task.operands.from[axis]);
            sum = sum + (get(task.operands.from[axis], level.stride[axis]) - lower);
            speed = max(speed, abs(lower));
        }
        sum = select(conductance(INVERSE_DIAGONAL) > 0.0F, sum, Real(0.0F));
        put(level.rhs, sum);
        return {abs(sum), speed};
    }

    // Writes the residual to `scratch`. Returns the magnitudes of the residual and the pressure.
    FN CellMagnitudes find_residual() const {
        const Real residual = get(level.rhs) - laplacian(level.pressure);
        put(level.scratch, residual);
        return {abs(residual), abs(get(level.pressure))};
    }

    // Restriction: sums `from[0]` over the cell's children in the finer `other_level`, and writes the sum to `rhs`.
    FN void restrict_residual() const {
        const FluidLevel& fine = task.other_level;
        const Mask two_children = 2.0F * index(0) + 1.5F < static_cast<float>(fine.cells[0]);
        Real sum = 0.0F;
        for (int k = 2 * z; k < 2 * z + 2 && k < fine.cells[2]; ++k) {
            for (int j = 2 * y; j < 2 * y + 2 && j < fine.cells[1]; ++j) {
                Real even, odd;
                load_pairs(task.operands.from[0] + std::ptrdiff_t{k} * fine.stride[2] +
                               std::ptrdiff_t{j} * fine.stride[1] + std::ptrdiff_t{2} * first,
                           even, odd);
                sum = sum + select(two_children, even + odd, even);
            }
        }
        put(level.rhs, sum);
    }

    // Prolongation: interpolates the correction from the coarser `other_level` into `to[0]`, and adds this level's
    // pressure if `weights[0]` is nonzero. Each cell takes its parent's value, extrapolated on each axis with the slope
    // through the parent's nearer face. A closed face has no slope.
    FN void prolong() const {
        const FluidLevel& grid = task.other_level;
        const Cursor<true> parent(task, grid, first, y / 2, z / 2);
        const Real centre = parent.get(grid.pressure);
        Real change = 0.0F;
        Real volume = 1.0F;
        MOTE_UNROLL
        for (int axis = 0; axis < Dimensions; ++axis) {
            Real flux;
            Real sibling;
            if (axis == 0) {
                const Mask upper = (columns() & 1U) != Uint(0U);
                flux = select(upper, parent.conductance(1), parent.conductance(0)) *
                       (select(upper, parent.neighbour(grid.pressure, 0, 1), parent.neighbour(grid.pressure, 0, 0)) -
                        centre);
                sibling = to_real(columns() ^ 1U);
            } else {
                const int own = axis == 1 ? y : z;
                flux =
                    parent.conductance(2 * axis + own % 2) * (parent.neighbour(grid.pressure, axis, own % 2) - centre);
                sibling = static_cast<float>(own ^ 1);
            }
            const Real extent = width_of(grid, axis, parent.index(axis));
            change = change + flux * select(sibling < count(axis), extent * width_of(level, axis, sibling), Real(0.0F));
            volume = volume * extent;
        }
        const Real correction = centre + 0.5F * change / volume;
        const Real sum = task.operands.weights[0] != 0 ? get(level.pressure) + correction : correction;
        put(task.operands.to[0], select(conductance(INVERSE_DIAGONAL) > 0.0F, sum, Real(0.0F)));
    }

    // The smoother: one weighted Jacobi sweep from `from[0]` to `to[0]`. The caller chooses `weights[0]` so that
    // several sweeps make a Chebyshev polynomial.
    FN void smooth() const {
        const float* pressure = task.operands.from[0];
        const Real residual = get(level.rhs) - laplacian(pressure);
        put(task.operands.to[0], get(pressure) - residual * conductance(INVERSE_DIAGONAL) * task.operands.weights[0]);
    }

    // Writes each cell's term of a dot product for conjugate gradients to `scratch`:
    //   (from[0] - weights[0] * from[1]) * (weights[1] * rhs - laplacian(from[2]))
    FN void find_dot_terms() const {
        const auto& operands = task.operands;
        const Real left = get(operands.from[0]) - get(operands.from[1]) * operands.weights[0];
        put(level.scratch, left * (get(level.rhs) * operands.weights[1] - laplacian(operands.from[2])));
    }

    // Writes a weighted sum of three arrays.
    FN void combine() const {
        const auto& operands = task.operands;
        put(operands.to[0], get(operands.from[0]) * operands.weights[0] + get(operands.from[1]) * operands.weights[1] +
                                get(operands.from[2]) * operands.weights[2]);
    }

    FN void clear_pressure() const { put(level.pressure, Real(0.0F)); }

    // Subtracts the pressure gradient from the velocity in `to`. Each cell updates its lower faces.
    FN void subtract_gradient() const {
        const Real centre = get(level.pressure);
        MOTE_UNROLL
        for (int axis = 0; axis < Dimensions; ++axis) {
            float* const velocity = task.operands.to[axis];
            put(velocity, get(velocity) - conductance(2 * axis) * (centre - neighbour(level.pressure, axis, 0)));
            // The last cell also updates its upper face if that is an open side, beyond which the pressure is zero.
            if (task.sides[2 * axis + 1] == SIDE_OPEN && any_lane(at_end(axis))) {
                float* const upper = velocity + level.stride[axis];
                put(upper, select(at_end(axis), get(upper) + conductance(2 * axis + 1) * centre, get(upper)));
            }
        }
    }

    // Advances the surface by one substep of the wave equation, with the pressure as a load, viscous damping, and white
    // noise for gusts. Reads the current and previous heights from `from`, and writes the next to `to[0]`.
    FN void step_waves() const {
        const auto& [stiffness, head_per_pressure, retention, gust] = task.operands.weights;
        const float* height = task.operands.from[0];
        const float* previous = task.operands.from[1];
        constexpr float viscosity = 0.012F;
        const Real curvature = laplacian(height);
        const Real noise = random_unit(mix_bits(columns() + static_cast<uint>(row)) ^ task.noise_key, 0U) - 0.5F;
        // A weak spring holds the mean level at zero.
        const Real next = get(height) * (1 - 1e-3F * stiffness) + (get(height) - get(previous)) * retention +
                          (curvature - laplacian(level.pressure) * head_per_pressure) * stiffness +
                          (curvature - laplacian(previous)) * viscosity + noise * gust;
        put(task.operands.to[0], select(conductance(INVERSE_DIAGONAL) > 0.0F, next, Real(0.0F)));
    }

    // Packs the x and y of the surface's normal into 16 bits each, with zero at 32768. `weights[0]` scales the slopes.
    FN void make_normals() const {
        const float* height = task.operands.from[0];
        Real slope[2];
        MOTE_UNROLL
        for (int axis = 0; axis < 2; ++axis) {
            slope[axis] = (conductance(2 * axis) * (neighbour(height, axis, 0) - get(height)) +
                           conductance(2 * axis + 1) * (get(height) - neighbour(height, axis, 1))) *
                          (0.5F * task.operands.weights[0]);
        }
        const Real scale = reciprocal_sqrt(1.0F + slope[0] * slope[0] + slope[1] * slope[1]) * 32767.0F;
        put(task.operands.to[0],
            from_bits(to_uint(slope[0] * scale + 32768.5F) | to_uint(slope[1] * scale + 32768.5F) << 16U));
    }
};
