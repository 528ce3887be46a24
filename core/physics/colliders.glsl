// Continuous collision detection and response.
//
// The chord of a particle's trajectory is swept against the colliders to find the first surface in its way. The time of
// impact then comes from the trajectory's parabola over that surface's tangent plane, so a bounce does not depend on
// the length of the step. The rest of the trajectory is then recomputed and swept again.

CONSTANT int MAX_CONTACTS = 4;        // The limit for one step, which is enough to rest in a corner.
CONSTANT float MISS_FRACTION = 2.0f;  // The fraction of a sweep that hits nothing.

// The result of sweeping a chord against a surface.
struct SweepHit {
    Real fraction;  // The position of the hit along the chord, from 0 to 1, or MISS_FRACTION.
    Real3 normal;   // The surface's unit normal, on the side where particles belong.
    Real height;    // The height of the chord's start over the tangent plane. It is negative inside a solid.
};

// A particle's motion through the rest of a step. The chord runs from `position` to `end`.
struct Trajectory {
    Real3 position;
    Real3 velocity;
    Real3 end;
    Real3 end_velocity;
    Real seconds;    // The time from `position` to `end`.
    Real drag_loss;  // The fraction of the velocity that drag removes in that time.
    // Between contacts, the velocity v changes at the rate `acceleration` - `drag` v.
    Real3 acceleration;
    Real drag;
    Real gain;   // The weight of that name for `seconds`.
    Uint since;  // The tick at which the particle begins to move in this pass.
};

// The collision that a step reports: its first impact, or the one that kills. A resting contact is not an impact. Only
// `fatal` and `out_of_range` are set for an emitter that records no events.
struct Impact {
    Mask happened;
    Mask fatal;         // The particle hit a collider that kills.
    Mask out_of_range;  // The position or velocity grew too large for the arithmetic. integrate() sets this.
    Real3 position;
    Real3 velocity;  // The velocity after the bounce, or before a fatal impact.
    Real3 normal;
    Real seconds_left;  // The time from the impact to the end of the trajectory.
    Uint count;         // The number of impacts in the step. It is set only for an emitter that records events.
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
    SweepHit hit;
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
    SweepHit hit;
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

// Sweeps a chord against a solid box by the slab method, in the box's axes.
FN SweepHit sweep_box(vec3 extent, Real3 from, Real3 to) {
    Real3 chord = to - from;
    Real exit_fraction = Real(1.0f);
    Real x = slab_entry(from.x, chord.x, extent.x, exit_fraction);
    Real y = slab_entry(from.y, chord.y, extent.y, exit_fraction);
    Real z = has(IS_PLANAR) ? Real(-MAX_MAGNITUDE) : slab_entry(from.z, chord.z, extent.z, exit_fraction);
    Real entry_fraction = max(max(x, y), z);
    Mask by_x = x >= entry_fraction;
    Mask by_y = !by_x && y >= entry_fraction;
    Real3 axis = Real3(mask_to_real(by_x), mask_to_real(by_y), mask_to_real(!(by_x || by_y)));
    SweepHit hit;
    hit.fraction = select(entry_fraction < exit_fraction, max(entry_fraction, 0.0f), Real(MISS_FRACTION));
    hit.normal = axis * sign_of(dot(from, axis));
    hit.height = dot(from, hit.normal) - dot(Real3(extent), axis);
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
    Real above = Real(0.0f);
    Real3 normal = up3();
    for (int i = 0; i <= MAX_TERRAIN_SAMPLES && any_lane(marching); ++i) {
        Real at = min(stride * float(i), 1.0f);
        Mask under = marching && terrain_clearance(terrain, from + chord * at, normal) < -tolerance;
        hit.fraction = select(under, at, hit.fraction);
        above = select(marching && !under, at, above);
        marching = marching && !under && at < 1.0f;
    }
    Mask found = hit.fraction <= 1.0f;
    for (int i = 0; i <= TERRAIN_BISECTIONS && any_lane(found); ++i) {
        Real at = i == TERRAIN_BISECTIONS ? hit.fraction : 0.5f * (above + hit.fraction);
        Real clearance = terrain_clearance(terrain, from + chord * at, normal);
        hit.fraction = select(found && clearance < 0.0f, at, hit.fraction);
        above = select(clearance < 0.0f, above, at);
        hit.normal = unit_or(normal, up3());
        hit.height = min(clearance, 0.0f) * hit.normal.y - dot(chord, hit.normal) * at;
    }
    return hit;
}

// Sweeps a chord against a collider of any type, in three dimensions.
FN SweepHit sweep_surface(ColliderRecord collider, int type, Real3 from, Real3 to, Real tolerance) {
    if (type == COLLIDER_PLANE || !has(HAS_SOLID_COLLIDERS)) {
        return sweep_plane(Real3(collider.extent), from, to);
    }
    if (type == COLLIDER_SPHERE || type == COLLIDER_INVERTED_SPHERE) {
        return sweep_sphere(collider.extent.x, type == COLLIDER_SPHERE ? 1.0f : -1.0f, from, to, tolerance);
    }
    Real3 local_from = rotate(inverse_of(collider.rotation), from);
    Real3 local_to = rotate(inverse_of(collider.rotation), to);
    SweepHit hit = no_hit();
    if (type == COLLIDER_BOX) {
        hit = sweep_box(collider.extent, local_from, local_to);
    } else if (type == COLLIDER_TERRAIN) {
        hit = sweep_terrain(collider, local_from, local_to, tolerance);
    }
    hit.normal = rotate(quaternion_of(collider.rotation), hit.normal);
    return hit;
}

// Sweeps a chord against a collider. In a planar effect, the surface acts as the curve in which it cuts the plane.
FN SweepHit sweep_collider(ColliderRecord collider, int type, Real3 from, Real3 to, Real tolerance) {
    SweepHit hit = sweep_surface(collider, type, from, to, tolerance);
    if (has(IS_PLANAR)) {
        Real squared = hit.normal.x * hit.normal.x + hit.normal.y * hit.normal.y;
        Real stretch = reciprocal_sqrt(max(squared, 1e-12f));
        hit.fraction = select(squared > 1e-12f, hit.fraction, Real(MISS_FRACTION));
        hit.normal = flatten_if_planar(hit.normal) * stretch;
        hit.height = hit.height * stretch;
    }
    return hit;
}

// A cheap, conservative test that rejects most chords before they are swept.
FN Mask may_hit(ColliderRecord collider, int type, Real3 from, Real3 to) {
    Real3 extent = Real3(collider.extent);
    if (type == COLLIDER_PLANE || !has(HAS_SOLID_COLLIDERS)) {
        return min(dot(from, extent), dot(to, extent)) < 0.0f;
    }
    Real3 chord = to - from;
    Real slack = (abs(chord.x) + abs(chord.y) + abs(chord.z)) * 1.001f + collider.coordinate_scale * 1e-4f;
    if (type == COLLIDER_SPHERE) {
        return dot(to, to) <= (extent.x + slack) * (extent.x + slack);
    }
    if (type == COLLIDER_BOX) {
        Real3 local = rotate(inverse_of(collider.rotation), to);
        Real gap = max(abs(local.x) - extent.x, abs(local.y) - extent.y);
        return (has(IS_PLANAR) ? gap : max(gap, abs(local.z) - extent.z)) <= slack;
    }
    return all_lanes();
}

// A hit, with the properties of the collider that was hit.
struct Contact {
    SweepHit hit;
    Real3 velocity;  // The collider's velocity.
    Real restitution;
    Real friction;
    Real coordinate_scale;
};

// Sweeps the trajectory against every collider and returns the earliest hit. `collider_index` must start at 0, and
// becomes the index of the collider that was hit.
FN SweepHit earliest_hit(Trajectory trajectory, Mask moving, Real tolerance, INOUT(Uint) collider_index) {
    SweepHit first = no_hit();
    for (int i = 0; i < collider_count(); ++i) {
        RECORD(ColliderRecord, collider, FORCE_SET_BLOCK, force_set.colliders_at + i * COLLIDER_WORDS);
        Real3 centre = Real3(collider.position);
        Real3 from = trajectory.position - centre + Real3(collider.velocity) * trajectory.seconds;
        Real3 to = trajectory.end - centre;
        if ((has(HAS_SOLID_COLLIDERS) || collider_count() > 1) &&
            !any_lane(moving && may_hit(collider, collider_type(i), from, to))) {
            continue;
        }
        SAVE_TO_SHARED(RECORDS_EVENTS, first);
        SweepHit hit = sweep_collider(collider, collider_type(i), from, to, tolerance);
        RESTORE_FROM_SHARED(RECORDS_EVENTS, first);
        Mask earlier = moving && hit.fraction < first.fraction;
        if (collider_count() == 1) {
            first = hit;
            first.fraction = select(earlier, hit.fraction, Real(MISS_FRACTION));
        } else if (any_lane(earlier)) {
            first.fraction = select(earlier, hit.fraction, first.fraction);
            first.normal = select(earlier, hit.normal, first.normal);
            first.height = select(earlier, hit.height, first.height);
            collider_index = select(earlier, Uint(uint(i)), collider_index);
        }
    }
    return first;
}

// Looks up the collider's properties. Doing this after the search lets the search use fewer registers.
FN Contact make_contact(SweepHit hit, Uint collider_index) {
    RECORD(ColliderRecord, first, FORCE_SET_BLOCK, force_set.colliders_at);
    Contact contact;
    contact.hit = hit;
    contact.velocity = Real3(first.velocity);
    contact.restitution = Real(first.restitution);
    contact.friction = Real(first.friction);
    contact.coordinate_scale = Real(first.coordinate_scale);
    for (int i = 1; i < collider_count(); ++i) {
        Mask selected = collider_index == Uint(uint(i));
        if (any_lane(selected)) {
            RECORD(ColliderRecord, collider, FORCE_SET_BLOCK, force_set.colliders_at + i * COLLIDER_WORDS);
            contact.velocity = select(selected, Real3(collider.velocity), contact.velocity);
            contact.restitution = select(selected, Real(collider.restitution), contact.restitution);
            contact.friction = select(selected, Real(collider.friction), contact.friction);
            contact.coordinate_scale = select(selected, Real(collider.coordinate_scale), contact.coordinate_scale);
        }
    }
    return contact;
}

// Returns the gap that is kept between a particle and a surface. It is a few rounding errors of the coordinates, so
// that a resting particle never tests as inside.
FN Real skin_at(Real3 point, Real coordinate_scale) {
    return (abs(point.x) + abs(point.y) + abs(point.z) + coordinate_scale) * 1e-6f;
}

// Applies Coulomb friction, which takes up to `impulse` from the speed of a sliding velocity.
FN Real3 apply_friction(Real3 sliding, Real impulse) {
    Real squared = dot(sliding, sliding);
    Mask slips = squared > impulse * impulse;
    if (!any_lane(slips)) {
        return zero3();
    }
    return select(slips, sliding * (1.0f - impulse * reciprocal_sqrt(max(squared, TINY))), zero3());
}

// A particle's state just after a contact, from which the rest of its trajectory is computed.
struct ContactResponse {
    Real3 point;             // The particle's position at the contact.
    Real3 tangent_velocity;  // The velocity along the surface, relative to the collider.
    Real normal_speed;       // The speed away from the surface, relative to the collider.
    Real3 velocity_change;   // The velocity that the forces add in the time left.
    Real seconds;            // The time left.
    Real drag_loss;          // The fraction of the velocity that drag removes in the time left.
    Mask sliding;            // The particle stays on the surface instead of bouncing.
};

// Moves the `impacting` particles to the surface and bounces them, updating `response` and `impact`.
FN void resolve_impact(Trajectory trajectory, Contact contact, Mask impacting, Real skin,
                       INOUT(ContactResponse) response, INOUT(Impact) impact) {
    Real3 normal = contact.hit.normal;
    Real inverse = 1.0f / max(trajectory.seconds, 1e-12f);
    // Solve for the time t at which the parabola meets the tangent plane. Speeds here are along the normal and relative
    // to the collider, and are negative towards the surface.
    Real3 acceleration = (trajectory.end_velocity - trajectory.velocity) * inverse;
    Real start_speed = dot(trajectory.velocity - contact.velocity, normal);
    Real normal_acceleration = dot(acceleration, normal);
    Real drop = max(contact.hit.height - 2.0f * skin, 0.0f);
    Real impact_speed = sqrt(max(start_speed * start_speed - 2.0f * normal_acceleration * drop, 0.0f));
    Real t = select(start_speed < 0.0f, 2.0f * drop, start_speed + impact_speed) /
             max(select(start_speed < 0.0f, impact_speed - start_speed, -normal_acceleration), 1e-12f);
    // The contact is immediate if the particle starts inside a solid, or is not falling towards the surface.
    t = select(contact.hit.height < 0.0f || (start_speed >= 0.0f && normal_acceleration >= 0.0f), Real(0.0f),
               min(t, trajectory.seconds));
    Real height = contact.hit.height + (start_speed + 0.5f * normal_acceleration * t) * t;
    Real3 point = trajectory.position + (trajectory.velocity + acceleration * (0.5f * t)) * t +
                  normal * select(height < 0.5f * skin, skin - height, Real(0.0f));
    Real3 incoming = trajectory.velocity + acceleration * t;

    // Apply restitution along the normal, and friction along the surface.
    Real contact_speed = start_speed + normal_acceleration * t;
    Real approach = max(-contact_speed, 0.0f);
    Real speed_per_step = max(-normal_acceleration, 0.0f) * (float(force_set.ticks) * force_set.tick_seconds);
    Real normal_speed = max(contact_speed, contact.restitution * approach);
    // A bounce so low that it would land again within one step becomes a slide.
    Mask sliding = normal_speed <= 0.5f * speed_per_step;
    normal_speed = select(sliding, Real(0.0f), normal_speed);
    Real3 tangent_velocity = apply_friction(incoming - contact.velocity - normal * contact_speed,
                                            contact.friction * max(normal_speed - contact_speed, 0.0f));
    Real3 velocity = contact.velocity + tangent_velocity + normal * normal_speed;
    Real seconds_left = trajectory.seconds - t;
    response.point = select(impacting, point, response.point);
    response.tangent_velocity = select(impacting, tangent_velocity, response.tangent_velocity);
    response.normal_speed = select(impacting, normal_speed, response.normal_speed);
    response.velocity_change =
        select(impacting, (acceleration - (velocity - incoming) * (trajectory.drag_loss * inverse)) * seconds_left,
               response.velocity_change);
    response.seconds = select(impacting, seconds_left, response.seconds);
    response.drag_loss = select(impacting, trajectory.drag_loss * inverse * seconds_left, response.drag_loss);
    response.sliding = !impacting || sliding;

    // Report an impact only if it is fatal, or faster than the forces alone could cause in one step.
    Mask fatal = impacting && contact.restitution < 0.0f;
    if (has(RECORDS_EVENTS)) {
        Mask strikes = fatal || (impacting && approach > speed_per_step);
        Mask reported = fatal || (strikes && !impact.happened);
        impact.count = select(strikes, impact.count + 1u, impact.count);
        impact.happened = impact.happened || reported;
        impact.position = select(reported, point, impact.position);
        impact.velocity = select(reported, select(fatal, incoming, velocity), impact.velocity);
        impact.normal = select(reported, normal, impact.normal);
        impact.seconds_left = select(reported, seconds_left, impact.seconds_left);
    }
    impact.fatal = impact.fatal || fatal;
}

// Replaces the trajectory of the `colliding` particles with the part that follows the contact, and returns the
// particles that now slide. Most contacts are of particles that already rest on the surface, and those skip
// resolve_impact().
FN Mask resolve_contact(INOUT(Trajectory) trajectory, Contact contact, Mask colliding, INOUT(Impact) impact) {
    Real3 normal = contact.hit.normal;
    Real skin = skin_at(trajectory.position, contact.coordinate_scale);
    Real start_speed = dot(trajectory.velocity - contact.velocity, normal);
    ContactResponse response;
    response.point = trajectory.position;
    response.tangent_velocity = trajectory.velocity - contact.velocity - normal * start_speed;
    response.normal_speed = Real(0.0f);
    response.velocity_change = trajectory.end_velocity - trajectory.velocity;
    response.seconds = trajectory.seconds;
    response.drag_loss = trajectory.drag_loss;
    response.sliding = all_lanes();
    Mask resting = abs(contact.hit.height - 1.75f * skin) <= 1.25f * skin &&
                   abs(start_speed) <= -0.01f * dot(response.velocity_change, normal) && contact.restitution >= 0.0f;
    if (any_lane(colliding && !resting)) {
        resolve_impact(trajectory, contact, colliding && !resting, skin, response, impact);
    }
    // The surface cancels the forces that press a sliding particle into it, and friction is proportional to them.
    Real normal_impulse = select(response.sliding, max(-dot(response.velocity_change, normal), 0.0f), Real(0.0f));
    Real3 velocity = contact.velocity + response.tangent_velocity + normal * response.normal_speed;
    Real3 end_velocity = contact.velocity + normal * response.normal_speed +
                         apply_friction(response.tangent_velocity + response.velocity_change + normal * normal_impulse,
                                        contact.friction * normal_impulse);
    trajectory.position = select(colliding, response.point, trajectory.position);
    trajectory.velocity = select(colliding, velocity, trajectory.velocity);
    trajectory.end =
        select(colliding, response.point + (velocity + end_velocity) * (0.5f * response.seconds), trajectory.end);
    trajectory.end_velocity = select(colliding, end_velocity, trajectory.end_velocity);
    trajectory.seconds = response.seconds;
    trajectory.drag_loss = response.drag_loss;
    return colliding && response.sliding;
}

// Moves the end of a trajectory back on to a concave surface. A sliding particle follows the tangent, which takes it
// through a terrain or through a sphere that keeps particles in.
FN void depenetrate(INOUT(Trajectory) trajectory, Mask collided) {
    for (int i = 0; i < collider_count(); ++i) {
        int type = collider_type(i);
        if (type != COLLIDER_INVERTED_SPHERE && type != COLLIDER_TERRAIN) {
            continue;
        }
        RECORD(ColliderRecord, collider, FORCE_SET_BLOCK, force_set.colliders_at + i * COLLIDER_WORDS);
        Real3 point = trajectory.end - Real3(collider.position);
        SweepHit hit = sweep_collider(collider, type, point, point, 0.0f);
        Mask penetrating = collided && hit.fraction <= 1.0f;
        Real inward_speed = min(dot(trajectory.end_velocity - Real3(collider.velocity), hit.normal), 0.0f);
        Real depth = skin_at(trajectory.end, collider.coordinate_scale) - hit.height;
        trajectory.end = select(penetrating, trajectory.end + hit.normal * depth, trajectory.end);
        trajectory.end_velocity =
            select(penetrating, trajectory.end_velocity - hit.normal * inward_speed, trajectory.end_velocity);
    }
}

FN Impact no_impact() {
    Impact impact;
    impact.happened = no_lanes();
    impact.fatal = no_lanes();
    impact.out_of_range = no_lanes();
    impact.position = zero3();
    impact.velocity = zero3();
    impact.normal = up3();
    impact.seconds_left = Real(0.0f);
    impact.count = Uint(0u);
    return impact;
}

// Resolves up to MAX_CONTACTS contacts for the `candidates`, and changes the trajectory's end to match.
FN Impact collide(INOUT(Trajectory) trajectory, Mask candidates) {
    Impact impact = no_impact();
    Mask moving = candidates;
    Mask collided = no_lanes();
    Real tolerance = Real(0.0f);
    for (int i = 0; i < MAX_CONTACTS; ++i) {
        Uint collider_index = Uint(0u);
        SAVE_TO_SHARED(RECORDS_EVENTS, impact);
        SweepHit hit = earliest_hit(trajectory, moving, tolerance, collider_index);
        RESTORE_FROM_SHARED(RECORDS_EVENTS, impact);
        moving = hit.fraction <= 1.0f;
        if (!any_lane(moving)) {
            break;
        }
        Mask sliding = resolve_contact(trajectory, make_contact(hit, collider_index), moving, impact);
        if (has(HAS_SOLID_COLLIDERS)) {
            collided = collided || moving;
            // A sliding particle may sink a little into a concave surface without a new hit. depenetrate() corrects
            // that.
            tolerance = select(sliding, 0.25f * magnitude(trajectory.end - trajectory.position), Real(0.0f));
        }
        moving = moving && !impact.fatal;
        // If the only collider is a plane, a particle cannot hit it twice in one step.
        if (!has(HAS_SOLID_COLLIDERS) && collider_count() == 1) {
            moving = no_lanes();
            break;
        }
    }
    // A particle that was killed, or that reached the limit of contacts, stops at its last contact.
    if (any_lane(moving || impact.fatal)) {
        trajectory.end = select(moving || impact.fatal, trajectory.position, trajectory.end);
        trajectory.end_velocity = select(moving, trajectory.velocity, trajectory.end_velocity);
    }
    if (has(HAS_SOLID_COLLIDERS) && any_lane(collided)) {
        depenetrate(trajectory, collided && !impact.fatal);
    }
    return impact;
}
