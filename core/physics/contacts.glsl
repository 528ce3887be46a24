// Changes a particle's trajectory at a contact with a surface: a bounce, or a slide.

// A particle's motion through the rest of a step. The chord runs from `position` to `end`.
struct Trajectory {
    Real3 position;
    Real3 velocity;
    Real3 end;
    Real3 end_velocity;
    Real seconds;    // The time from `position` to `end`.
    Real drag_loss;  // The fraction of the velocity that drag removes in that time.
};

// The collision that a step reports: its first impact, or the one that kills. A resting contact is not an impact. Only
// `fatal` and `out_of_range` are set for an emitter that records no events.
struct Impact {
    Mask happened;
    Mask fatal;         // The particle hit a collider that kills.
    Mask out_of_range;  // The position or velocity grew too large for the arithmetic. integrate() sets this.
    Real3 position;
    Real3 velocity;     // The velocity after the bounce, or before a fatal impact.
    Uint normal;        // It is packed by pack_normal().
    Real seconds_left;  // The time from the impact to the end of the trajectory.
    Uint count;         // The number of impacts in the step. It is set only for an emitter that records events.
};

FN Impact no_impact() {
    Impact impact;
    impact.happened = no_lanes();
    impact.fatal = no_lanes();
    impact.out_of_range = no_lanes();
    impact.position = zero3();
    impact.velocity = zero3();
    impact.normal = Uint(0u);
    impact.seconds_left = Real(0.0f);
    impact.count = Uint(0u);
    return impact;
}

// How the collider of a contact turns. It is set only with HAS_CHANGING_COLLIDERS.
struct Turning {
    Real3 spin;            // As in ColliderRecord.
    Real3 pivot;           // The collider's position at the start of the trajectory.
    Real3 pivot_velocity;  // In units/s.
    Real advance;          // As in sweep_collider().
    Real lead;             // The time from the start of the trajectory to the moment of the hit's normal.
    Real speed_error;      // The speed with which a particle that only slides may seem to approach the surface.
};

// A hit, with the properties of the collider that was hit.
struct Contact {
    SweepHit hit;
    Real3 velocity;  // The velocity of the surface.
    Real restitution;
    Real friction;
    Real coordinate_scale;
    Mask concave;  // The collider is a terrain, or a sphere that keeps particles in.
    Mask crowded;  // Another collider is near the trajectory.
    Turning turning;
};

// Returns the gap that is kept between a particle and a surface. It is a few rounding errors of the coordinates, so
// that a resting particle never tests as inside.
FN Real skin_at(Real3 point, Real coordinate_scale) {
    return (abs(point.x) + abs(point.y) + abs(point.z) + coordinate_scale) * 1e-6f;
}

// Returns whether the trajectory starts on the surface that it hits, or inside it.
FN Mask starts_touching(SweepHit hit, Real skin) { return hit.height <= 3.0f * skin; }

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

// Returns the velocity after a bounce at `point`, `t` seconds into the trajectory, from a collider that turns. The
// sweep has treated the collider as translating. This uses the normal and the surface's velocity of that place and
// moment, and sets `normal` to the former.
FN Real3 rebound_from_turning(Contact contact, Real3 point, Real t, Real3 incoming, INOUT(Real3) normal) {
    Turning turning = contact.turning;
    Real3 arm = point - turning.pivot - turning.pivot_velocity * t;
    Real3 surface_velocity =
        flatten_if_planar(turning.pivot_velocity + cross(turning.spin, arm)) + normal * turning.advance;
    normal = unit_or(flatten_if_planar(normal - cross(turning.spin, normal) * (turning.lead - t)), normal);
    Real speed = dot(incoming - surface_velocity, normal);
    Real impulse = (1.0f + contact.restitution) * max(-speed, 0.0f);
    return surface_velocity + normal * (speed + impulse) +
           apply_friction(incoming - surface_velocity - normal * speed, contact.friction * impulse);
}

// Moves the `impacting` particles to the surface and bounces them, updating `response` and `impact`. The caller must
// have saved `impact` to shared memory.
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
    Real speed_per_step = max(-normal_acceleration, 0.0f) * (float(force_set.ticks) * force_set.tick_seconds);
    if (has(HAS_CHANGING_COLLIDERS)) {
        speed_per_step =
            speed_per_step + select(starts_touching(contact.hit, skin), contact.turning.speed_error, Real(0.0f));
    }

    // The parabola can meet the surface well after the chord does, and the sweep has not cleared that last stretch. If
    // another collider may be there, the particle flies only as far as was swept. One that is about to come to rest
    // settles on to the surface over the rest of the trajectory.
    Mask settling = no_lanes();
    Mask flying = no_lanes();
    if (any_lane(impacting && contact.crowded)) {
        Real swept = contact.hit.fraction * trajectory.seconds;
        Real unswept = (t - swept) * magnitude(trajectory.velocity - contact.velocity + acceleration * t);
        Real sag = abs(normal_acceleration) * trajectory.seconds * trajectory.seconds * 0.125f;
        Mask at_risk = contact.crowded && contact.restitution >= 0.0f && unswept > 0.25f * sag + 4.0f * skin;
        settling = at_risk && impact_speed <= 0.5f * speed_per_step;
        flying = at_risk && !settling;
        t = select(settling, Real(0.0f), select(flying, swept, t));
    }
    Real height = contact.hit.height + (start_speed + 0.5f * normal_acceleration * t) * t;
    Real3 point = trajectory.position + (trajectory.velocity + acceleration * (0.5f * t)) * t +
                  normal * select(height < 0.5f * skin, skin - height, Real(0.0f));
    Real3 incoming = trajectory.velocity + acceleration * t;

    // Apply restitution along the normal, and friction along the surface.
    Real contact_speed = start_speed + normal_acceleration * t;
    Real approach = max(-contact_speed, 0.0f);
    Real normal_speed = max(contact_speed, contact.restitution * approach);
    // A bounce so low that it would land again within one step becomes a slide.
    Mask sliding = normal_speed <= 0.5f * speed_per_step && !flying;
    normal_speed = select(sliding, Real(0.0f), normal_speed);
    if (any_lane(settling || flying)) {
        normal_speed = select(settling, -drop * inverse, select(flying, contact_speed, normal_speed));
    }
    Real3 tangent_velocity = apply_friction(incoming - contact.velocity - normal * contact_speed,
                                            contact.friction * max(normal_speed - contact_speed, 0.0f));
    if (has(HAS_CHANGING_COLLIDERS)) {
        Mask refined = impacting && !sliding && !flying && dot(contact.turning.spin, contact.turning.spin) > 0.0f;
        if (any_lane(refined)) {
            Real3 true_normal = normal;
            Real3 rebound = rebound_from_turning(contact, point, t, incoming, true_normal) - contact.velocity;
            Real rebound_speed = dot(rebound, normal);
            // A grazing bounce keeps the first estimate, which is sure to leave the surface that was swept.
            refined = refined && rebound_speed > 0.5f * max(speed_per_step, normal_speed);
            normal_speed = select(refined, rebound_speed, normal_speed);
            tangent_velocity = select(refined, rebound - normal * rebound_speed, tangent_velocity);
            normal = select(refined, true_normal, normal);
        }
    }
    Real3 velocity = contact.velocity + tangent_velocity + contact.hit.normal * normal_speed;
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

    if (has(RECORDS_EVENTS)) {
        // Report an impact only if it is fatal, or faster than the forces alone could cause. A resting particle feels
        // them for one step, and may first fall through the skin.
        Real excess = approach - speed_per_step;
        Mask fatal = impacting && contact.restitution < 0.0f;
        Mask strikes =
            fatal || (impacting && !flying && excess * abs(excess) > -6.0f * skin * min(normal_acceleration, 0.0f));
        RESTORE_FROM_SHARED(RECORDS_EVENTS, impact);
        Mask reported = fatal || (strikes && !impact.happened);
        impact.count = select(strikes, impact.count + 1u, impact.count);
        impact.happened = impact.happened || reported;
        impact.position = select(reported, point, impact.position);
        impact.velocity = select(reported, select(fatal, incoming, velocity), impact.velocity);
        impact.normal = select(reported, pack_normal(normal), impact.normal);
        impact.seconds_left = select(reported, seconds_left, impact.seconds_left);
        SAVE_TO_SHARED(RECORDS_EVENTS, impact);
    }
}

// Replaces the trajectory of the `colliding` particles with the part that follows the contact, and returns the
// particles that now slide. Most contacts are of particles that already rest on the surface, and those skip
// resolve_impact().
FN Mask resolve_contact(INOUT(Trajectory) trajectory, Contact contact, Mask colliding, Real skin,
                        INOUT(Impact) impact) {
    Real3 normal = contact.hit.normal;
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

// The last two surfaces that a particle has touched at the same moment as its present contact. A zero normal means
// none.
struct Supports {
    Real3 latest;  // A surface's normal.
    Real3 earlier;
    Real latest_speed;  // That surface's speed along its normal.
    Real earlier_speed;
    Uint repeats;  // The number of consecutive contacts that have had no flight before them.
};

FN Supports no_supports() {
    Supports supports;
    supports.latest = zero3();
    supports.earlier = zero3();
    supports.latest_speed = Real(0.0f);
    supports.earlier_speed = Real(0.0f);
    supports.repeats = Uint(0u);
    return supports;
}

// Returns the supports for the contact after this one. `progressed` marks particles that have flown to this one.
FN Supports add_support(Supports before, Contact contact, Mask touching, Mask progressed) {
    Supports supports;
    supports.latest = contact.hit.normal;
    supports.latest_speed = dot(contact.velocity, contact.hit.normal);
    supports.earlier = select(touching, before.latest, zero3());
    supports.earlier_speed = select(touching, before.latest_speed, Real(0.0f));
    supports.repeats = select(progressed, Uint(0u), before.repeats + 1u);
    return supports;
}

// Two surfaces count as parallel if the squared sine of the angle between them is less than this.
CONSTANT float PARALLEL_LIMIT = 1e-4f;

FN Mask are_opposed(Real3 normal, Real3 other) { return dot(normal, other) < 0.5f * PARALLEL_LIMIT - 1.0f; }

// Returns the shortest vector whose dot products with `a` and `b` are at least `a_need` and `b_need`. It disregards a
// direction that is too short.
FN Real3 least_deflection(Real3 a, Real3 b, Real a_need, Real b_need) {
    Real aa = dot(a, a);
    Real bb = dot(b, b);
    Real ab = dot(a, b);
    Real a_alone = select(aa > PARALLEL_LIMIT, max(a_need, 0.0f) / max(aa, PARALLEL_LIMIT), Real(0.0f));
    Real b_alone = select(bb > PARALLEL_LIMIT, max(b_need, 0.0f) / max(bb, PARALLEL_LIMIT), Real(0.0f));
    Mask needs_b = bb > PARALLEL_LIMIT && a_alone * ab < b_need;
    Mask needs_a = aa > PARALLEL_LIMIT && b_alone * ab < a_need;
    Mask only_b = needs_b && !needs_a;
    Real area = aa * bb - ab * ab;
    Real scale = 1.0f / max(area, 1e-12f);
    Mask both = needs_a && needs_b && area > PARALLEL_LIMIT * aa * bb;
    return a * select(both, (a_need * bb - b_need * ab) * scale, select(only_b, Real(0.0f), a_alone)) +
           b * select(both, (b_need * aa - a_need * ab) * scale, select(only_b, b_alone, Real(0.0f)));
}

// A contact may push a particle into another surface that it is touching. Resolving the two in turn would never end, so
// this deflects the particle along the crease between them, or holds it in the corner of three. It moves the `touching`
// particles, and also changes the velocity of those that are `sliding`.
FN void follow_crease(INOUT(Trajectory) trajectory, Contact contact, Supports supports, Mask touching, Mask sliding,
                      Real skin) {
    // The needs are the speeds with which the particle would enter each support.
    Real latest_end_need = supports.latest_speed - dot(trajectory.end_velocity, supports.latest);
    Real earlier_end_need = supports.earlier_speed - dot(trajectory.end_velocity, supports.earlier);
    Mask pressed = touching && sliding && max(latest_end_need, earlier_end_need) * trajectory.seconds > 0.1f * skin;
    Mask lifted = touching && contact.hit.height < 0.5f * skin;
    if (!any_lane(pressed || lifted)) {
        return;
    }
    Real latest_need = supports.latest_speed - dot(trajectory.velocity, supports.latest);
    Real earlier_need = supports.earlier_speed - dot(trajectory.velocity, supports.earlier);
    // Deflections lie along the surface, so that they do not undo the contact.
    Real3 normal = contact.hit.normal;
    Real latest_cosine = dot(supports.latest, normal);
    Real earlier_cosine = dot(supports.earlier, normal);
    Real3 a = supports.latest - normal * latest_cosine;
    Real3 b = supports.earlier - normal * earlier_cosine;
    // The walls of a crease press harder than they would alone, which adds friction along it.
    Real inverse_sine = reciprocal_sqrt(max(dot(a, a), PARALLEL_LIMIT));
    Real3 along = cross(normal, a) * inverse_sine;
    Real limit = contact.friction * max(latest_end_need, 0.0f) * (1.0f - latest_cosine) * inverse_sine * inverse_sine;
    Real3 braking = along * clamp(dot(contact.velocity - trajectory.end_velocity, along), -limit, limit);
    Real3 change = braking + least_deflection(a, b, latest_end_need, earlier_end_need - dot(braking, b));
    trajectory.end_velocity = select(pressed, trajectory.end_velocity + change, trajectory.end_velocity);
    trajectory.end = select(pressed, trajectory.end + change * (0.5f * trajectory.seconds), trajectory.end);

    change = least_deflection(a, b, latest_need, earlier_need);
    trajectory.velocity = select(pressed, trajectory.velocity + change, trajectory.velocity);
    trajectory.end = select(pressed, trajectory.end + change * (0.5f * trajectory.seconds), trajectory.end);

    if (any_lane(lifted)) {
        Real lift = skin - contact.hit.height;
        change = least_deflection(a, b, -lift * latest_cosine, -lift * earlier_cosine);
        trajectory.position = select(lifted, trajectory.position + change, trajectory.position);
        trajectory.end = select(lifted, trajectory.end + change, trajectory.end);
    }
}

// Replaces the bounces of a particle that rattles between surfaces with their average. The particle keeps its velocity,
// but travels only along the surface.
FN void skip_bounces(INOUT(Trajectory) trajectory, Contact contact, Mask rattling, Real skin) {
    Real3 travel = trajectory.end - trajectory.position - contact.velocity * trajectory.seconds;
    // The extra skin lets a few of these clear both walls of a crease.
    Real3 end = trajectory.end + contact.hit.normal * (max(-dot(travel, contact.hit.normal), 0.0f) + skin);
    trajectory.end = select(rattling, end, trajectory.end);
}
