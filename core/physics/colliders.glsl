// Swept collisions. A flight's chord finds the first surface in its way; the time of impact then comes from
// its parabola over that surface's tangent plane, so a bounce does not depend on the step.

CONSTANT int MOST_CONTACTS = 4;  // in one step: enough to rest in a corner
CONSTANT float NEVER = 2.0f;

struct Touch {
    Real when;  // the fraction of the chord, or NEVER
    Real3 normal;
    Real height;  // of the chord's start over the tangent plane; negative inside a solid
};

struct Flight {
    Real3 position;
    Real3 velocity;
    Real3 end;
    Real3 end_velocity;
    Real seconds;
    Real loss;  // the share of velocity that drag takes in that time
};

struct Impact {  // a step's first blow, or the one that kills; lying on a surface is none
    Mask happened;
    Mask fatal;
    Mask lost;  // flung beyond the range of the arithmetic
    Real3 position;
    Real3 velocity;
    Real3 normal;
    Real seconds_left;
};

FN Touch no_touch() {
    Touch touch;
    touch.when = Real(NEVER);
    touch.normal = up3();
    touch.height = Real(0.0f);
    return touch;
}

// The touch functions take the chord relative to the collider's position.
FN Touch touch_plane(Real3 normal, Real3 from, Real3 to) {
    Touch touch;
    touch.normal = normal;
    touch.height = dot(from, normal);
    Real end = dot(to, normal);
    // A plane that is alone need not say how soon.
    Real when = collider_count() == 1 ? Real(1.0f) : touch.height / max(touch.height - end, TINY);
    touch.when = select(end < 0.0f, when, Real(NEVER));
    touch.when = select(touch.height < 0.0f, Real(0.0f), touch.when);
    return touch;
}

// `side` is 1 for a ball and -1 for a bowl. An end less than `allowance` beyond a bowl does not touch it.
FN Touch touch_sphere(float radius, float side, Real3 from, Real3 to, Real allowance) {
    Real3 chord = to - from;
    Real a = max(dot(chord, chord), TINY);
    Real b = dot(from, chord);
    // The root is taken from the closest approach, which keeps its digits on a long chord.
    Real3 closest = from - chord * (b / a);
    Real clearance = radius * radius - dot(closest, closest);
    Real when = -b / a - side * sqrt(max(clearance, 0.0f) / a);
    Mask crosses = side > 0.0f ? b < 0.0f && clearance > 0.0f && when <= 1.0f : magnitude(to) > radius + allowance;
    Mask inside = (magnitude(from) - radius) * side < 0.0f;
    when = select(inside, Real(0.0f), saturate(when));
    Touch touch;
    touch.when = select(inside || crosses, when, Real(NEVER));
    touch.normal = unit_or(from + chord * when, up3()) * side;
    touch.height = dot(from, touch.normal) - side * radius;
    return touch;
}

// When a chord enters one slab of a box: negative by its depth if it starts within.
FN Real slab_entry(Real from, Real chord, float extent, INOUT(Real) leaves) {
    Real speed = max(abs(chord), TINY);
    Real gap = abs(from) - extent;
    leaves = min(leaves, min(extent - from * sign_of(chord), NEVER * speed) / speed);
    return select(gap > 0.0f, select(from * chord < 0.0f, min(gap, NEVER * speed) / speed, Real(NEVER)), gap);
}

FN Touch touch_box(vec3 extent, Real3 from, Real3 to) {
    Real3 chord = to - from;
    Real leaves = Real(1.0f);
    Real x = slab_entry(from.x, chord.x, extent.x, leaves);
    Real y = slab_entry(from.y, chord.y, extent.y, leaves);
    Real z = has(IS_PLANAR) ? Real(-LARGEST) : slab_entry(from.z, chord.z, extent.z, leaves);
    Real enters = max(max(x, y), z);
    Mask by_x = x >= enters;
    Mask by_y = !by_x && y >= enters;
    Real3 axis = Real3(truth(by_x), truth(by_y), truth(!(by_x || by_y)));
    Touch touch;
    touch.when = select(enters < leaves, max(enters, 0.0f), Real(NEVER));
    touch.normal = axis * sign_of(dot(from, axis));
    touch.height = dot(from, touch.normal) - dot(Real3(extent), axis);
    return touch;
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

CONSTANT int MOST_TERRAIN_SAMPLES = 1024;
CONSTANT int TERRAIN_BISECTIONS = 6;

// Marches the chord half a cell at a time, then bisects the first stretch that goes under. Chords above
// the highest point read nothing.
FN Touch touch_terrain(ColliderRecord terrain, Real3 from, Real3 to, Real allowance) {
    Touch touch = no_touch();
    Mask marching = min(from.y, to.y) < terrain.top;
    Real3 chord = to - from;
    Real cells = max(abs(chord.x) * (float(terrain.grid.columns) / terrain.extent.x),
                     abs(chord.z) * (float(terrain.grid.rows) / terrain.extent.z));
    Real stride = 1.0f / clamp(floor(cells * 2.0f) + 1.0f, 1.0f, float(MOST_TERRAIN_SAMPLES));
    Real above = Real(0.0f);
    Real3 normal = up3();
    for (int i = 0; i <= MOST_TERRAIN_SAMPLES && any_lane(marching); ++i) {
        Real at = min(stride * float(i), 1.0f);
        Mask under = marching && terrain_clearance(terrain, from + chord * at, normal) < -allowance;
        touch.when = select(under, at, touch.when);
        above = select(marching && !under, at, above);
        marching = marching && !under && at < 1.0f;
    }
    Mask hit = touch.when <= 1.0f;
    for (int i = 0; i <= TERRAIN_BISECTIONS && any_lane(hit); ++i) {
        Real at = i == TERRAIN_BISECTIONS ? touch.when : 0.5f * (above + touch.when);
        Real clearance = terrain_clearance(terrain, from + chord * at, normal);
        touch.when = select(hit && clearance < 0.0f, at, touch.when);
        above = select(clearance < 0.0f, above, at);
        touch.normal = unit_or(normal, up3());
        touch.height = min(clearance, 0.0f) * touch.normal.y - dot(chord, touch.normal) * at;
    }
    return touch;
}

FN Touch touch_surface(ColliderRecord collider, int type, Real3 from, Real3 to, Real allowance) {
    if (type == COLLIDER_PLANE || !has(HAS_SOLID_COLLIDERS)) {
        return touch_plane(Real3(collider.extent), from, to);
    }
    if (type == COLLIDER_BALL || type == COLLIDER_BOWL) {
        return touch_sphere(collider.extent.x, type == COLLIDER_BALL ? 1.0f : -1.0f, from, to, allowance);
    }
    Real3 local_from = rotate(inverse_of(collider.rotation), from);
    Real3 local_to = rotate(inverse_of(collider.rotation), to);
    Touch touch = no_touch();
    if (type == COLLIDER_BOX) {
        touch = touch_box(collider.extent, local_from, local_to);
    } else if (type == COLLIDER_TERRAIN) {
        touch = touch_terrain(collider, local_from, local_to, allowance);
    }
    touch.normal = rotate(quaternion_of(collider.rotation), touch.normal);
    return touch;
}

// In the plane, a surface counts as the line in which it cuts the plane.
FN Touch touch_collider(ColliderRecord collider, int type, Real3 from, Real3 to, Real allowance) {
    Touch touch = touch_surface(collider, type, from, to, allowance);
    if (has(IS_PLANAR)) {
        Real squared = touch.normal.x * touch.normal.x + touch.normal.y * touch.normal.y;
        Real stretch = reciprocal_sqrt(max(squared, 1e-12f));
        touch.when = select(squared > 1e-12f, touch.when, Real(NEVER));
        touch.normal = flatten(touch.normal) * stretch;
        touch.height = touch.height * stretch;
    }
    return touch;
}

// A cheap test that most chords fail. It errs towards a touch.
FN Mask may_touch(ColliderRecord collider, int type, Real3 from, Real3 to) {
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
    Touch touch;
    Real3 velocity;  // the surface's
    Real restitution;
    Real friction;
    Real reach;
};

// `which` becomes the number of the collider that is touched first.
FN Touch first_touch(Flight flight, Mask moving, Real allowance, INOUT(Uint) which) {
    Touch first = no_touch();
    for (int i = 0; i < collider_count(); ++i) {
        RECORD(ColliderRecord, collider, FORCE_SET_BLOCK, force_set.colliders_at + i * COLLIDER_WORDS);
        Real3 centre = Real3(collider.position);
        Real3 from = flight.position - centre + Real3(collider.velocity) * flight.seconds;
        Real3 to = flight.end - centre;
        if ((has(HAS_SOLID_COLLIDERS) || collider_count() > 1) &&
            !any_lane(moving && may_touch(collider, collider_type(i), from, to))) {
            continue;
        }
        SET_ASIDE(RECORDS_EVENTS, first);
        Touch touch = touch_collider(collider, collider_type(i), from, to, allowance);
        TAKE_BACK(RECORDS_EVENTS, first);
        Mask sooner = moving && touch.when < first.when;
        if (collider_count() == 1) {
            first = touch;
            first.when = select(sooner, touch.when, Real(NEVER));
        } else if (any_lane(sooner)) {
            first.when = select(sooner, touch.when, first.when);
            first.normal = select(sooner, touch.normal, first.normal);
            first.height = select(sooner, touch.height, first.height);
            which = select(sooner, Uint(uint(i)), which);
        }
    }
    return first;
}

// A surface's own values are looked up after the search, which then has fewer to hold.
FN Contact contact_with(Touch touch, Uint which) {
    RECORD(ColliderRecord, first, FORCE_SET_BLOCK, force_set.colliders_at);
    Contact contact;
    contact.touch = touch;
    contact.velocity = Real3(first.velocity);
    contact.restitution = Real(first.restitution);
    contact.friction = Real(first.friction);
    contact.reach = Real(first.reach);
    for (int i = 1; i < collider_count(); ++i) {
        Mask touched = which == Uint(uint(i));
        if (any_lane(touched)) {
            RECORD(ColliderRecord, collider, FORCE_SET_BLOCK, force_set.colliders_at + i * COLLIDER_WORDS);
            contact.velocity = select(touched, Real3(collider.velocity), contact.velocity);
            contact.restitution = select(touched, Real(collider.restitution), contact.restitution);
            contact.friction = select(touched, Real(collider.friction), contact.friction);
            contact.reach = select(touched, Real(collider.reach), contact.reach);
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
struct Rest {
    Real3 point;
    Real3 along;   // its velocity over the surface
    Real leaving;  // and away from it
    Real3 change;  // what the forces add to its velocity in the time left
    Real seconds;
    Real loss;
    Mask sliding;
};

// Flies to the surface and bounces, for those who are `striking`.
FN void resolve_impact(Flight flight, Contact contact, Mask striking, Real skin, INOUT(Rest) rest,
                       INOUT(Impact) impact) {
    Real3 normal = contact.touch.normal;
    Real inverse = 1.0f / max(flight.seconds, 1e-12f);
    Real3 acceleration = (flight.end_velocity - flight.velocity) * inverse;
    Real rising = dot(flight.velocity - contact.velocity, normal);
    Real lift = dot(acceleration, normal);
    Real drop = max(contact.touch.height - 2.0f * skin, 0.0f);
    Real arrival = sqrt(max(rising * rising - 2.0f * lift * drop, 0.0f));
    Real t = select(rising < 0.0f, 2.0f * drop, rising + arrival) /
             max(select(rising < 0.0f, arrival - rising, -lift), 1e-12f);
    // From within a solid, or with no fall to speak of, the contact is at once.
    t = select(contact.touch.height < 0.0f || (rising >= 0.0f && lift >= 0.0f), Real(0.0f), min(t, flight.seconds));
    Real height = contact.touch.height + (rising + 0.5f * lift * t) * t;
    Real3 point = flight.position + (flight.velocity + acceleration * (0.5f * t)) * t +
                  normal * select(height < 0.5f * skin, skin - height, Real(0.0f));
    Real3 incoming = flight.velocity + acceleration * t;

    Real outward = rising + lift * t;
    Real approach = max(-outward, 0.0f);
    Real step_gain = max(-lift, 0.0f) * (float(force_set.ticks) * force_set.tick_seconds);
    Real leaving = max(outward, contact.restitution * approach);
    // A hop that would land again within the step is no hop.
    Mask sliding = leaving <= 0.5f * step_gain;
    leaving = select(sliding, Real(0.0f), leaving);
    Real3 along =
        apply_friction(incoming - contact.velocity - normal * outward, contact.friction * max(leaving - outward, 0.0f));
    Real3 velocity = contact.velocity + along + normal * leaving;
    Real left = flight.seconds - t;
    rest.point = select(striking, point, rest.point);
    rest.along = select(striking, along, rest.along);
    rest.leaving = select(striking, leaving, rest.leaving);
    rest.change =
        select(striking, (acceleration - (velocity - incoming) * (flight.loss * inverse)) * left, rest.change);
    rest.seconds = select(striking, left, rest.seconds);
    rest.loss = select(striking, flight.loss * inverse * left, rest.loss);
    rest.sliding = !striking || sliding;

    Mask fatal = striking && contact.restitution < 0.0f;
    if (has(RECORDS_EVENTS)) {
        Mask blow = fatal || (striking && !impact.happened && approach > step_gain);
        impact.happened = impact.happened || blow;
        impact.position = select(blow, point, impact.position);
        impact.velocity = select(blow, select(fatal, incoming, velocity), impact.velocity);
        impact.normal = select(blow, normal, impact.normal);
        impact.seconds_left = select(blow, left, impact.seconds_left);
    }
    impact.fatal = impact.fatal || fatal;
}

// Replans the step from the contact on, and returns who now slides. Most contacts are of particles that already lie
// on the surface, and they have no flight to it to work out.
FN Mask rebound(INOUT(Flight) flight, Contact contact, Mask hit, INOUT(Impact) impact) {
    Real3 normal = contact.touch.normal;
    Real skin = skin_at(flight.position, contact.reach);
    Real rising = dot(flight.velocity - contact.velocity, normal);
    Rest rest;
    rest.point = flight.position;
    rest.along = flight.velocity - contact.velocity - normal * rising;
    rest.leaving = Real(0.0f);
    rest.change = flight.end_velocity - flight.velocity;
    rest.seconds = flight.seconds;
    rest.loss = flight.loss;
    rest.sliding = all_lanes();
    Mask lying = abs(contact.touch.height - 1.75f * skin) <= 1.25f * skin &&
                 abs(rising) <= -0.01f * dot(rest.change, normal) && contact.restitution >= 0.0f;
    if (any_lane(hit && !lying)) {
        resolve_impact(flight, contact, hit && !lying, skin, rest, impact);
    }
    Real pressed = select(rest.sliding, max(-dot(rest.change, normal), 0.0f), Real(0.0f));
    Real3 velocity = contact.velocity + rest.along + normal * rest.leaving;
    Real3 end_velocity = contact.velocity + normal * rest.leaving +
                         apply_friction(rest.along + rest.change + normal * pressed, contact.friction * pressed);
    flight.position = select(hit, rest.point, flight.position);
    flight.velocity = select(hit, velocity, flight.velocity);
    flight.end = select(hit, rest.point + (velocity + end_velocity) * (0.5f * rest.seconds), flight.end);
    flight.end_velocity = select(hit, end_velocity, flight.end_velocity);
    flight.seconds = rest.seconds;
    flight.loss = rest.loss;
    return hit && rest.sliding;
}

// A particle that slides on a hollow surface leaves along its tangent; this lifts it back on to the surface.
FN void settle(INOUT(Flight) flight, Mask touched) {
    for (int i = 0; i < collider_count(); ++i) {
        int type = collider_type(i);
        if (type != COLLIDER_BOWL && type != COLLIDER_TERRAIN) {
            continue;
        }
        RECORD(ColliderRecord, collider, FORCE_SET_BLOCK, force_set.colliders_at + i * COLLIDER_WORDS);
        Real3 point = flight.end - Real3(collider.position);
        Touch touch = touch_collider(collider, type, point, point, 0.0f);
        Mask sunk = touched && touch.when <= 1.0f;
        Real sinking = min(dot(flight.end_velocity - Real3(collider.velocity), touch.normal), 0.0f);
        Real depth = skin_at(flight.end, collider.reach) - touch.height;
        flight.end = select(sunk, flight.end + touch.normal * depth, flight.end);
        flight.end_velocity = select(sunk, flight.end_velocity - touch.normal * sinking, flight.end_velocity);
    }
}

FN Impact no_impact() {
    Impact impact;
    impact.happened = no_lanes();
    impact.fatal = no_lanes();
    impact.lost = no_lanes();
    impact.position = zero3();
    impact.velocity = zero3();
    impact.normal = up3();
    impact.seconds_left = Real(0.0f);
    return impact;
}

// Changes the flight's end to where the colliders let it go.
FN Impact collide(INOUT(Flight) flight, Mask flying) {
    Impact impact = no_impact();
    Mask moving = flying;
    Mask touched = no_lanes();
    Real allowance = Real(0.0f);
    for (int i = 0; i < MOST_CONTACTS; ++i) {
        Uint which = Uint(0u);
        SET_ASIDE(RECORDS_EVENTS, impact);
        Touch touch = first_touch(flight, moving, allowance, which);
        TAKE_BACK(RECORDS_EVENTS, impact);
        moving = touch.when <= 1.0f;
        if (!any_lane(moving)) {
            break;
        }
        Mask sliding = rebound(flight, contact_with(touch, which), moving, impact);
        if (has(HAS_SOLID_COLLIDERS)) {
            touched = touched || moving;
            allowance = select(sliding, 0.25f * magnitude(flight.end - flight.position), Real(0.0f));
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
        flight.end = select(moving || impact.fatal, flight.position, flight.end);
        flight.end_velocity = select(moving, flight.velocity, flight.end_velocity);
    }
    if (has(HAS_SOLID_COLLIDERS) && any_lane(touched)) {
        settle(flight, touched && !impact.fatal);
    }
    return impact;
}
