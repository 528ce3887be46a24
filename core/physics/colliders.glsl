// Swept collisions. A flight's chord finds the first surface in its way; the time of impact then comes from
// its parabola over that surface's tangent plane, so a bounce does not depend on the step.

CONSTANT int MAX_CONTACTS = 4;  // in one step: enough to rest in a corner
CONSTANT float MISS_FRACTION = 2.0f;

struct SweepHit {
    Real fraction;  // the fraction of the chord, or NEVER
    Real3 normal;
    Real height;  // of the chord's start over the tangent plane; negative inside a solid
};

struct Trajectory {
    Real3 position;
    Real3 velocity;
    Real3 end;
    Real3 end_velocity;
    Real seconds;
    Real drag_loss;  // the share of velocity that drag takes in that time
};

struct Impact {  // a step's first blow, or the one that kills; lying on a surface is none
    Mask happened;
    Mask fatal;
    Mask out_of_range;  // flung beyond the range of the arithmetic
    Real3 position;
    Real3 velocity;
    Real3 normal;
    Real seconds_left;
};

FN SweepHit no_hit() {
    SweepHit hit;
    hit.fraction = Real(MISS_FRACTION);
    hit.normal = up3();
    hit.height = Real(0.0f);
    return hit;
}

// The touch functions take the chord relative to the collider's position.
FN SweepHit sweep_plane(Real3 normal, Real3 from, Real3 to) {
    SweepHit hit;
    hit.normal = normal;
    hit.height = dot(from, normal);
    Real end = dot(to, normal);
    // A plane that is alone need not say how soon.
    Real fraction = collider_count() == 1 ? Real(1.0f) : hit.height / max(hit.height - end, TINY);
    hit.fraction = select(end < 0.0f, fraction, Real(MISS_FRACTION));
    hit.fraction = select(hit.height < 0.0f, Real(0.0f), hit.fraction);
    return hit;
}

// `side` is 1 for a ball and -1 for a bowl. An end less than `allowance` beyond a bowl does not touch it.
FN SweepHit sweep_sphere(float radius, float side, Real3 from, Real3 to, Real tolerance) {
    Real3 chord = to - from;
    Real a = max(dot(chord, chord), TINY);
    Real b = dot(from, chord);
    // The root is taken from the closest approach, which keeps its digits on a long chord.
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

// When a chord enters one slab of a box: negative by its depth if it starts within.
FN Real slab_entry(Real from, Real chord, float extent, INOUT(Real) exit_fraction) {
    Real speed = max(abs(chord), TINY);
    Real gap = abs(from) - extent;
    exit_fraction = min(exit_fraction, min(extent - from * sign_of(chord), MISS_FRACTION * speed) / speed);
    return select(gap > 0.0f, select(from * chord < 0.0f, min(gap, MISS_FRACTION * speed) / speed, Real(MISS_FRACTION)),
                  gap);
}

FN SweepHit sweep_box(vec3 extent, Real3 from, Real3 to) {
    Real3 chord = to - from;
    Real exit_fraction = Real(1.0f);
    Real x = slab_entry(from.x, chord.x, extent.x, exit_fraction);
    Real y = slab_entry(from.y, chord.y, extent.y, exit_fraction);
    Real z = has(IS_PLANAR) ? Real(-LARGEST) : slab_entry(from.z, chord.z, extent.z, exit_fraction);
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

// How far a point is above the bilinear terrain, and the upward normal there (not a unit vector).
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
    return select(over, point.y - lerp(near_height, far_height, z.fraction) * terrain.extent.y, Real(LARGEST));
}

CONSTANT int MAX_TERRAIN_SAMPLES = 1024;
CONSTANT int TERRAIN_BISECTIONS = 6;

// Marches the chord half a cell at a time, then bisects the first stretch that goes under. Chords above
// the highest point read nothing.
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

FN SweepHit sweep_surface(ColliderRecord collider, int type, Real3 from, Real3 to, Real tolerance) {
    if (type == COLLIDER_PLANE || !has(HAS_SOLID_COLLIDERS)) {
        return sweep_plane(Real3(collider.extent), from, to);
    }
    if (type == COLLIDER_BALL || type == COLLIDER_BOWL) {
        return sweep_sphere(collider.extent.x, type == COLLIDER_BALL ? 1.0f : -1.0f, from, to, tolerance);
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

// In the plane, a surface counts as the line in which it cuts the plane.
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

// A cheap test that most chords fail. It errs towards a touch.
FN Mask may_hit(ColliderRecord collider, int type, Real3 from, Real3 to) {
    Real3 extent = Real3(collider.extent);
    if (type == COLLIDER_PLANE || !has(HAS_SOLID_COLLIDERS)) {
        return min(dot(from, extent), dot(to, extent)) < 0.0f;
    }
    Real3 chord = to - from;
    Real slack = (abs(chord.x) + abs(chord.y) + abs(chord.z)) * 1.001f + collider.reach * 1e-4f;
    if (type == COLLIDER_BALL) {
        return dot(to, to) <= (extent.x + slack) * (extent.x + slack);
    }
    if (type == COLLIDER_BOX) {
        Real3 local = rotate(inverse_of(collider.rotation), to);
        Real gap = max(abs(local.x) - extent.x, abs(local.y) - extent.y);
        return (has(IS_PLANAR) ? gap : max(gap, abs(local.z) - extent.z)) <= slack;
    }
    return all_lanes();
}

struct Contact {
    SweepHit hit;
    Real3 velocity;  // the surface's
    Real restitution;
    Real friction;
    Real reach;
};

// `which` becomes the number of the collider that is touched first.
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
        SET_ASIDE(RECORDS_EVENTS, first);
        SweepHit hit = sweep_collider(collider, collider_type(i), from, to, tolerance);
        TAKE_BACK(RECORDS_EVENTS, first);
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

// A surface's own values are looked up after the search, which then has fewer to hold.
FN Contact make_contact(SweepHit hit, Uint collider_index) {
    RECORD(ColliderRecord, first, FORCE_SET_BLOCK, force_set.colliders_at);
    Contact contact;
    contact.hit = hit;
    contact.velocity = Real3(first.velocity);
    contact.restitution = Real(first.restitution);
    contact.friction = Real(first.friction);
    contact.reach = Real(first.reach);
    for (int i = 1; i < collider_count(); ++i) {
        Mask selected = collider_index == Uint(uint(i));
        if (any_lane(selected)) {
            RECORD(ColliderRecord, collider, FORCE_SET_BLOCK, force_set.colliders_at + i * COLLIDER_WORDS);
            contact.velocity = select(selected, Real3(collider.velocity), contact.velocity);
            contact.restitution = select(selected, Real(collider.restitution), contact.restitution);
            contact.friction = select(selected, Real(collider.friction), contact.friction);
            contact.reach = select(selected, Real(collider.reach), contact.reach);
        }
    }
    return contact;
}

// The gap kept from a surface: a few roundings of the coordinates, so that resting on it never tests as inside.
FN Real skin_at(Real3 point, Real reach) { return (abs(point.x) + abs(point.y) + abs(point.z) + reach) * 1e-6f; }

// Coulomb friction: takes up to `impulse` from a sliding velocity.
FN Real3 apply_friction(Real3 sliding, Real impulse) {
    Real squared = dot(sliding, sliding);
    Mask slips = squared > impulse * impulse;
    if (!any_lane(slips)) {
        return zero3();
    }
    return select(slips, sliding * (1.0f - impulse * reciprocal_sqrt(max(squared, TINY))), zero3());
}

// What is left of a step once a particle has met a surface.
struct ContactResponse {
    Real3 point;
    Real3 tangent_velocity;  // its velocity over the surface
    Real normal_speed;       // and away from it
    Real3 velocity_change;   // what the forces add to its velocity in the time left
    Real seconds;
    Real drag_loss;
    Mask sliding;
};

// Flies to the surface and bounces, for those who are `striking`.
FN void resolve_impact(Trajectory trajectory, Contact contact, Mask impacting, Real skin,
                       INOUT(ContactResponse) response, INOUT(Impact) impact) {
    Real3 normal = contact.hit.normal;
    Real inverse = 1.0f / max(trajectory.seconds, 1e-12f);
    Real3 acceleration = (trajectory.end_velocity - trajectory.velocity) * inverse;
    Real start_speed = dot(trajectory.velocity - contact.velocity, normal);
    Real normal_acceleration = dot(acceleration, normal);
    Real drop = max(contact.hit.height - 2.0f * skin, 0.0f);
    Real impact_speed = sqrt(max(start_speed * start_speed - 2.0f * normal_acceleration * drop, 0.0f));
    Real t = select(start_speed < 0.0f, 2.0f * drop, start_speed + impact_speed) /
             max(select(start_speed < 0.0f, impact_speed - start_speed, -normal_acceleration), 1e-12f);
    // From within a solid, or with no fall to speak of, the contact is at once.
    t = select(contact.hit.height < 0.0f || (start_speed >= 0.0f && normal_acceleration >= 0.0f), Real(0.0f),
               min(t, trajectory.seconds));
    Real height = contact.hit.height + (start_speed + 0.5f * normal_acceleration * t) * t;
    Real3 point = trajectory.position + (trajectory.velocity + acceleration * (0.5f * t)) * t +
                  normal * select(height < 0.5f * skin, skin - height, Real(0.0f));
    Real3 incoming = trajectory.velocity + acceleration * t;

    Real contact_speed = start_speed + normal_acceleration * t;
    Real approach = max(-contact_speed, 0.0f);
    Real speed_per_step = max(-normal_acceleration, 0.0f) * (float(force_set.ticks) * force_set.tick_seconds);
    Real normal_speed = max(contact_speed, contact.restitution * approach);
    // A hop that would land again within the step is no hop.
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

    Mask fatal = impacting && contact.restitution < 0.0f;
    if (has(RECORDS_EVENTS)) {
        Mask reported = fatal || (impacting && !impact.happened && approach > speed_per_step);
        impact.happened = impact.happened || reported;
        impact.position = select(reported, point, impact.position);
        impact.velocity = select(reported, select(fatal, incoming, velocity), impact.velocity);
        impact.normal = select(reported, normal, impact.normal);
        impact.seconds_left = select(reported, seconds_left, impact.seconds_left);
    }
    impact.fatal = impact.fatal || fatal;
}

// Replans the step from the contact on, and returns who now slides. Most contacts are of particles that already lie
// on the surface, and they have no flight to it to work out.
FN Mask resolve_contact(INOUT(Trajectory) trajectory, Contact contact, Mask colliding, INOUT(Impact) impact) {
    Real3 normal = contact.hit.normal;
    Real skin = skin_at(trajectory.position, contact.reach);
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

// A particle that slides on a hollow surface leaves along its tangent; this lifts it back on to the surface.
FN void depenetrate(INOUT(Trajectory) trajectory, Mask collided) {
    for (int i = 0; i < collider_count(); ++i) {
        int type = collider_type(i);
        if (type != COLLIDER_BOWL && type != COLLIDER_TERRAIN) {
            continue;
        }
        RECORD(ColliderRecord, collider, FORCE_SET_BLOCK, force_set.colliders_at + i * COLLIDER_WORDS);
        Real3 point = trajectory.end - Real3(collider.position);
        SweepHit hit = sweep_collider(collider, type, point, point, 0.0f);
        Mask penetrating = collided && hit.fraction <= 1.0f;
        Real inward_speed = min(dot(trajectory.end_velocity - Real3(collider.velocity), hit.normal), 0.0f);
        Real depth = skin_at(trajectory.end, collider.reach) - hit.height;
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
    return impact;
}

// Changes the flight's end to where the colliders let it go.
FN Impact collide(INOUT(Trajectory) trajectory, Mask candidates) {
    Impact impact = no_impact();
    Mask moving = candidates;
    Mask collided = no_lanes();
    Real tolerance = Real(0.0f);
    for (int i = 0; i < MAX_CONTACTS; ++i) {
        Uint collider_index = Uint(0u);
        SET_ASIDE(RECORDS_EVENTS, impact);
        SweepHit hit = earliest_hit(trajectory, moving, tolerance, collider_index);
        TAKE_BACK(RECORDS_EVENTS, impact);
        moving = hit.fraction <= 1.0f;
        if (!any_lane(moving)) {
            break;
        }
        Mask sliding = resolve_contact(trajectory, make_contact(hit, collider_index), moving, impact);
        if (has(HAS_SOLID_COLLIDERS)) {
            collided = collided || moving;
            tolerance = select(sliding, 0.25f * magnitude(trajectory.end - trajectory.position), Real(0.0f));
        }
        moving = moving && !impact.fatal;
        // Whoever has left a lone plane does not meet it again within the step.
        if (!has(HAS_SOLID_COLLIDERS) && collider_count() == 1) {
            moving = no_lanes();
            break;
        }
    }
    // Whoever used up the contacts waits at the last of them.
    if (any_lane(moving || impact.fatal)) {
        trajectory.end = select(moving || impact.fatal, trajectory.position, trajectory.end);
        trajectory.end_velocity = select(moving, trajectory.velocity, trajectory.end_velocity);
    }
    if (has(HAS_SOLID_COLLIDERS) && any_lane(collided)) {
        depenetrate(trajectory, collided && !impact.fatal);
    }
    return impact;
}
