// Stam's stable fluids on a staggered grid, but for the projection. Lengths are in cells and times in steps, so a
// velocity is also a displacement.

template <int Dimensions>
struct Cells : PressureCells<Dimensions> {
    using Base = PressureCells<Dimensions>;
    using Base::get, Base::put, Base::beside, Base::index, Base::count, Base::wraps, Base::at_start, Base::at_end;
    using Base::task, Base::level, Base::first, Base::y, Base::z, Base::row;

    FN Cells(const FluidTask& whole, int run, int row_y, int row_z) : Base(whole, run, row_y, row_z) {}

    FN static Real part(const Real3& v, int axis) { return axis == 0 ? v.x : axis == 1 ? v.y : v.z; }
    FN static bool in_use(int field) { return field < Dimensions || field >= DENSITY; }

    // ---- Obstacles. A cell is solid if a collider touches any of it, so none is too thin to stop the fluid.

    FN Real half_cell_along(const Real3& normal) const {
        Real sum = 0.0F;
        MOTE_UNROLL
        for (int axis = 0; axis < Dimensions; ++axis) {
            sum = sum + abs(dot(normal, Real3(task.cell_edges[axis])));
        }
        return sum * 0.499F;
    }

    FN Real clearance_of(const ColliderRecord& collider, const Real3& offset) const {
        if (collider.type == COLLIDER_PLANE) {
            return dot(offset, Real3(collider.extent)) - half_cell_along(Real3(collider.extent));
        }
        if (collider.type == COLLIDER_BALL || collider.type == COLLIDER_BOWL) {
            const Real gap = magnitude(offset) - collider.extent.x;
            return (collider.type == COLLIDER_BALL ? gap : -gap) - half_cell_along(unit_or(offset, up3()));
        }
        const Quaternion turn = quaternion_of(collider.rotation);
        const Real3 local = rotate(inverse_of(collider.rotation), offset);
        if (collider.type == COLLIDER_BOX) {
            return max(max(abs(local.x) - collider.extent.x - half_cell_along(rotate(turn, Real3(1.0F, 0.0F, 0.0F))),
                           abs(local.y) - collider.extent.y - half_cell_along(rotate(turn, up3()))),
                       abs(local.z) - collider.extent.z - half_cell_along(rotate(turn, Real3(0.0F, 0.0F, 1.0F))));
        }
        Physics<ALL_FEATURES, int> physics({task.colliders, task.colliders, nullptr, task.assets}, 0);
        Real3 normal = up3();
        const Real height = physics.terrain_clearance(collider, local, normal);
        normal = unit_or(normal, up3());
        return height * normal.y - half_cell_along(rotate(turn, normal));
    }

    FN void mark_obstacles() const {
        const Real3 centre = Real3(task.first_centre) + Real3(task.cell_edges[0]) * index(0) +
                             Real3(task.cell_edges[1]) * index(1) + Real3(task.cell_edges[2]) * index(2);
        Real nearest = LARGEST;
        Real3 velocity = zero3();
        for (int i = 0; i < task.collider_count; ++i) {
            const auto& collider =
                record_at<ColliderRecord>(task.colliders + blank_words + std::ptrdiff_t{i} * COLLIDER_WORDS);
            const Real gap = clearance_of(collider, centre - Real3(collider.position));
            velocity = select(gap < nearest, Real3(collider.velocity) - Real3(task.box_velocity), velocity);
            nearest = min(nearest, gap);
        }
        const Real per_unit = reciprocal_sqrt(dot(Real3(task.cell_edges[0]), Real3(task.cell_edges[0])));
        put(task.clearance, nearest * per_unit);
        MOTE_UNROLL
        for (int axis = 0; axis < Dimensions; ++axis) {
            const Real speed = dot(velocity, Real3(task.cell_edges[axis])) * (per_unit * per_unit * task.step_seconds);
            put(task.solid_velocity[axis], clamp(speed, -task.fastest, task.fastest));
        }
    }

    // A solid holds nothing, and its faces move with it.
    FN Real obstructed(int field, const Real& value) const {
        if (task.clearance == nullptr) {
            return value;
        }
        const Mask solid = get(task.clearance) < 0.0F;
        if (field >= DENSITY) {
            return select(solid, Real(0.0F), value);
        }
        return select(
            solid, get(task.solid_velocity[field]),
            select(beside(task.clearance, field, 0) < 0.0F, beside(task.solid_velocity[field], field, 0), value));
    }

    // ---- Forces, at the cells' centres.

    // The change in one component of velocity along another axis.
    FN Real shear(int component, int axis) const {
        const float* velocity = task.operands.from[component];
        const std::ptrdiff_t across = level.stride[component];
        const std::ptrdiff_t along = level.stride[axis];
        return 0.25F * ((get(velocity, along) + get(velocity, along + across)) -
                        (get(velocity, -along) + get(velocity, across - along)));
    }

    // Writes the curl, and then its magnitude.
    FN void find_curl() const {
        Real3 curl(0.0F, 0.0F, shear(1, 0) - shear(0, 1));
        if (Dimensions == 3) {
            put(task.operands.to[0], curl.x = shear(2, 1) - shear(1, 2));
            put(task.operands.to[1], curl.y = shear(0, 2) - shear(2, 0));
        }
        put(task.operands.to[2], curl.z);
        put(task.operands.to[3], Dimensions == 3 ? magnitude(curl) : abs(curl.z));
    }

    FN Real rise_of_curl(int axis) const {
        const Real rise = beside(task.operands.to[3], axis, 1) - beside(task.operands.to[3], axis, 0);
        return wraps(axis) ? rise : select(at_start(axis) || at_end(axis), Real(0.0F), rise);
    }

    // Buoyancy, and Fedkiw's vorticity confinement.
    FN void find_forces() const {
        Real3 force = zero3();
        if (task.confinement != 0) {
            const Real3 rise(rise_of_curl(0), rise_of_curl(1), Dimensions == 3 ? rise_of_curl(2) : Real(0.0F));
            const Real3 curl(Dimensions == 3 ? get(task.operands.to[0]) : Real(0.0F),
                             Dimensions == 3 ? get(task.operands.to[1]) : Real(0.0F), get(task.operands.to[2]));
            // Where the curl is level its slope is only rounding, and has no direction.
            const Real level_slope = get(task.operands.to[3]) * 0.01F;
            force = cross(rise, curl) *
                    (reciprocal_sqrt(dot(rise, rise) + level_slope * level_slope + TINY) * task.confinement);
        }
        MOTE_UNROLL
        for (int axis = 0; axis < Dimensions; ++axis) {
            Real sum = part(force, axis);
            if (task.operands.fields == FIELD_COUNT) {
                sum = sum + get(task.operands.from[DENSITY]) * task.buoyancy[0][axis] +
                      get(task.operands.from[HEAT]) * task.buoyancy[1][axis];
            }
            put(task.forces[axis], sum);
        }
    }

    FN static Real source_weight(const Real& distance_squared) {
        const Real t = max(1.0F - distance_squared, 0.0F);
        return t * t;
    }

    FN void apply_source(const SourceRecord& source, Real (&values)[FIELD_COUNT]) const {
        const float inverse = 1 / source.radius;
        Real offsets[3] = {0.0F, 0.0F, 0.0F};
        MOTE_UNROLL
        for (int axis = 0; axis < Dimensions; ++axis) {
            const Real gap = index(axis) - source.position[axis];
            offsets[axis] = (wraps(axis) ? gap - floor(gap * (1 / count(axis)) + 0.5F) * count(axis) : gap) * inverse;
        }
        const Real3 offset(offsets[0], offsets[1], offsets[2]);
        const Real squared = dot(offset, offset);
        if (!any_lane(squared < (1 + inverse) * (1 + inverse))) {
            return;
        }
        Real3 noise = zero3();
        if (source.turbulence != 0 || source.flicker != 0) {
            noise = curl_noise(offset, Real3(source.phase), 0U, 1.0F, Dimensions == 2);
        }
        const Real3 around = Dimensions == 2 ? Real3(-offset.y, offset.x, 0.0F) : Real3(offset.z, 0.0F, -offset.x);
        MOTE_UNROLL
        for (int axis = 0; axis < Dimensions; ++axis) {
            const Real goal =
                part(around, axis) * source.swirl + part(noise, axis) * source.turbulence + source.velocity[axis];
            const Real at_face = squared - (offsets[axis] - 0.25F * inverse) * inverse;
            values[axis] = lerp(values[axis], goal, source_weight(at_face) * source.shares[0]);
        }
        MOTE_UNROLL
        for (int i = 0; i < 2; ++i) {
            const Real goal = max(1.0F + noise.x * source.flicker, 0.0F) * source.values[i];
            values[DENSITY + i] = lerp(values[DENSITY + i], goal, source_weight(squared) * source.shares[1 + i]);
        }
    }

    // ---- Advection: MacCormack's scheme as Selle et al. give it, limited to the samples that it read.

    // The velocity where a field is stored. It reaches no further than the nearest obstacle.
    FN void find_travel(int field, Real (&travel)[3]) const {
        MOTE_UNROLL
        for (int axis = 0; axis < Dimensions; ++axis) {
            const float* velocity = task.operands.from[axis];
            const std::ptrdiff_t up = level.stride[axis];
            if (field == axis) {
                travel[axis] = get(velocity);
            } else if (field >= DENSITY) {
                travel[axis] = 0.5F * (get(velocity) + get(velocity, up));
            } else {
                const std::ptrdiff_t back = -level.stride[field];
                travel[axis] =
                    0.25F * ((get(velocity) + get(velocity, up)) + (get(velocity, back) + get(velocity, back + up)));
            }
            if (task.clearance != nullptr) {
                const Real reach = max(get(task.clearance) * (Dimensions == 2 ? 0.7F : 0.57F), 0.999F);
                travel[axis] = clamp(travel[axis], -reach, reach);
            }
        }
    }

    struct Place {
        Uint corner;  // from the ghost before the first cell
        Real fraction[3];
        Mask back[3];  // the lower samples are in the cell before
        bool near;     // in every lane, the samples are among the cell's neighbours
    };

    FN Place place_of(int field, float direction) const {
        Real travel[3];
        find_travel(field, travel);
        Place place;
        place.corner = 0U;
        Mask near = all_lanes();
        MOTE_UNROLL
        for (int axis = 0; axis < Dimensions; ++axis) {
            Real at = index(axis) + travel[axis] * direction;
            if (wraps(axis)) {
                at = at - floor(at * (1 / count(axis))) * count(axis);
            }
            const float lowest = field == axis || wraps(axis) ? 0.0F : -0.5F;
            at = select(at > lowest, min(at, lowest + count(axis)), Real(lowest));
            const Real whole = min(floor(at), count(axis) - 1);
            place.fraction[axis] = at - whole;
            place.back[axis] = whole < index(axis);
            near = near && abs(whole - index(axis) + 0.5F) < 1.0F;
            place.corner = place.corner + (axis == 0 ? to_uint(whole + 1.0F)
                                                     : to_uint(whole + 1.0F) * static_cast<uint>(level.stride[axis]));
        }
        place.near = lanes > 1 && !any_lane(Base::inside() && !near);
        return place;
    }

    // Choosing among whole vectors is twice as fast as gathering lane by lane.
    FN Real near_sample(const float* field, const Place& place, int corner) const {
        Real layers[2];
        MOTE_UNROLL
        for (int k = 0; k < Dimensions - 1; ++k) {
            const float* upper =
                field + (corner % 2 + corner / 2 % 2 * level.stride[1] + (corner / 4 - k) * level.stride[2]);
            const float* lower = upper - level.stride[1];
            layers[k] = select(place.back[1], select(place.back[0], get(lower, -1), get(lower)),
                               select(place.back[0], get(upper, -1), get(upper)));
        }
        return Dimensions == 2 ? layers[0] : select(place.back[Dimensions - 1], layers[Dimensions - 2], layers[0]);
    }

    FN Real sample(const float* field, const Place& place, Real& least, Real& most) const {
        Real corners[8];
        if (place.near) {
            MOTE_UNROLL
            for (int i = 0; i < 4 * Dimensions - 4; ++i) {
                corners[i] = near_sample(field, place, i);
            }
        } else {
            const auto* words = reinterpret_cast<const uint*>(field - 1 - level.stride[1] - level.stride[2]);
            MOTE_UNROLL
            for (int i = 0; i < 4 * Dimensions - 4; i += 2) {
                const WordRun pair =
                    gather_run(words + (i / 2 % 2 * level.stride[1] + i / 4 * level.stride[2]), place.corner);
                corners[i] = from_bits(pair.first);
                corners[i + 1] = from_bits(pair.second);
            }
        }
        Real rows[4];
        least = most = corners[0];
        MOTE_UNROLL
        for (int i = 0; i < 4 * Dimensions - 4; i += 2) {
            rows[i / 2] = lerp(corners[i], corners[i + 1], place.fraction[0]);
            least = min(least, min(corners[i], corners[i + 1]));
            most = max(most, max(corners[i], corners[i + 1]));
        }
        const Real value = lerp(rows[0], rows[1], place.fraction[1]);
        return Dimensions == 2 ? value : lerp(value, lerp(rows[2], rows[3], place.fraction[1]), place.fraction[2]);
    }

    // Writes each field's first guess, and beside it how far the correction may move that.
    FN void advect() const {
        Place place = place_of(0, -1);
        MOTE_UNROLL
        for (int field = 0; field < FIELD_COUNT; ++field) {
            if (in_use(field) && field < task.operands.fields) {
                if (field != 0 && field != HEAT) {
                    place = place_of(field, -1);
                }
                Real least, most;
                const Real guess = sample(task.operands.from[field], place, least, most);
                put(task.operands.to[field], guess);
                put(task.operands.beside[field],
                    from_bits(pack_pair(max(guess - least, 0.0F), max(most - guess, 0.0F), 0)));
            }
        }
    }

    // Corrects the guesses, adds the forces and sources, and writes the result over the limits.
    FN void correct() const {
        Real values[FIELD_COUNT] = {0.0F, 0.0F, 0.0F, 0.0F, 0.0F};
        Place place = place_of(0, 1);
        MOTE_UNROLL
        for (int field = 0; field < FIELD_COUNT; ++field) {
            if (in_use(field) && field < task.operands.fields) {
                if (field != 0 && field != HEAT) {
                    place = place_of(field, 1);
                }
                Real least, most;
                const Real error = get(task.operands.from[field]) - sample(task.operands.to[field], place, least, most);
                const Uint room = bits_of(get(task.operands.beside[field]));
                values[field] =
                    (get(task.operands.to[field]) + clamp(0.5F * error, -first_of_pair(room), second_of_pair(room))) *
                    task.kept[field < DENSITY ? 0 : field - 2];
                if (field < DENSITY && task.forces[0] != nullptr) {
                    values[field] = values[field] +
                                    0.5F * (get(task.forces[field % 3]) + beside(task.forces[field % 3], field % 3, 0));
                }
            }
        }
        for (int i = 0; i < task.source_count; ++i) {
            apply_source(task.sources[i], values);
        }
        MOTE_UNROLL
        for (int field = 0; field < FIELD_COUNT; ++field) {
            if (in_use(field) && field < task.operands.fields) {
                const Real value = field < DENSITY ? clamp(values[field], -task.fastest, task.fastest) : values[field];
                put(task.operands.beside[field], obstructed(field, value));
            }
        }
    }

    // One stage of viscosity, from the last two.
    FN void diffuse() const {
        const float* weights = task.operands.weights;
        MOTE_UNROLL
        for (int field = 0; field < Dimensions; ++field) {
            const float* last = task.operands.from[field];
            const Real centre = get(last);
            Real bend = 0.0F;
            MOTE_UNROLL
            for (int axis = 0; axis < Dimensions; ++axis) {
                bend = bend + ((get(last, level.stride[axis]) - centre) + (get(last, -level.stride[axis]) - centre));
            }
            const Real carried = weights[1] != 0 ? (centre - get(task.operands.to[field])) * weights[1] : Real(0.0F);
            put(task.operands.to[field], obstructed(field, centre + carried + bend * weights[0]));
        }
    }

    // ---- What the particles read: physics/fluid.glsl says how.

    FN void make_nodes() const {
        Real mean[3] = {0.0F, 0.0F, 0.0F};
        Real slope[3];
        MOTE_UNROLL
        for (int axis = 0; axis < Dimensions; ++axis) {
            const Real lower = get(task.operands.from[axis]);
            slope[axis] = get(task.operands.from[axis], level.stride[axis]) - lower;
            mean[axis] = lower + 0.5F * slope[axis];
        }
        store_quads(task.operands.to[0] + 4 * (row + first), mean[0], mean[1], mean[2],
                    from_bits(pack_pair(slope[0], slope[1], 0x8000)));
    }

    // Adds the values at three places towards the light. Each pass reaches four times as far as the last.
    FN void gather_shade() const {
        const float* depth = task.operands.from[0];
        Real sum = get(depth);
        MOTE_UNROLL
        for (int i = 0; i < 3; ++i) {
            const int* shift = task.operands.shifts[i];
            const int column = first + shift[0];
            if (y + shift[1] >= 0 && y + shift[1] < level.cells[1] && z + shift[2] >= 0 &&
                z + shift[2] < level.cells[2] && column > -static_cast<int>(lanes) && column < level.cells[0]) {
                const Real there = get(depth, shift[0] + std::ptrdiff_t{shift[1]} * level.stride[1] +
                                                  std::ptrdiff_t{shift[2]} * level.stride[2]);
                sum = sum + select(lane_numbers() + static_cast<uint>(column) < Uint(static_cast<uint>(level.cells[0])),
                                   there, Real(0.0F));
            }
        }
        put(task.operands.to[0], sum);
    }

    // Beer's law, with a fifth of the light scattered on through five times the depth.
    FN void make_looks() const {
        const Real depth = max(get(task.operands.from[0]) - 0.5F * get(task.operands.from[DENSITY]), 0.0F);
        const Real far = exponential(depth * (-0.2F * task.operands.weights[0]));
        const Real light = far * (0.2F + 0.8F * (far * far) * (far * far));
        put(task.operands.to[0],
            from_bits(pack_pair(get(task.operands.from[HEAT]) + task.operands.weights[1], light, 0x8000)));
    }

    template <FluidKernel Kernel>
    FN auto run() const {
#define MOTE_RUN(name)                           \
    if constexpr (Kernel == FluidKernel::name) { \
        return this->name();                     \
    } else
        MOTE_CELL_KERNELS(MOTE_RUN) { return; }
#undef MOTE_RUN
    }
};
