// Finds where a straight chord first meets the surface of a collider.

CONSTANT float MISS_FRACTION = 2.0f;  // The fraction of a sweep that hits nothing.

// A straight path, relative to a collider's position.
struct Chord {
    Real3 from;
    Real3 to;
    // The time from each end to the moment that the collider's record describes. It gives the collider's size there.
    Real from_lead;
    Real to_lead;
};

// The result of sweeping a chord against a surface.
struct SweepHit {
    Real fraction;  // The position of the hit along the chord, from 0 to 1, or MISS_FRACTION.
    Real3 normal;   // The surface's unit normal, on the side where particles belong.
    Real height;    // The height of the chord's start over the tangent plane. It is negative inside a solid.
};

FN SweepHit no_hit() {
    SweepHit hit;
    hit.fraction = Real(MISS_FRACTION);
    hit.normal = up3();
    hit.height = Real(0.0f);
    return hit;
}

// In every sweep function, `from` and `to` are the ends of the chord relative to the collider's position.
FN SweepHit sweep_plane(Real3 normal, Real3 from, Real3 to) {
    SweepHit hit = no_hit();
    hit.normal = normal;
    hit.height = dot(from, normal);
    Real end = dot(to, normal);
    // The fraction only orders the hits, so it is not computed when the plane is the only collider.
    Real fraction = collider_count() == 1 ? Real(1.0f) : hit.height / max(hit.height - end, TINY);
    hit.fraction = select(end < 0.0f, fraction, Real(MISS_FRACTION));
    hit.fraction = select(hit.height < 0.0f, Real(0.0f), hit.fraction);
    return hit;
}

// `side` is 1 for a sphere that keeps particles out, and -1 for one that keeps them in. A chord that ends less than
// `tolerance` outside the latter does not hit it.
FN SweepHit sweep_sphere(float radius, float side, Real3 from, Real3 to, Real tolerance) {
    Real3 chord = to - from;
    Real a = max(dot(chord, chord), TINY);
    Real b = dot(from, chord);
    // The root is measured from the point of closest approach, which keeps its precision on a long chord.
    Real3 closest = from - chord * (b / a);
    Real clearance = radius * radius - dot(closest, closest);
    Real fraction = -b / a - side * sqrt(max(clearance, 0.0f) / a);
    Mask crosses = side > 0.0f ? b < 0.0f && clearance > 0.0f && fraction <= 1.0f : magnitude(to) > radius + tolerance;
    Mask inside = (magnitude(from) - radius) * side < 0.0f;
    fraction = select(inside, Real(0.0f), saturate(fraction));
    SweepHit hit = no_hit();
    hit.fraction = select(inside || crosses, fraction, Real(MISS_FRACTION));
    hit.normal = unit_or(from + chord * fraction, up3()) * side;
    hit.height = dot(from, hit.normal) - side * radius;
    return hit;
}

// As sweep_sphere(), for a sphere whose radius starts at `radius` and changes evenly by `change` along the chord.
FN SweepHit sweep_resizing_sphere(Real radius, Real change, float side, Real3 from, Real3 to, Real tolerance) {
    // Solve a f^2 + 2 b f + c = 0. The discriminant comes from Lagrange's identity, which keeps its precision.
    Real3 chord = to - from;
    Real reach = magnitude(from);
    Real a = dot(chord, chord) - change * change;
    Real b = dot(from, chord) - radius * change;
    Real c = (reach - radius) * (reach + radius);
    Real3 closing = chord * radius - from * change;
    Real3 passing = cross(from, chord);
    Real discriminant = dot(closing, closing) - dot(passing, passing);
    Real root = sqrt(max(discriminant, 0.0f));
    Real fraction = side * c / max(root - side * b, TINY);
    Mask crosses = discriminant > 0.0f && fraction <= 1.0f;
    if (side < 0.0f) {
        fraction = select(b > 0.0f, fraction, (root - b) / max(a, TINY));
        crosses = magnitude(to) > radius + change + tolerance;
    }
    Mask inside = (reach - radius) * side < 0.0f;
    fraction = select(inside, Real(0.0f), saturate(fraction));
    SweepHit hit = no_hit();
    hit.fraction = select(inside || crosses, fraction, Real(MISS_FRACTION));
    hit.normal = unit_or(from + chord * fraction, up3()) * side;
    hit.height = dot(from, hit.normal) - side * radius;
    return hit;
}

// Returns the fraction at which a chord enters one slab of a box, or minus its depth if it starts inside the slab. It
// also lowers `exit_fraction` to the fraction at which the chord leaves the slab.
FN Real slab_entry(Real from, Real chord, float extent, INOUT(Real) exit_fraction) {
    Real speed = max(abs(chord), TINY);
    Real gap = abs(from) - extent;
    exit_fraction = min(exit_fraction, min(extent - from * sign_of(chord), MISS_FRACTION * speed) / speed);
    return select(gap > 0.0f, select(from * chord < 0.0f, min(gap, MISS_FRACTION * speed) / speed, Real(MISS_FRACTION)),
                  gap);
}

// As slab_entry(), for a slab whose extent changes evenly along the chord.
FN Real resizing_slab_entry(Real from, Real to, Real from_extent, Real to_extent, INOUT(Real) exit_fraction) {
    // These are the heights of the chord's ends over the face that is nearer its start, and over the opposite face.
    Real gap = abs(from) - from_extent;
    Real end_gap = to * sign_of(from) - to_extent;
    Real far_gap = -abs(from) - from_extent;
    Real far_end_gap = -to * sign_of(from) - to_extent;
    Real crossing = abs(gap) / max(abs(gap) + abs(end_gap), TINY);
    exit_fraction = min(exit_fraction, select(gap <= 0.0f && end_gap > 0.0f, crossing, Real(1.0f)));
    exit_fraction = min(exit_fraction, -far_gap / max(max(far_end_gap, 0.0f) - far_gap, TINY));
    return select(gap > 0.0f, select(end_gap < 0.0f, crossing, Real(MISS_FRACTION)), gap);
}

FN bool is_nonzero(vec3 v) { return v.x != 0.0f || v.y != 0.0f || v.z != 0.0f; }
FN bool resizes(ColliderRecord collider) { return has(HAS_CHANGING_COLLIDERS) && is_nonzero(collider.growth); }

// Sweeps a chord against a solid box by the slab method, in the box's axes.
FN SweepHit sweep_box(ColliderRecord box, Chord chord) {
    Real3 from = chord.from;
    Real3 extent = Real3(box.extent);
    Real exit_fraction = Real(1.0f);
    Real3 entry = Real3(0.0f, 0.0f, -MAX_MAGNITUDE);
    if (resizes(box)) {
        Real3 to_extent = extent - Real3(box.growth) * chord.to_lead;
        extent = extent - Real3(box.growth) * chord.from_lead;
        entry.x = resizing_slab_entry(from.x, chord.to.x, extent.x, to_extent.x, exit_fraction);
        entry.y = resizing_slab_entry(from.y, chord.to.y, extent.y, to_extent.y, exit_fraction);
        if (!has(IS_PLANAR)) {
            entry.z = resizing_slab_entry(from.z, chord.to.z, extent.z, to_extent.z, exit_fraction);
        }
    } else {
        entry.x = slab_entry(from.x, chord.to.x - from.x, box.extent.x, exit_fraction);
        entry.y = slab_entry(from.y, chord.to.y - from.y, box.extent.y, exit_fraction);
        if (!has(IS_PLANAR)) {
            entry.z = slab_entry(from.z, chord.to.z - from.z, box.extent.z, exit_fraction);
        }
    }
    Real entry_fraction = max(max(entry.x, entry.y), entry.z);
    Mask by_x = entry.x >= entry_fraction;
    Mask by_y = !by_x && entry.y >= entry_fraction;
    Real3 axis = Real3(mask_to_real(by_x), mask_to_real(by_y), mask_to_real(!(by_x || by_y)));
    SweepHit hit = no_hit();
    hit.fraction = select(entry_fraction < exit_fraction, max(entry_fraction, 0.0f), Real(MISS_FRACTION));
    hit.normal = axis * sign_of(dot(from, axis));
    hit.height = dot(from, hit.normal) - dot(extent, axis);
    return hit;
}

// Returns a point's height above the bilinear terrain, or `MAX_MAGNITUDE` beyond the terrain's edges. It sets `normal`
// to the upward normal there, which is not a unit vector.
FN Real terrain_clearance(ColliderRecord terrain, Real3 point, INOUT(Real3) normal) {
    float columns = float(terrain.grid.columns - 1u);
    float rows = float(terrain.grid.rows - 1u);
    Real u = point.x * (1.0f / terrain.extent.x) + 0.5f;
    Real v = point.z * (1.0f / terrain.extent.z) + 0.5f;
    GridAxis x = grid_axis(u * columns, terrain.grid.columns, false);
    GridAxis z = grid_axis(v * rows, terrain.grid.rows, false);
    Uint near_row = z.low * terrain.grid.columns + terrain.grid.samples_at;
    Uint far_row = z.high * terrain.grid.columns + terrain.grid.samples_at;
    Real3 near_run = gather_vector(ASSET_SPACE, near_row + x.low);
    Real3 far_run = gather_vector(ASSET_SPACE, far_row + x.low);
    Real near_left = near_run.x;
    Real far_left = far_run.x;
    Real near_rise = select(x.high == x.low, near_left, near_run.y) - near_left;
    Real far_rise = select(x.high == x.low, far_left, far_run.y) - far_left;
    Real near_height = near_left + near_rise * x.fraction;
    Real far_height = far_left + far_rise * x.fraction;
    normal = Real3(lerp(near_rise, far_rise, z.fraction) * (-terrain.extent.y * columns / terrain.extent.x), 1.0f,
                   (far_height - near_height) * (-terrain.extent.y * rows / terrain.extent.z));
    Mask over = abs(u - 0.5f) <= 0.5f && abs(v - 0.5f) <= 0.5f;
    return select(over, point.y - lerp(near_height, far_height, z.fraction) * terrain.extent.y, Real(MAX_MAGNITUDE));
}

CONSTANT int MAX_TERRAIN_SAMPLES = 1024;
CONSTANT int TERRAIN_BISECTIONS = 6;

// Marches along the chord half a cell at a time, then bisects the first interval that ends more than `tolerance` below
// the terrain. A chord above the terrain's highest point reads no heights.
FN SweepHit sweep_terrain(ColliderRecord terrain, Real3 from, Real3 to, Real tolerance) {
    SweepHit hit = no_hit();
    Mask marching = min(from.y, to.y) < terrain.top;
    Real3 chord = to - from;
    Real cells = max(abs(chord.x) * (float(terrain.grid.columns) / terrain.extent.x),
                     abs(chord.z) * (float(terrain.grid.rows) / terrain.extent.z));
    Real stride = 1.0f / clamp(floor(cells * 2.0f) + 1.0f, 1.0f, float(MAX_TERRAIN_SAMPLES));
    Real3 normal = up3();
    for (int i = 0; i <= MAX_TERRAIN_SAMPLES && any_lane(marching); ++i) {
        Real at = min(stride * float(i), 1.0f);
        Mask under = marching && terrain_clearance(terrain, from + chord * at, normal) < -tolerance;
        hit.fraction = select(under, at, hit.fraction);
        marching = marching && !under && at < 1.0f;
    }
    Mask found = hit.fraction <= 1.0f;
    if (!any_lane(found)) {
        return hit;
    }
    Real above = max(hit.fraction - stride, 0.0f);
    NOT_UNROLLED
    for (int i = 0; i < TERRAIN_BISECTIONS; ++i) {
        Real at = 0.5f * (above + hit.fraction);
        Mask under = terrain_clearance(terrain, from + chord * at, normal) < 0.0f;
        hit.fraction = select(found && under, at, hit.fraction);
        above = select(under, above, at);
    }
    Real clearance = terrain_clearance(terrain, from + chord * hit.fraction, normal);
    hit.normal = unit_or(normal, up3());
    hit.height = min(clearance, 0.0f) * hit.normal.y - dot(chord, hit.normal) * hit.fraction;
    return hit;
}

// Sweeps a chord against a collider of any type, in three dimensions.
FN SweepHit sweep_surface(ColliderRecord collider, int type, Chord chord, Real tolerance) {
    if (type == COLLIDER_PLANE || !has(HAS_SOLID_COLLIDERS)) {
        return sweep_plane(Real3(collider.extent), chord.from, chord.to);
    }
    if (type == COLLIDER_SPHERE || type == COLLIDER_INVERTED_SPHERE) {
        float side = type == COLLIDER_SPHERE ? 1.0f : -1.0f;
        if (!resizes(collider)) {
            return sweep_sphere(collider.extent.x, side, chord.from, chord.to, tolerance);
        }
        return sweep_resizing_sphere(collider.extent.x - collider.growth.x * chord.from_lead,
                                     collider.growth.x * (chord.from_lead - chord.to_lead), side, chord.from, chord.to,
                                     tolerance);
    }
    Chord local = chord;
    local.from = rotate(inverse_of(collider.rotation), chord.from);
    local.to = rotate(inverse_of(collider.rotation), chord.to);
    SweepHit hit = no_hit();
    if (type == COLLIDER_BOX) {
        hit = sweep_box(collider, local);
    } else if (type == COLLIDER_TERRAIN) {
        hit = sweep_terrain(collider, local.from, local.to, tolerance);
    }
    hit.normal = rotate(quaternion_of(collider.rotation), hit.normal);
    return hit;
}

// Returns the speed with which a collider's surface advances along this normal, because its size changes.
FN Real growth_along(ColliderRecord collider, int type, Real3 normal) {
    if (!resizes(collider) || type != COLLIDER_BOX) {
        return Real(type == COLLIDER_INVERTED_SPHERE ? -collider.growth.x : collider.growth.x);
    }
    Real3 axis = rotate(inverse_of(collider.rotation), normal);
    return dot(axis * axis, Real3(collider.growth));
}

// Sweeps a chord against a collider. In a planar effect, the surface acts as the curve in which it cuts the plane.
// `advance` becomes the speed along the normal that the surface gets from resizing and, in a planar effect, from moving
// through the plane at `z_speed`.
FN SweepHit sweep_collider(ColliderRecord collider, int type, Chord chord, Real z_speed, Real tolerance,
                           INOUT(Real) advance) {
    SweepHit hit = sweep_surface(collider, type, chord, tolerance);
    advance = growth_along(collider, type, hit.normal);
    if (has(IS_PLANAR)) {
        Real squared = hit.normal.x * hit.normal.x + hit.normal.y * hit.normal.y;
        Real stretch = reciprocal_sqrt(max(squared, 1e-12f));
        advance = (advance + z_speed * hit.normal.z) * stretch;
        hit.fraction = select(squared > 1e-12f, hit.fraction, Real(MISS_FRACTION));
        hit.normal = flatten_if_planar(hit.normal) * stretch;
        hit.height = hit.height * stretch;
    }
    return hit;
}

// A cheap, conservative test that rejects most chords before they are swept.
FN Mask may_hit(ColliderRecord collider, int type, Chord chord) {
    Real3 extent = Real3(collider.extent);
    if (type == COLLIDER_PLANE || !has(HAS_SOLID_COLLIDERS)) {
        return min(dot(chord.from, extent), dot(chord.to, extent)) < 0.0f;
    }
    Real3 travel = chord.to - chord.from;
    Real slack = (abs(travel.x) + abs(travel.y) + abs(travel.z)) * 1.001f + collider.coordinate_scale * 1e-4f;
    if (resizes(collider)) {
        slack = slack + magnitude(Real3(collider.growth)) * chord.from_lead;
    }
    if (type == COLLIDER_SPHERE) {
        return dot(chord.to, chord.to) <= (extent.x + slack) * (extent.x + slack);
    }
    if (type == COLLIDER_INVERTED_SPHERE) {
        Real clear = max(extent.x - slack, 0.0f);
        return dot(chord.to, chord.to) >= clear * clear;
    }
    if (type == COLLIDER_BOX) {
        Real3 local = rotate(inverse_of(collider.rotation), chord.to);
        Real gap = max(abs(local.x) - extent.x, abs(local.y) - extent.y);
        return (has(IS_PLANAR) ? gap : max(gap, abs(local.z) - extent.z)) <= slack;
    }
    return all_lanes();
}
