// Samples the fluid for particles, and keeps them inside its box.
//
// The centre of each cell has a node of four words. Three hold the mean of the velocities on the cell's faces, and the
// fourth holds their differences along x and y. A second array holds each cell's temperature and light in one word.

// The nodes that surround a position, for interpolation.
struct FluidLookup {
    Uint corner;     // The index of the lowest node.
    Real3 fraction;  // The offset from that node, in cells.
};

// Rotates a vector from the world's axes to the box's, and divides it by a cell's width.
FN Real3 to_fluid_axes(FluidRecord fluid, Real3 v) {
    return Real3(dot(v, Real3(fluid.along_x)), dot(v, Real3(fluid.along_y)), dot(v, Real3(fluid.along_z)));
}

// Returns a position in cells from the box's lowest corner.
FN Real3 fluid_coordinates(FluidRecord fluid, Real3 position) {
    return to_fluid_axes(fluid, position - Real3(fluid.corner));
}

// Rotates a vector from the box's axes to the world's, and divides it by a cell's width.
FN Real3 from_fluid_axes(FluidRecord fluid, Real3 v) {
    return Real3(fluid.along_x) * v.x + Real3(fluid.along_y) * v.y + Real3(fluid.along_z) * v.z;
}

FN Real wrap_coordinate(Real x, float cells) { return x - floor(x * (1.0f / cells)) * cells; }

// Converts a coordinate in cells to one in nodes, where node 0 is the ghost cell. A point outside the box is wrapped,
// or clamped to the nearest side.
FN Real node_coordinate(Real x, float cells, bool wraps) {
    Real inside = wraps ? wrap_coordinate(x, cells) : x;
    return select(inside > 0.0f, min(inside, cells), Real(0.0f)) + 0.5f;
}

FN FluidLookup fluid_lookup(FluidRecord fluid, Real3 position) {
    Real3 at = fluid_coordinates(fluid, position);
    at = Real3(node_coordinate(at.x, fluid.cells.x, (fluid.wraps & 1u) != 0u),
               node_coordinate(at.y, fluid.cells.y, (fluid.wraps & 2u) != 0u),
               node_coordinate(at.z, fluid.cells.z, (fluid.wraps & 4u) != 0u));
    Real3 whole = Real3(floor(at.x), floor(at.y), floor(at.z));
    FluidLookup lookup;
    lookup.corner = to_uint(whole.x) + to_uint(whole.y) * fluid.row + to_uint(whole.z) * fluid.layer;
    lookup.fraction = at - whole;
    return lookup;
}

// Returns a node's velocity, extrapolated over half of the offset from the node. Interpolating these values gives
// Schroeder et al.'s spline, which is quadratic along each component's own axis. It has no divergence anywhere, so
// tracers neither clump nor thin out.
FN Real3 node_flow(Uint at, uint shift, Real3 half_offset) {
    WordRun node = fluid_node(at, shift);
    Real along_x = first_of_pair(node.fourth);
    Real along_y = second_of_pair(node.fourth);
    return Real3(from_bits(node.first), from_bits(node.second), from_bits(node.third)) +
           Real3(along_x, along_y, -(along_x + along_y)) * half_offset;
}

// Interpolates node_flow() bilinearly within one layer of nodes.
FN Real3 layer_flow(FluidRecord fluid, FluidLookup lookup, uint shift, Real half_z) {
    Real x = 0.5f * lookup.fraction.x;
    Real y = 0.5f * lookup.fraction.y;
    Real3 lower = lerp(node_flow(lookup.corner, shift, Real3(x, y, half_z)),
                       node_flow(lookup.corner, shift + 1u, Real3(x - 0.5f, y, half_z)), lookup.fraction.x);
    Real3 upper =
        lerp(node_flow(lookup.corner, shift + fluid.row, Real3(x, y - 0.5f, half_z)),
             node_flow(lookup.corner, shift + fluid.row + 1u, Real3(x - 0.5f, y - 0.5f, half_z)), lookup.fraction.x);
    return lerp(lower, upper, lookup.fraction.y);
}

// Returns the fluid's velocity at a position, in units/s, times `strength`.
FN Real3 fluid_flow(Real3 position, float strength) {
    RECORD(FluidRecord, fluid, FORCE_SET_BLOCK, force_set.fluid_at);
    FluidLookup lookup = fluid_lookup(fluid, position);
    Real z = 0.5f * lookup.fraction.z;
    Real3 flow = zero3();
    // A GPU has too few registers for all eight nodes at once.
    NOT_UNROLLED
    for (uint k = 0u; k < (fluid.layer == 0u ? 1u : 2u); ++k) {
        Real3 layer = layer_flow(fluid, lookup, k * fluid.layer, z - 0.5f * float(k));
        flow = k == 0u ? layer : lerp(flow, layer, lookup.fraction.z);
    }
    if (fluid.layer == 0u) {
        flow.z = Real(0.0f);
    }
    return from_fluid_axes(fluid, flow) * (fluid.speed_scale * strength);
}

// Returns the shift along one axis, in cells, that keeps `to` between the walls or wraps it to the other side. Bit 0 of
// `wraps`, and bits 0 and 1 of `walls`, describe this axis.
FN Real confinement_shift(Real from, Real to, float cells, uint wraps, uint walls) {
    if ((wraps & 1u) != 0u) {
        return -cells * floor(to * (1.0f / cells));
    }
    // A wall stops only particles that started inside it. They stop just short, so that rounding cannot let them out.
    Real kept = (walls & 1u) != 0u ? select(from > -0.01f, max(to, 1e-3f), to) : to;
    return ((walls & 2u) != 0u ? select(from < cells + 0.01f, min(kept, cells - 1e-3f), kept) : kept) - to;
}

// Returns where a move from `start` to `end` finishes, given the fluid's walls and periodic sides.
FN Real3 confine_to_fluid(Real3 start, Real3 end) {
    RECORD(FluidRecord, fluid, FORCE_SET_BLOCK, force_set.fluid_at);
    if (fluid.wraps == 0u && fluid.walls == 0u) {
        return end;
    }
    Real3 from = fluid_coordinates(fluid, start);
    Real3 to = fluid_coordinates(fluid, end);
    Real3 shift = Real3(confinement_shift(from.x, to.x, fluid.cells.x, fluid.wraps, fluid.walls),
                        confinement_shift(from.y, to.y, fluid.cells.y, fluid.wraps >> 1u, fluid.walls >> 2u),
                        confinement_shift(from.z, to.z, fluid.cells.z, fluid.wraps >> 2u, fluid.walls >> 4u));
    return end + from_fluid_axes(fluid, shift) * fluid.cell_area;
}

// Returns `velocity` without its component into any wall that stops the move from `start` to `end`.
FN Real3 stop_at_fluid_walls(Real3 start, Real3 end, Real3 velocity) {
    RECORD(FluidRecord, fluid, FORCE_SET_BLOCK, force_set.fluid_at);
    Real3 from = fluid_coordinates(fluid, start);
    Real3 to = fluid_coordinates(fluid, end);
    Real3 shift = Real3(confinement_shift(from.x, to.x, fluid.cells.x, 0u, fluid.walls),
                        confinement_shift(from.y, to.y, fluid.cells.y, 0u, fluid.walls >> 2u),
                        confinement_shift(from.z, to.z, fluid.cells.z, 0u, fluid.walls >> 4u));
    Real3 along = to_fluid_axes(fluid, velocity);
    Real3 lost = Real3(select(along.x * shift.x < 0.0f, along.x, Real(0.0f)),
                       select(along.y * shift.y < 0.0f, along.y, Real(0.0f)),
                       select(along.z * shift.z < 0.0f, along.z, Real(0.0f)));
    return velocity - from_fluid_axes(fluid, lost) * fluid.cell_area;
}

// Interpolates between two neighbouring nodes of a row. The result has the temperature in x and the light in y.
FN Real3 row_heat_and_light(FluidLookup lookup, uint shift) {
    WordRun pair = fluid_heat_and_light(lookup.corner, shift);
    return lerp(Real3(first_of_pair(pair.first), second_of_pair(pair.first), 0.0f),
                Real3(first_of_pair(pair.second), second_of_pair(pair.second), 0.0f), lookup.fraction.x);
}

// Returns whether a coordinate in cells lies beyond an open side. Bits 0 and 1 of `open_sides` describe this axis.
FN Mask beyond_open_side(Real x, float cells, uint open_sides) {
    return x < ((open_sides & 1u) != 0u ? 0.0f : -MAX_MAGNITUDE) ||
           x > ((open_sides & 2u) != 0u ? cells : MAX_MAGNITUDE);
}

// Returns the tint that the fluid's temperature and shadow give p, whose tint so far is `previous`.
FN Real3 fluid_tint(Particle p, Real3 previous) {
    RECORD(FluidRecord, fluid, FORCE_SET_BLOCK, force_set.fluid_at);
    FluidLookup lookup = fluid_lookup(fluid, p.position);
    Real3 heat_and_light =
        lerp(row_heat_and_light(lookup, 0u), row_heat_and_light(lookup, fluid.row), lookup.fraction.y);
    if (fluid.layer != 0u) {
        heat_and_light = lerp(heat_and_light,
                              lerp(row_heat_and_light(lookup, fluid.layer),
                                   row_heat_and_light(lookup, fluid.layer + fluid.row), lookup.fraction.y),
                              lookup.fraction.z);
    }
    // The grid knows nothing of the smoke that has left it, so a particle beyond an open side keeps the tint that it
    // left with, which fades as that smoke would cool or thin. A new or loaded particle has no such tint.
    Real3 at = fluid_coordinates(fluid, p.position);
    Mask has_left = (beyond_open_side(at.x, fluid.cells.x, fluid.open_sides) ||
                     beyond_open_side(at.y, fluid.cells.y, fluid.open_sides >> 2u) ||
                     beyond_open_side(at.z, fluid.cells.z, fluid.open_sides >> 4u)) &&
                    end_tick() - p.birth > Uint(force_set.ticks) && dot(previous - one3(), previous - one3()) > 0.0f;
    Real3 tint = gradient_at(emitter.look.heat, select(has_left, Real(fluid.ambient), heat_and_light.x)) *
                 lerp(Real3(emitter.look.shadow), one3(), heat_and_light.y);
    if (any_lane(has_left)) {
        float rate = emitter.look.heat.key_count > 1 ? fluid.cooling : fluid.dissipation;
        tint = select(has_left, lerp(tint, previous, exponential(seconds_of(Uint(force_set.ticks)) * -rate)), tint);
    }
    return tint;
}
