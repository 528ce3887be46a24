// The kernels of Stam's stable fluids on a staggered grid, other than the projection, which is in pressure.inc. Lengths
// are in cells and times in steps, so a velocity is also a displacement. Comments write `from`, `to`, `limits` and
// `weights` for those members of `task.operands`.

template <int Dimensions>
struct Cells : PressureCells<Dimensions> {
    using Base = PressureCells<Dimensions>;
    using Base::get, Base::put, Base::neighbour, Base::index, Base::count, Base::is_periodic, Base::at_start,
        Base::at_end;
    using Base::task, Base::level, Base::first, Base::y, Base::z, Base::row;

    FN Cells(const FluidTask& fluid_task, int first_x, int row_y, int row_z)
        : Base(fluid_task, first_x, row_y, row_z) {}

    FN static Real component_of(const Real3& v, int axis) { return axis == 0 ? v.x : axis == 1 ? v.y : v.z; }
    // A 2D fluid has no z velocity.
    FN static bool in_use(int field) { return field < Dimensions || field >= DENSITY; }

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

    // Writes the cell's clearance from the nearest obstacle, and that obstacle's velocity relative to the box.
    FN void mark_obstacles() const {
        const Real3 centre = Real3(task.first_centre) + Real3(task.cell_edges[0]) * index(0) +
                             Real3(task.cell_edges[1]) * index(1) + Real3(task.cell_edges[2]) * index(2);
        Real nearest = MAX_MAGNITUDE;
        Real3 velocity = zero3();
        for (int i = 0; i < task.collider_count; ++i) {
            const auto& collider =
                record_at<ColliderRecord>(task.colliders + collider_padding_words + std::ptrdiff_t{i} * COLLIDER_WORDS);
            const Real gap = clearance_of(collider, centre - Real3(collider.position));
            velocity = select(gap < nearest, Real3(collider.velocity) - Real3(task.box_velocity), velocity);
            nearest = min(nearest, gap);
        }
        const Real per_unit = reciprocal_sqrt(dot(Real3(task.cell_edges[0]), Real3(task.cell_edges[0])));
        put(task.clearance, nearest * per_unit);
        MOTE_UNROLL
        for (int axis = 0; axis < Dimensions; ++axis) {
            const Real speed = dot(velocity, Real3(task.cell_edges[axis])) * (per_unit * per_unit * task.step_seconds);
            put(task.solid_velocity[axis], clamp(speed, -task.max_speed, task.max_speed));
        }
    }

    // Applies the boundary condition of obstacles to a field's value: a solid cell has no density or heat, and its
    // faces move with the obstacle.
    FN Real apply_obstacles(int field, const Real& value) const {
        if (task.clearance == nullptr) {
            return value;
        }
        const Mask solid = get(task.clearance) < 0.0F;
        if (field >= DENSITY) {
            return select(solid, Real(0.0F), value);
        }
        return select(
            solid, get(task.solid_velocity[field]),
            select(neighbour(task.clearance, field, 0) < 0.0F, neighbour(task.solid_velocity[field], field, 0), value));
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

    // ---- Advection by MacCormack's scheme, in the form of Selle et al., clamped to the range of the samples read.

    // Interpolates the velocity to where a field is stored. With obstacles, the result is clamped so that a trace
    // cannot pass through the nearest one.
    FN void find_displacement(int field, Real (&displacement)[3]) const {
        MOTE_UNROLL
        for (int axis = 0; axis < Dimensions; ++axis) {
            const float* velocity = task.operands.from[axis];
            const std::ptrdiff_t up = level.stride[axis];
            if (field == axis) {
                displacement[axis] = get(velocity);
            } else if (field >= DENSITY) {
                displacement[axis] = 0.5F * (get(velocity) + get(velocity, up));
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
    // the corrector may move each value. Heat is stored where density is, so it reuses the same trace.
    FN void advect() const {
        SamplePoint point = trace(0, -1);
        MOTE_UNROLL
        for (int field = 0; field < FIELD_COUNT; ++field) {
            if (in_use(field) && field < task.operands.field_count) {
                if (field != 0 && field != HEAT) {
                    point = trace(field, -1);
                }
                Real minimum, maximum;
                const Real predicted = sample(task.operands.from[field], point, minimum, maximum);
                put(task.operands.to[field], predicted);
                put(task.operands.limits[field],
                    from_bits(pack_pair(max(predicted - minimum, 0.0F), max(maximum - predicted, 0.0F), 0)));
            }
        }
    }

    // The corrector: advects the prediction back in time, and removes half of the round trip's error. It then applies
    // decay, forces, sources and obstacles, and overwrites `limits` with the new fields.
    FN void correct_advection() const {
        Real values[FIELD_COUNT] = {0.0F, 0.0F, 0.0F, 0.0F, 0.0F};
        SamplePoint point = trace(0, 1);
        MOTE_UNROLL
        for (int field = 0; field < FIELD_COUNT; ++field) {
            if (in_use(field) && field < task.operands.field_count) {
                if (field != 0 && field != HEAT) {
                    point = trace(field, 1);
                }
                Real minimum, maximum;
                const Real error =
                    get(task.operands.from[field]) - sample(task.operands.to[field], point, minimum, maximum);
                const Uint limits = bits_of(get(task.operands.limits[field]));
                values[field] = (get(task.operands.to[field]) +
                                 clamp(0.5F * error, -first_of_pair(limits), second_of_pair(limits))) *
                                task.decay_factors[field < DENSITY ? 0 : field - 2];
                if (field < DENSITY && task.forces[0] != nullptr) {
                    values[field] = values[field] + 0.5F * (get(task.forces[field % 3]) +
                                                            neighbour(task.forces[field % 3], field % 3, 0));
                }
            }
        }
        for (int i = 0; i < task.source_count; ++i) {
            apply_source(task.sources[i], values);
        }
        MOTE_UNROLL
        for (int field = 0; field < FIELD_COUNT; ++field) {
            if (in_use(field) && field < task.operands.field_count) {
                const Real value =
                    field < DENSITY ? clamp(values[field], -task.max_speed, task.max_speed) : values[field];
                put(task.operands.limits[field], apply_obstacles(field, value));
            }
        }
    }

    // One Runge-Kutta-Legendre stage of viscosity. `from` holds the previous stage, and `to` holds the one before that,
    // which is overwritten.
    FN void diffuse() const {
        const float* weights = task.operands.weights;
        MOTE_UNROLL
        for (int field = 0; field < Dimensions; ++field) {
            const float* current = task.operands.from[field];
            const Real centre = get(current);
            Real second_difference = 0.0F;
            MOTE_UNROLL
            for (int axis = 0; axis < Dimensions; ++axis) {
                second_difference = second_difference + ((get(current, level.stride[axis]) - centre) +
                                                         (get(current, -level.stride[axis]) - centre));
            }
            const Real momentum_term =
                weights[1] != 0 ? (centre - get(task.operands.to[field])) * weights[1] : Real(0.0F);
            put(task.operands.to[field],
                apply_obstacles(field, centre + momentum_term + second_difference * weights[0]));
        }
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

    // One round of summing the density along rays towards the light: adds to each cell the partial sums at the three
    // offsets in `shifts`. Each round reaches four times as far as the one before.
    FN void accumulate_shadow() const {
        const float* depth = task.operands.from[0];
        Real sum = get(depth);
        MOTE_UNROLL
        for (int i = 0; i < 3; ++i) {
            const int* shift = task.operands.shifts[i];
            const int column = first + shift[0];
            if (y + shift[1] >= 0 && y + shift[1] < level.cells[1] && z + shift[2] >= 0 &&
                z + shift[2] < level.cells[2] && column > -static_cast<int>(lanes) && column < level.cells[0]) {
                const Real tap = get(depth, shift[0] + std::ptrdiff_t{shift[1]} * level.stride[1] +
                                                std::ptrdiff_t{shift[2]} * level.stride[2]);
                sum = sum + select(lane_numbers() + static_cast<uint>(column) < Uint(static_cast<uint>(level.cells[0])),
                                   tap, Real(0.0F));
            }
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
