// The kernels of Stam's stable fluids on a staggered grid, other than those of pressure.inc and transport.inc. Lengths
// are in cells and times in steps, so a velocity is also a displacement. Comments write `from`, `to`, `limits` and
// `weights` for those members of `task.operands`.

template <int Dimensions>
struct Cells : TransportCells<Dimensions> {
    using Base = TransportCells<Dimensions>;
    using Base::get, Base::put, Base::neighbour, Base::index, Base::count, Base::is_periodic, Base::at_start,
        Base::at_end, Base::conductance, Base::laplacian;
    using Base::task, Base::level, Base::first, Base::y, Base::z, Base::row;

    FN Cells(const FluidTask& fluid_task, int first_x, int row_y, int row_z)
        : Base(fluid_task, first_x, row_y, row_z) {}

    FN static Real component_of(const Real3& v, int axis) { return axis == 0 ? v.x : axis == 1 ? v.y : v.z; }

    // ---- Obstacles. A cell is solid if a collider touches any part of it, so no collider is too thin.

    // Returns how far the cell extends from its centre along a unit vector, in world units. The result is slightly
    // short, so that a collider that ends exactly on a face does not make the next cell solid.
    FN Real half_cell_along(const Real3& normal) const {
        Real sum = 0.0F;
        MOTE_UNROLL
        for (int axis = 0; axis < Dimensions; ++axis) {
            sum = sum + abs(dot(normal, Real3(task.cell_edges[axis])));
        }
        return sum * 0.499F;
    }

    // Estimates the distance from the cell to a collider in world units, which is negative if they overlap. `offset`
    // goes from the collider's position to the cell's centre.
    FN Real clearance_of(const ColliderRecord& collider, const Real3& offset) const {
        if (collider.type == COLLIDER_PLANE) {
            return dot(offset, Real3(collider.extent)) - half_cell_along(Real3(collider.extent));
        }
        if (collider.type == COLLIDER_SPHERE || collider.type == COLLIDER_INVERTED_SPHERE) {
            const Real gap = magnitude(offset) - collider.extent.x;
            return (collider.type == COLLIDER_SPHERE ? gap : -gap) - half_cell_along(unit_or(offset, up3()));
        }
        const Quaternion rotation = quaternion_of(collider.rotation);
        const Real3 local = rotate(inverse_of(collider.rotation), offset);
        if (collider.type == COLLIDER_BOX) {
            return max(
                max(abs(local.x) - collider.extent.x - half_cell_along(rotate(rotation, Real3(1.0F, 0.0F, 0.0F))),
                    abs(local.y) - collider.extent.y - half_cell_along(rotate(rotation, up3()))),
                abs(local.z) - collider.extent.z - half_cell_along(rotate(rotation, Real3(0.0F, 0.0F, 1.0F))));
        }
        // The remaining type is terrain, which is sampled with the particles' own code.
        Physics<ALL_FEATURES, int> physics({task.colliders, task.colliders, nullptr, task.assets}, 0);
        Real3 normal = up3();
        const Real height = physics.terrain_clearance(collider, local, normal);
        normal = unit_or(normal, up3());
        return height * normal.y - half_cell_along(rotate(rotation, normal));
    }

    // Writes the cell's clearance from the nearest obstacle, and that obstacle's velocity relative to the box. It
    // also writes to `to[0]` the larger of the old and the new clearance, which is negative if the cell stays solid.
    FN void mark_obstacles() const {
        const Real3 centre = Real3(task.first_centre) + Real3(task.cell_edges[0]) * index(0) +
                             Real3(task.cell_edges[1]) * index(1) + Real3(task.cell_edges[2]) * index(2);
        Real nearest = MAX_MAGNITUDE;
        Real3 velocity = zero3();
        for (int i = 0; i < task.collider_count; ++i) {
            const auto& collider =
                record_at<ColliderRecord>(task.colliders + collider_padding_words + std::ptrdiff_t{i} * COLLIDER_WORDS);
            const Real3 offset = centre - Real3(collider.position);
            const Real gap = clearance_of(collider, offset);
            velocity = select(gap < nearest, Real3(collider.velocity) + cross(Real3(collider.spin), offset), velocity);
            nearest = min(nearest, gap);
        }
        const Real per_unit = reciprocal_sqrt(dot(Real3(task.cell_edges[0]), Real3(task.cell_edges[0])));
        put(task.operands.to[0], max(get(task.clearance), nearest * per_unit));
        put(task.clearance, nearest * per_unit);
        MOTE_UNROLL
        for (int axis = 0; axis < Dimensions; ++axis) {
            const Real speed = dot(velocity, Real3(task.cell_edges[axis])) * (per_unit * per_unit * task.step_seconds);
            put(task.solid_velocity[axis], clamp(speed, -task.max_speed, task.max_speed));
        }
    }

    FN Mask is_solid() const { return task.clearance == nullptr ? no_lanes() : get(task.clearance) < 0.0F; }

    // Applies the limit on speed to a velocity component, and then the boundary condition of obstacles: the faces of a
    // solid cell move with its obstacle.
    FN Real constrain_velocity(int axis, const Real& velocity) const {
        const Real limited = clamp(velocity, -task.max_speed, task.max_speed);
        if (task.clearance == nullptr) {
            return limited;
        }
        return select(
            is_solid(), get(task.solid_velocity[axis]),
            select(neighbour(task.clearance, axis, 0) < 0.0F, neighbour(task.solid_velocity[axis], axis, 0), limited));
    }

    // ---- Forces, which are evaluated at the cells' centres, and sources.

    // Returns the derivative of one velocity component along another axis, by central differences.
    FN Real velocity_derivative(int component, int axis) const {
        const float* velocity = task.operands.from[component];
        const std::ptrdiff_t across = level.stride[component];
        const std::ptrdiff_t along = level.stride[axis];
        return 0.25F * ((get(velocity, along) + get(velocity, along + across)) -
                        (get(velocity, -along) + get(velocity, across - along)));
    }

    // Writes the curl of the velocity to `to[0]`, `to[1]` and `to[2]`, and its magnitude to `to[3]`.
    FN void find_curl() const {
        Real3 curl(0.0F, 0.0F, velocity_derivative(1, 0) - velocity_derivative(0, 1));
        if (Dimensions == 3) {
            put(task.operands.to[0], curl.x = velocity_derivative(2, 1) - velocity_derivative(1, 2));
            put(task.operands.to[1], curl.y = velocity_derivative(0, 2) - velocity_derivative(2, 0));
        }
        put(task.operands.to[2], curl.z);
        put(task.operands.to[3], Dimensions == 3 ? magnitude(curl) : abs(curl.z));
    }

    // Returns the central difference of the curl's magnitude along an axis, or zero next to a non-periodic side.
    FN Real curl_gradient(int axis) const {
        const Real gradient = neighbour(task.operands.to[3], axis, 1) - neighbour(task.operands.to[3], axis, 0);
        return is_periodic(axis) ? gradient : select(at_start(axis) || at_end(axis), Real(0.0F), gradient);
    }

    // Writes the sum of buoyancy and Fedkiw's vorticity confinement. The latter reads the output of find_curl.
    FN void find_forces() const {
        Real3 force = zero3();
        if (task.confinement != 0) {
            const Real3 gradient(curl_gradient(0), curl_gradient(1), Dimensions == 3 ? curl_gradient(2) : Real(0.0F));
            const Real3 curl(Dimensions == 3 ? get(task.operands.to[0]) : Real(0.0F),
                             Dimensions == 3 ? get(task.operands.to[1]) : Real(0.0F), get(task.operands.to[2]));
            // Where the curl is uniform, its gradient is only rounding error and must not be normalized.
            const Real softening = get(task.operands.to[3]) * 0.01F;
            force = cross(gradient, curl) *
                    (reciprocal_sqrt(dot(gradient, gradient) + softening * softening + TINY) * task.confinement);
        }
        MOTE_UNROLL
        for (int axis = 0; axis < Dimensions; ++axis) {
            Real sum = component_of(force, axis);
            if (task.operands.field_count == FIELD_COUNT) {
                sum = sum + get(task.operands.from[DENSITY]) * task.buoyancy[0][axis] +
                      get(task.operands.from[HEAT]) * task.buoyancy[1][axis];
            }
            put(task.forces[axis], sum);
        }
    }

    // Returns a source's falloff at a distance that is measured in radii.
    FN static Real source_weight(const Real& distance_squared) {
        const Real t = max(1.0F - distance_squared, 0.0F);
        return t * t;
    }

    // Blends the cell's fields towards a source's targets.
    FN void apply_source(const SourceRecord& source, Real (&values)[FIELD_COUNT]) const {
        const float inverse_radius = 1 / source.radius;
        Real offsets[3] = {0.0F, 0.0F, 0.0F};
        MOTE_UNROLL
        for (int axis = 0; axis < Dimensions; ++axis) {
            const Real gap = index(axis) - source.position[axis];
            offsets[axis] =
                (is_periodic(axis) ? gap - floor(gap * (1 / count(axis)) + 0.5F) * count(axis) : gap) * inverse_radius;
        }
        const Real3 offset(offsets[0], offsets[1], offsets[2]);
        const Real squared = dot(offset, offset);
        // Skip cells that are out of range. The extra cell of margin covers their faces.
        if (!any_lane(squared < (1 + inverse_radius) * (1 + inverse_radius))) {
            return;
        }
        Real3 noise = zero3();
        if (source.turbulence != 0 || source.flicker != 0) {
            noise = curl_noise(offset, Real3(source.phase), 0U, 1.0F, Dimensions == 2);
        }
        const Real3 tangent = Dimensions == 2 ? Real3(-offset.y, offset.x, 0.0F) : Real3(offset.z, 0.0F, -offset.x);
        MOTE_UNROLL
        for (int axis = 0; axis < Dimensions; ++axis) {
            const Real target = component_of(tangent, axis) * source.swirl +
                                component_of(noise, axis) * source.turbulence + source.velocity[axis];
            // The velocity is stored half a cell below the centre, so find the squared distance to that face.
            const Real at_face = squared - (offsets[axis] - 0.25F * inverse_radius) * inverse_radius;
            values[axis] = lerp(values[axis], target, source_weight(at_face) * source.blend_factors[0]);
        }
        MOTE_UNROLL
        for (int i = 0; i < 2; ++i) {
            const Real target = max(1.0F + noise.x * source.flicker, 0.0F) * source.targets[i];
            values[DENSITY + i] =
                lerp(values[DENSITY + i], target, source_weight(squared) * source.blend_factors[1 + i]);
        }
    }

    FN void apply_sources(Real (&values)[FIELD_COUNT]) const {
        for (int i = 0; i < task.source_count; ++i) {
            apply_source(task.sources[i], values);
        }
    }

    // Scales the density and heat in `to` by `weights[0]`, applies the sources to them, and empties the solid cells.
    FN void initialize_scalars() const {
        const auto& operands = task.operands;
        Real values[FIELD_COUNT] = {0.0F, 0.0F, 0.0F, get(operands.to[DENSITY]) * operands.weights[0],
                                    get(operands.to[HEAT]) * operands.weights[0]};
        apply_sources(values);
        put(operands.to[DENSITY], select(is_solid(), Real(0.0F), values[DENSITY]));
        put(operands.to[HEAT], select(is_solid(), Real(0.0F), values[HEAT]));
    }

    // ---- Advection of the velocity by MacCormack's scheme, in the form of Selle et al., clamped to the range of the
    // samples read. A `field` is one of the velocity's components.

    // Interpolates the velocity to where a field is stored. With obstacles, the result is clamped so that a trace
    // cannot pass through the nearest one.
    FN void find_displacement(int field, Real (&displacement)[3]) const {
        MOTE_UNROLL
        for (int axis = 0; axis < Dimensions; ++axis) {
            const float* velocity = task.operands.from[axis];
            const std::ptrdiff_t up = level.stride[axis];
            if (field == axis) {
                displacement[axis] = get(velocity);
            } else {
                const std::ptrdiff_t back = -level.stride[field];
                displacement[axis] =
                    0.25F * ((get(velocity) + get(velocity, up)) + (get(velocity, back) + get(velocity, back + up)));
            }
            if (task.clearance != nullptr) {
                const Real max_displacement = max(get(task.clearance) * (Dimensions == 2 ? 0.7F : 0.57F), 0.999F);
                displacement[axis] = clamp(displacement[axis], -max_displacement, max_displacement);
            }
        }
    }

    // The position at which a field is interpolated from the four or eight samples around it.
    struct SamplePoint {
        Uint corner;       // The lowest sample's offset from the array's lowest ghost cell.
        Real fraction[3];  // The interpolation weight of the upper samples on each axis.
        Mask back[3];      // Whether the lower samples come before this cell on each axis.
        bool near;         // Whether, in every lane, all the samples are this cell or its neighbours.
    };

    // Follows the flow for one step from where a field is stored: backwards if `direction` is -1, and forwards if it is
    // 1. The result wraps on periodic axes, and is clamped to the box on the others.
    FN SamplePoint trace(int field, float direction) const {
        Real displacement[3];
        find_displacement(field, displacement);
        SamplePoint point;
        point.corner = 0U;
        Mask near = all_lanes();
        MOTE_UNROLL
        for (int axis = 0; axis < Dimensions; ++axis) {
            Real at = index(axis) + displacement[axis] * direction;
            if (is_periodic(axis)) {
                at = at - floor(at * (1 / count(axis))) * count(axis);
            }
            const float lowest = field == axis || is_periodic(axis) ? 0.0F : -0.5F;
            at = select(at > lowest, min(at, lowest + count(axis)), Real(lowest));
            const Real whole = min(floor(at), count(axis) - 1);
            point.fraction[axis] = at - whole;
            point.back[axis] = whole < index(axis);
            near = near && abs(whole - index(axis) + 0.5F) < 1.0F;
            point.corner = point.corner + (axis == 0 ? to_uint(whole + 1.0F)
                                                     : to_uint(whole + 1.0F) * static_cast<uint>(level.stride[axis]));
        }
        point.near = lanes > 1 && !any_lane(Base::inside() && !near);
        return point;
    }

    // Reads one sample of a `near` point by selecting among whole-vector loads, which is twice as fast as a gather.
    FN Real select_corner(const float* field, const SamplePoint& point, int corner) const {
        Real planes[2];
        MOTE_UNROLL
        for (int k = 0; k < Dimensions - 1; ++k) {
            const float* upper =
                field + (corner % 2 + corner / 2 % 2 * level.stride[1] + (corner / 4 - k) * level.stride[2]);
            const float* lower = upper - level.stride[1];
            planes[k] = select(point.back[1], select(point.back[0], get(lower, -1), get(lower)),
                               select(point.back[0], get(upper, -1), get(upper)));
        }
        return Dimensions == 2 ? planes[0] : select(point.back[Dimensions - 1], planes[Dimensions - 2], planes[0]);
    }

    // Interpolates a field bilinearly or trilinearly, and also outputs the range of the samples that were read.
    FN Real sample(const float* field, const SamplePoint& point, Real& minimum, Real& maximum) const {
        Real corners[8];
        if (point.near) {
            MOTE_UNROLL
            for (int i = 0; i < 4 * Dimensions - 4; ++i) {
                corners[i] = select_corner(field, point, i);
            }
        } else {
            const auto* words = reinterpret_cast<const uint*>(field - 1 - level.stride[1] - level.stride[2]);
            MOTE_UNROLL
            for (int i = 0; i < 4 * Dimensions - 4; i += 2) {
                const WordRun pair =
                    gather_run(words + (i / 2 % 2 * level.stride[1] + i / 4 * level.stride[2]), point.corner);
                corners[i] = from_bits(pair.first);
                corners[i + 1] = from_bits(pair.second);
            }
        }
        Real rows[4];
        minimum = maximum = corners[0];
        MOTE_UNROLL
        for (int i = 0; i < 4 * Dimensions - 4; i += 2) {
            rows[i / 2] = lerp(corners[i], corners[i + 1], point.fraction[0]);
            minimum = min(minimum, min(corners[i], corners[i + 1]));
            maximum = max(maximum, max(corners[i], corners[i + 1]));
        }
        const Real value = lerp(rows[0], rows[1], point.fraction[1]);
        return Dimensions == 2 ? value : lerp(value, lerp(rows[2], rows[3], point.fraction[1]), point.fraction[2]);
    }

    // The predictor: a semi-Lagrangian step of each field into `to`. It also packs into `limits` how far down and up
    // the corrector may move each value.
    FN void advect() const {
        MOTE_UNROLL
        for (int field = 0; field < Dimensions; ++field) {
            Real minimum, maximum;
            const Real predicted = sample(task.operands.from[field], trace(field, -1), minimum, maximum);
            put(task.operands.to[field], predicted);
            put(task.operands.limits[field],
                from_bits(pack_pair(max(predicted - minimum, 0.0F), max(maximum - predicted, 0.0F), 0)));
        }
    }

    // The corrector: advects the prediction back in time, and removes half of the round trip's error. It then applies
    // decay, forces, sources and obstacles, and overwrites `limits` with the new fields. Density and heat have already
    // been carried into `limits`.
    FN void correct_advection() const {
        Real values[FIELD_COUNT] = {0.0F, 0.0F, 0.0F, 0.0F, 0.0F};
        MOTE_UNROLL
        for (int field = 0; field < Dimensions; ++field) {
            Real minimum, maximum;
            const Real error =
                get(task.operands.from[field]) - sample(task.operands.to[field], trace(field, 1), minimum, maximum);
            const Uint limits = bits_of(get(task.operands.limits[field]));
            values[field] =
                (get(task.operands.to[field]) + clamp(0.5F * error, -first_of_pair(limits), second_of_pair(limits))) *
                task.decay_factors[0];
            if (task.forces[0] != nullptr) {
                values[field] =
                    values[field] + 0.5F * (get(task.forces[field]) + neighbour(task.forces[field], field, 0));
            }
        }
        const bool has_scalars = task.operands.field_count == FIELD_COUNT;
        if (has_scalars) {
            values[DENSITY] = get(task.operands.limits[DENSITY]) * task.decay_factors[1];
            values[HEAT] = get(task.operands.limits[HEAT]) * task.decay_factors[2];
        }
        const Real carried[2] = {values[DENSITY], values[HEAT]};
        apply_sources(values);
        MOTE_UNROLL
        for (int field = 0; field < Dimensions; ++field) {
            put(task.operands.limits[field], constrain_velocity(field, values[field]));
        }
        if (has_scalars) {
            // Sources do not act within obstacles. Density can fall below zero only by rounding.
            const Real limit = max_scalar;
            put(task.operands.limits[DENSITY], clamp(select(is_solid(), carried[0], values[DENSITY]), 0.0F, limit));
            put(task.operands.limits[HEAT], clamp(select(is_solid(), carried[1], values[HEAT]), -limit, limit));
        }
    }

    // ---- Viscosity, which fluid/viscosity.cpp describes.

    // One stage. `from` holds the previous stage, and `to` holds the one before that, which is overwritten. The
    // `weights` multiply the viscous force, the previous stage's change, which the first stage lacks, and the way back
    // to the starting velocity. Only an implicit stage uses the last. It has the viscous pressure in `from[3]`, and
    // keeps the starting velocity in `limits`.
    FN void diffuse() const {
        const float* weights = task.operands.weights;
        const float* viscous_pressure = task.operands.from[3];
        const bool is_first = weights[1] == 0;
        MOTE_UNROLL
        for (int field = 0; field < Dimensions; ++field) {
            const float* current = task.operands.from[field];
            const Real centre = get(current);
            Real force = 0.0F;
            MOTE_UNROLL
            for (int axis = 0; axis < Dimensions; ++axis) {
                force = force +
                        ((get(current, level.stride[axis]) - centre) + (get(current, -level.stride[axis]) - centre));
            }
            Real change = is_first ? Real(0.0F) : (centre - get(task.operands.to[field])) * weights[1];
            if (viscous_pressure != nullptr) {
                if (is_first) {
                    put(task.operands.limits[field], centre);
                }
                change = change + (get(task.operands.limits[field]) - centre) * weights[2];
                force =
                    force - conductance(2 * field) * (get(viscous_pressure) - neighbour(viscous_pressure, field, 0));
            }
            put(task.operands.to[field], constrain_velocity(field, centre + change + force * weights[0]));
        }
    }

    // Adds a projection's pressure in `from[0]` times `weights[0]`, and the viscous stress of the divergence that it
    // removed, to the viscous pressure in `to[0]`. That is stored divided by the amount of viscosity.
    FN void add_viscous_pressure() const {
        const float* pressure = task.operands.from[0];
        const Real sum = get(task.operands.to[0]) + (get(pressure) * task.operands.weights[0] - laplacian(pressure));
        put(task.operands.to[0], select(is_solid(), Real(0.0F), sum));
    }

    // ---- Outputs for the particles, which physics/fluid.glsl reads.

    // Writes the cell's node of four words: the velocity at its centre, and the packed differences between opposite
    // faces along x and y. The difference along z follows from those, since the divergence is zero.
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

    // Reads `from[0]` at an offset from the cell. Smoke that has left by an open side still casts shadows, so beyond
    // such a side this continues the values at it, fading by `weights[0]` for each cell. Beyond other sides it is zero.
    FN Real shadow_tap(const int (&shift)[3]) const {
        const float* line = task.operands.from[0];
        int rows_beyond = 0;
        MOTE_UNROLL
        for (int axis = 1; axis < Dimensions; ++axis) {
            const int at = (axis == 1 ? y : z) + shift[axis];
            const int nearest = at < 0 ? 0 : at < level.cells[axis] ? at : level.cells[axis] - 1;
            if (at != nearest && (at < 0 ? task.sides[2 * axis] : task.sides[2 * axis + 1]) != SIDE_OPEN) {
                return 0.0F;
            }
            rows_beyond += at < 0 ? -at : at - nearest;
            line += std::ptrdiff_t{nearest} * level.stride[axis];
        }
        const int column = first + shift[0];
        const bool upwards = shift[0] > 0;
        const Real at = index(0) + static_cast<float>(shift[0]);
        const Real columns_beyond = max(upwards ? at - (count(0) - 1) : -at, 0.0F);
        const bool is_open = (upwards ? task.sides[1] : task.sides[0]) == SIDE_OPEN;
        Real tap = is_open ? line[upwards ? level.cells[0] - 1 : 0] : 0.0F;
        if (column > -static_cast<int>(lanes) && column < level.cells[0]) {
            tap = select(columns_beyond > 0.0F, tap, load_reals(line + column));
        }
        const Real beyond = columns_beyond + static_cast<float>(rows_beyond);
        const Mask fades = beyond > 0.0F && tap > 0.0F;
        return any_lane(fades) ? select(fades, tap * exponential(beyond * -task.operands.weights[0]), tap) : tap;
    }

    // One round of summing the density along rays towards the light: adds to each cell the partial sums at the three
    // offsets in `shifts`. Each round reaches four times as far as the one before.
    FN void accumulate_shadow() const {
        Real sum = get(task.operands.from[0]);
        MOTE_UNROLL
        for (int i = 0; i < 3; ++i) {
            sum = sum + shadow_tap(task.operands.shifts[i]);
        }
        put(task.operands.to[0], sum);
    }

    // Packs the cell's temperature and the share of the light that reaches it. The light follows Beer's law, except
    // that a fifth of it is scattered onwards and penetrates five times as deep. `from[0]` is the summed density,
    // `weights[0]` the absorption, and `weights[1]` the ambient temperature.
    FN void make_looks() const {
        const Real depth = max(get(task.operands.from[0]) - 0.5F * get(task.operands.from[DENSITY]), 0.0F);
        const Real scattered = exponential(depth * (-0.2F * task.operands.weights[0]));
        const Real light = scattered * (0.2F + 0.8F * (scattered * scattered) * (scattered * scattered));
        put(task.operands.to[0],
            from_bits(pack_pair(get(task.operands.from[HEAT]) + task.operands.weights[1], light, 0x8000)));
    }

    // Calls the member function that has the kernel's name.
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
