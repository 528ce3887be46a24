// The kernels that carry density and heat, which are together called the scalars. portable/transport.hpp runs them.
//
// Each kernel only moves amounts from one cell to another, so the totals are conserved. Tracing each cell back along
// the flow, as is done for the velocity, would not do that: it may read one cell many times and another not at all.
// Comments write `from`, `to`, `limits` and `weights` for those members of `task.operands`.

template <int Dimensions>
struct TransportCells : PressureCells<Dimensions> {
    using Base = PressureCells<Dimensions>;
    using Base::get, Base::put, Base::tap_at, Base::read;
    using Base::task, Base::level;

    FN TransportCells(const FluidTask& fluid_task, int first_x, int row_y, int row_z)
        : Base(fluid_task, first_x, row_y, row_z) {}

    // ---- Flux-form semi-Lagrangian advection, one axis at a time.
    //
    // The flow along a single axis is not divergence-free, so each sweep also tracks the volume of fluid that it leaves
    // in a cell, as in Easter's splitting. The volumes return to 1 with the last axis. A sweep sets each cell to a
    // volume-weighted mean of the values that were there before, so it makes no new peak.

    // Returns how much of the cell's volume the sweeps of a whole step would drain, at their worst moment.
    FN CellMagnitudes find_drain() const {
        Real outflow = 0.0F;
        Real most = 0.0F;
        MOTE_UNROLL
        for (int axis = 0; axis < Dimensions; ++axis) {
            outflow = outflow + (get(task.operands.from[axis], level.stride[axis]) - get(task.operands.from[axis]));
            most = max(most, outflow);
        }
        return {task.barrier == nullptr ? most : select(get(task.barrier) < 0.0F, Real(0.0F), most), 0.0F};
    }

    // What a sweep knows of one cell on its line. Beyond the box there is clean fluid.
    struct LineCell {
        Real scalars[2];
        Real volume;
        Mask barrier;
        Mask has_values;  // False in a barrier and beyond the box.
    };

    template <int Axis>
    FN LineCell line_cell(int shift) const {
        const auto tap = tap_at(Axis, shift);
        const Mask barrier = task.barrier == nullptr ? no_lanes() : read(task.barrier, tap) < 0.0F;
        return {{read(task.operands.from[DENSITY], tap), read(task.operands.from[HEAT], tap)},
                Axis == 0 ? Real(1.0F) : read(task.operands.limits[0], tap, 1.0F),
                barrier,
                tap.in_box && !barrier};
    }

    FN static LineCell choose(const Mask& where, const LineCell& a, const LineCell& b) {
        return {{select(where, a.scalars[0], b.scalars[0]), select(where, a.scalars[1], b.scalars[1])},
                select(where, a.volume, b.volume),
                (where && a.barrier) || (!where && b.barrier),
                (where && a.has_values) || (!where && b.has_values)};
    }

    // Returns how far the mean of the downstream `share` of a cell lies from the mean of all of it. This is Leonard's
    // third-order QUICKEST formula, limited so that the cell's profile stays between the values of its neighbours.
    FN static Real downstream_offset(const Real& behind, const Real& here, const Real& ahead, const Real& share) {
        const Real up = here - behind;
        const Real down = ahead - here;
        const Real slope = ((2.0F - share) * down + (1.0F + share) * up) * (1.0F / 6);
        return (1.0F - share) * clamp(slope, min(max(up, down), 0.0F), max(min(up, down), 0.0F));
    }

    // Finds the amounts that cross the lower (side 0) or upper (side 1) face with `flow` cells of volume. It collects
    // them from as many cells upstream as hold that volume, so the flow may be of any speed. Nothing enters or leaves
    // a barrier.
    template <int Axis>
    FN void find_fluxes(int side, const Real& flow, Real (&fluxes)[2]) const {
        const Mask forwards = flow > 0.0F;
        const LineCell below = line_cell<Axis>(side - 1);
        const LineCell above = line_cell<Axis>(side);
        LineCell ahead = choose(forwards, above, below);
        LineCell here = choose(forwards, below, above);
        Real remaining = select(ahead.barrier || here.barrier, Real(0.0F), abs(flow));
        fluxes[0] = fluxes[1] = 0.0F;
        for (int distance = 1; any_lane(Base::inside() && remaining > 0.0F); ++distance) {
            const LineCell behind =
                choose(forwards, line_cell<Axis>(side - 1 - distance), line_cell<Axis>(side + distance));
            const Real taken = min(remaining, here.volume);
            const Real share = select(behind.has_values && ahead.has_values, taken / here.volume, Real(1.0F));
            MOTE_UNROLL
            for (int i = 0; i < 2; ++i) {
                const Real offset = downstream_offset(behind.scalars[i], here.scalars[i], ahead.scalars[i], share);
                fluxes[i] = fluxes[i] + taken * (here.scalars[i] + offset);
            }
            remaining = select(behind.barrier, Real(0.0F), remaining - taken);
            ahead = here;
            here = behind;
        }
        MOTE_UNROLL
        for (int i = 0; i < 2; ++i) {
            fluxes[i] = select(forwards, fluxes[i], -fluxes[i]);
        }
    }

    // Carries the scalars from `from` to `to` along one axis, for the share of a step in `weights[0]`. The previous
    // axis left its volumes in `limits[0]`, and this one leaves its own in `to[0]`.
    template <int Axis>
    FN void sweep() const {
        if constexpr (Axis < Dimensions) {
            const float* velocity = task.operands.from[Axis];
            const Real inflow = get(velocity) * task.operands.weights[0];
            const Real outflow = get(velocity, level.stride[Axis]) * task.operands.weights[0];
            Real gains[2], losses[2];
            find_fluxes<Axis>(0, inflow, gains);
            find_fluxes<Axis>(1, outflow, losses);
            const Real volume = Axis == 0 ? Real(1.0F) : get(task.operands.limits[0]);
            Real per_volume = 1.0F;
            if constexpr (Axis + 1 < Dimensions) {
                // Only a barrier, which find_drain ignores, can reach this floor.
                const Real new_volume = max(volume + (inflow - outflow), (1 - max_drain) / 2);
                put(task.operands.to[0], new_volume);
                per_volume = 1.0F / new_volume;
            }
            MOTE_UNROLL
            for (int i = 0; i < 2; ++i) {
                const Real amount = get(task.operands.from[DENSITY + i]) * volume + (gains[i] - losses[i]);
                put(task.operands.to[DENSITY + i], amount * per_volume);
            }
        }
    }

    FN void sweep_x() const { sweep<0>(); }
    FN void sweep_y() const { sweep<1>(); }
    FN void sweep_z() const { sweep<2>(); }

    // ---- Eviction, which moves the scalars out of the cells that an obstacle has covered.

    // Chooses the face through which a solid cell empties itself: one that leads out of the obstacle, and for
    // preference the way that the obstacle moves. Writes 1 plus its number to `to[0]`, or 0 if there is none, and
    // copies the scalars to `to`. Returns the amount that will move.
    FN CellMagnitudes find_exits() const {
        const Real clearance = get(task.clearance);
        Real exit_number = 0.0F;
        Real best = -MAX_MAGNITUDE;
        MOTE_UNROLL
        for (int face = 0; face < 2 * Dimensions; ++face) {
            const int direction = face % 2 * 2 - 1;
            const auto tap = tap_at(face / 2, direction);
            const Real gain = read(task.clearance, tap) - clearance;
            const Real score = gain + get(task.solid_velocity[face / 2]) * static_cast<float>(2 * direction);
            const Mask better = clearance < 0.0F && tap.in_box && gain > 0.0F && score > best;
            exit_number = select(better, Real(static_cast<float>(face + 1)), exit_number);
            best = select(better, score, best);
        }
        put(task.operands.to[0], exit_number);
        Real amount = 0.0F;
        MOTE_UNROLL
        for (int field = DENSITY; field < FIELD_COUNT; ++field) {
            put(task.operands.to[field], get(task.operands.from[field]));
            amount = amount + abs(get(task.operands.from[field]));
        }
        return {select(exit_number > 0.0F, amount, Real(0.0F)), 0.0F};
    }

    // Moves the scalars one cell through the exits that find_exits chose, from `to` back to `from`.
    FN void evict() const {
        const float* exits = task.operands.to[0];
        MOTE_UNROLL
        for (int field = DENSITY; field < FIELD_COUNT; ++field) {
            Real sum = select(get(exits) > 0.0F, Real(0.0F), get(task.operands.to[field]));
            MOTE_UNROLL
            for (int face = 0; face < 2 * Dimensions; ++face) {
                const auto tap = tap_at(face / 2, face % 2 * 2 - 1);
                const Mask leads_here = abs(read(exits, tap) - static_cast<float>((face ^ 1) + 1)) < 0.5F;
                sum = sum + select(leads_here, read(task.operands.to[field], tap), Real(0.0F));
            }
            put(task.operands.from[field], sum);
        }
    }
};
