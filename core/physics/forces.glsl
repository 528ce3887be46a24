// The forces. Each gives an acceleration, and one that eases particles towards a flow adds drag as well. In every
// function, `offset` is the particle's position relative to the force.

// The total of the forces on a particle.
struct ForceSum {
    Real3 acceleration;   // In units/s^2.
    Real drag;            // In 1/s.
    Real quadratic_drag;  // In 1/units.
    Real3 flow;           // The velocity of the fluid that advects a tracer, in units/s.
};

// A well is Plummer's softened point mass.
FN Real3 well_force(WellTerms well, Real3 offset) {
    Real inverse = reciprocal_sqrt(dot(offset, offset) + well.softening_squared);
    return offset * ((inverse * inverse) * (inverse * -well.strength));
}

// An attractor has a constant magnitude outside its radius, and is proportional to distance within it.
FN Real3 attractor_force(AttractorTerms attractor, Real3 offset) {
    return offset * (-attractor.strength / max(magnitude(offset), attractor.radius));
}

// A vortex has Scully's profile, a smooth Rankine vortex. It is strongest at the radius, and falls as 1 / distance
// beyond it.
FN Real3 vortex_force(VortexTerms vortex, Real3 offset) {
    Real3 axis = Real3(vortex.axis);
    Real3 outward = offset - axis * dot(offset, axis);
    Real profile = (2.0f * vortex.radius) / (dot(outward, outward) + vortex.radius * vortex.radius);
    return (cross(axis, outward) * vortex.strength - outward * vortex.pull) * profile;
}

FN Real3 curl_force(CurlTerms curl, Real3 offset) {
    return curl_noise(offset * curl.frequency, Real3(curl.offset), curl.cell, curl.strength, has(IS_PLANAR));
}

// The two samples on either side of a coordinate, along one axis of a grid.
struct GridAxis {
    Uint low;
    Uint high;
    Real fraction;  // The weight of `high`.
};

// Finds the samples around a coordinate, which is wrapped if the grid tiles and clamped otherwise.
FN GridAxis grid_axis(Real coordinate, uint samples, bool tile) {
    float last = float(samples - 1u);
    Real x = coordinate;
    if (tile) {
        x = x - floor(x * (1.0f / float(samples))) * float(samples);
    }
    x = select(x > 0.0f, min(x, tile ? float(samples) : last), Real(0.0f));
    Real whole = min(floor(x), last);
    GridAxis axis;
    axis.low = to_uint(whole);
    axis.high = select(whole < last, axis.low + 1u, tile ? Uint(0u) : axis.low);
    axis.fraction = x - whole;
    return axis;
}

FN Real3 field_row(GridRecord grid, GridAxis x, Uint y, Uint z) {
    Uint row = (z * grid.rows + y) * grid.columns;
    return lerp(gather_vector(ASSET_SPACE, (row + x.low) * 3u + grid.samples_at),
                gather_vector(ASSET_SPACE, (row + x.high) * 3u + grid.samples_at), x.fraction);
}

FN Mask within_cells(Real coordinate, uint samples) {
    return coordinate >= -0.5f && coordinate <= float(samples) - 0.5f;
}

// Interpolates a vector field trilinearly between samples at the centres of cells. Outside the box of a field that does
// not tile, it sets `weight` to 0.
FN Real3 field_force(FieldTerms field, Real3 offset, INOUT(Real) weight) {
    Real3 at = rotate(inverse_of(field.rotation), offset) * Real3(field.scale) + Real3(field.origin);
    bool tile = field.tile != 0u;
    if (!tile) {
        weight = select(within_cells(at.x, field.grid.columns) && within_cells(at.y, field.grid.rows) &&
                            within_cells(at.z, field.grid.layers),
                        weight, Real(0.0f));
    }
    GridAxis x = grid_axis(at.x, field.grid.columns, tile);
    GridAxis y = grid_axis(at.y, field.grid.rows, tile);
    GridAxis z = grid_axis(at.z, field.grid.layers, tile);
    Real3 value = lerp(field_row(field.grid, x, y.low, z.low), field_row(field.grid, x, y.high, z.low), y.fraction);
    if (field.grid.layers > 1u) {
        Real3 back =
            lerp(field_row(field.grid, x, y.low, z.high), field_row(field.grid, x, y.high, z.high), y.fraction);
        value = lerp(value, back, z.fraction);
    }
    return rotate(quaternion_of(field.rotation), value * field.strength);
}

// Converts an expression's inputs to the force's own axes, relative to the force's position.
FN Variables custom_variables(CustomTerms custom, Real3 offset, Variables world) {
    Variables variables = world;
    variables.position = offset;
    if (has(HAS_ORIGIN)) {
        variables.birth_position = read_stream(STREAM_ORIGIN).xyz + (offset - world.position);
    }
    if (custom.rotation.w != 1.0f) {
        variables.position = rotate(inverse_of(custom.rotation), variables.position);
        variables.velocity = rotate(inverse_of(custom.rotation), variables.velocity);
        variables.birth_position = rotate(inverse_of(custom.rotation), variables.birth_position);
    }
    return variables;
}

FN Real3 custom_force(CustomTerms custom, Real3 offset, Variables world) {
    Real3 value = evaluate(FORCE_SET_BLOCK, custom.program, custom_variables(custom, offset, world)) * custom.strength;
    return custom.rotation.w != 1.0f ? rotate(quaternion_of(custom.rotation), value) : value;
}

// Sums the forces on p, at `elapsed` seconds after the tick `since`. The caller has drifted p to that moment.
FN ForceSum accumulate_forces(Particle p, Uint since, Real elapsed) {
    ForceSum forces;
    forces.acceleration = Real3(force_set.acceleration);
    forces.drag = Real(force_set.drag);
    forces.quadratic_drag = Real(0.0f);
    forces.flow = zero3();
    // Wells without falloff have a loop of their own, which keeps the sum in registers.
    for (int i = 0; i < well_count(); ++i) {
        RECORD(ForceRecord, force, FORCE_SET_BLOCK, FORCES_AT + i * FORCE_WORDS);
        RECORD(WellTerms, well, FORCE_SET_BLOCK, FORCES_AT + i * FORCE_WORDS + FORCE_TERMS_AT);
        forces.acceleration = forces.acceleration + well_force(well, p.position - Real3(force.position));
    }
    for (int i = well_count(); i < force_count(); ++i) {
        RECORD(ForceRecord, force, FORCE_SET_BLOCK, FORCES_AT + i * FORCE_WORDS);
        int at = FORCES_AT + i * FORCE_WORDS + FORCE_TERMS_AT;
        int type = force_type(i);
        Real3 offset = p.position - Real3(force.position);
        Real3 value = zero3();
        Real weight = Real(1.0f);
        bool advects = false;
        if (has(HAS_FLUID_FORCE) && type == FORCE_FLUID) {
            RECORD(FluidTerms, fluid, FORCE_SET_BLOCK, at);
            SAVE_TO_SHARED(HAS_FLUID_FORCE, forces);
            value = fluid_flow(p.position, fluid.strength);
            RESTORE_FROM_SHARED(HAS_FLUID_FORCE, forces);
            advects = fluid.advects != 0u;
        } else if (type == FORCE_WELL && has(HAS_RICH_FORCES)) {
            RECORD(WellTerms, well, FORCE_SET_BLOCK, at);
            value = well_force(well, offset);
        } else if (type == FORCE_CURL || !has(HAS_RICH_FORCES)) {
            RECORD(CurlTerms, curl, FORCE_SET_BLOCK, at);
            value = curl_force(curl, offset);
        } else if (type == FORCE_UNIFORM) {
            RECORD(UniformTerms, constant, FORCE_SET_BLOCK, at);
            value = Real3(constant.acceleration);
        } else if (type == FORCE_ATTRACTOR) {
            RECORD(AttractorTerms, attractor, FORCE_SET_BLOCK, at);
            value = attractor_force(attractor, offset);
        } else if (type == FORCE_VORTEX) {
            RECORD(VortexTerms, vortex, FORCE_SET_BLOCK, at);
            value = vortex_force(vortex, offset);
        } else if (type == FORCE_FIELD) {
            RECORD(FieldTerms, field, FORCE_SET_BLOCK, at);
            value = field_force(field, offset, weight);
        } else if (type == FORCE_CUSTOM && has(HAS_EXPRESSIONS)) {
            RECORD(CustomTerms, custom, FORCE_SET_BLOCK, at);
            value = custom_force(custom, offset, variables_of(p, since, elapsed));
        }
        if (has(HAS_RICH_FORCES)) {
            if (force.falloff_scale != 0.0f) {
                weight = weight * smooth_ramp((force.falloff_end - magnitude(offset)) * force.falloff_scale);
            }
            value = value * weight;
            if (has(HAS_VARYING_DRAG)) {
                forces.drag = forces.drag + weight * force.drag;
                forces.quadratic_drag = forces.quadratic_drag + weight * force.quadratic_drag;
            }
        }
        if (advects) {
            forces.flow = forces.flow + value;
        } else {
            forces.acceleration = forces.acceleration + value;
        }
    }
    return forces;
}
