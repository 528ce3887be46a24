// Continuous collision detection and response.
//
// The chord of a particle's trajectory is swept against the colliders to find the first surface in its way. The time of
// impact then comes from the trajectory's parabola over that surface's tangent plane, so a bounce does not depend on
// the length of the step. The rest of the trajectory is then recomputed and swept again, until it is clear.
//
// The host divides a step into segments, in each of which every collider moves steadily and turns only a little. A
// particle sees a turning collider in the pose that it has at the segment's end, translating with the velocity of the
// point where the particle starts. So the particle starts and ends each segment on the true side of every surface.

// A particle that has been swept against this many surfaces in one step is rattling. See skip_bounces().
CONSTANT int MAX_SWEEPS = 16384;
// A repeat is a contact that follows another with no flight between them. After the first number of repeats a particle
// stops bouncing, and after the second it is trapped.
CONSTANT uint MAX_BOUNCING_REPEATS = 32u;
CONSTANT uint MAX_REPEATS = 48u;
CONSTANT uint NO_COLLIDER = 0xffffffffu;

// One particle's part in a segment of the step. Only `colliders_at` is used without HAS_CHANGING_COLLIDERS.
struct Segment {
    int colliders_at;  // The first of the segment's ColliderRecords, in the force set's block.
    Real3 start;       // The particle's position when it begins to move in the segment.
    Real seconds;      // The time from then to the segment's end.
    Real overrun;      // The part of that time that follows the particle's death.
};

FN bool is_concave(int type) {
    return has(HAS_SOLID_COLLIDERS) && (type == COLLIDER_INVERTED_SPHERE || type == COLLIDER_TERRAIN);
}

FN int segment_count() { return has(HAS_CHANGING_COLLIDERS) ? force_set.segment_count : 1; }

// Returns the mean velocity, over the segment, of the point that moves with the collider from the particle's start.
FN Real3 carrying_velocity(ColliderRecord collider, Segment segment) {
    Real3 velocity = Real3(collider.velocity);
    if (!has(HAS_CHANGING_COLLIDERS) || !is_nonzero(collider.spin)) {
        return velocity;
    }
    // This is Cayley's formula for a rotation.
    Real3 spin = Real3(collider.spin);
    Real3 swing = cross(spin, segment.start - Real3(collider.position) + velocity * segment.seconds);
    Real half_time = 0.5f * segment.seconds;
    return velocity +
           (swing + cross(spin, swing) * half_time) * (1.0f / (1.0f + dot(spin, spin) * half_time * half_time));
}

// Returns a path that takes `seconds`, as it is seen from a collider that translates at `velocity`.
FN Chord relative_chord(ColliderRecord collider, Real3 velocity, Segment segment, Real3 from, Real3 to, Real seconds) {
    Chord chord;
    chord.from_lead = seconds;
    chord.to_lead = Real(0.0f);
    chord.to = to - Real3(collider.position);
    if (has(HAS_CHANGING_COLLIDERS)) {
        chord.from_lead = seconds + segment.overrun;
        chord.to_lead = segment.overrun;
        chord.to = chord.to + velocity * segment.overrun;
    }
    chord.from = from - Real3(collider.position);
    if (force_set.colliders_move != 0u) {
        chord.from = chord.from + velocity * chord.from_lead;
    }
    return chord;
}

// The earliest hit of a trajectory on any collider.
struct FirstHit {
    SweepHit hit;
    Uint index;    // The index of the collider that was hit.
    Real advance;  // As in sweep_collider().
    Mask crowded;  // The trajectory comes near more than one collider.
};

// Sweeps the trajectory against every collider except `ignored`.
FN FirstHit earliest_hit(Trajectory trajectory, Segment segment, Mask moving, Uint ignored, Real tolerance) {
    FirstHit first;
    first.hit = no_hit();
    first.index = Uint(0u);
    first.advance = Real(0.0f);
    first.crowded = no_lanes();
    Mask any_near = no_lanes();
    for (int i = 0; i < collider_count(); ++i) {
        RECORD(ColliderRecord, collider, FORCE_SET_BLOCK, segment.colliders_at + i * COLLIDER_WORDS);
        Real3 velocity = carrying_velocity(collider, segment);
        Chord chord =
            relative_chord(collider, velocity, segment, trajectory.position, trajectory.end, trajectory.seconds);
        Mask is_near = moving;
        if (has(HAS_SOLID_COLLIDERS) || collider_count() > 1) {
            is_near = moving && may_hit(collider, collider_type(i), chord);
            if (!any_lane(is_near)) {
                continue;
            }
            is_near = is_near && ignored != Uint(uint(i));
            if (!any_lane(is_near)) {
                continue;
            }
            first.crowded = first.crowded || (any_near && is_near);
            any_near = any_near || is_near;
        }
        Real advance = Real(0.0f);
        SAVE_TO_SHARED(HAS_SOLID_COLLIDERS, first.hit);
        SweepHit hit = sweep_collider(collider, collider_type(i), chord, velocity.z, tolerance, advance);
        RESTORE_FROM_SHARED(HAS_SOLID_COLLIDERS, first.hit);
        Mask earlier = is_near && hit.fraction < first.hit.fraction;
        if (collider_count() == 1) {
            first.hit = hit;
            first.hit.fraction = select(earlier, hit.fraction, Real(MISS_FRACTION));
            first.advance = advance;
        } else if (any_lane(earlier)) {
            first.hit.fraction = select(earlier, hit.fraction, first.hit.fraction);
            first.hit.normal = select(earlier, hit.normal, first.hit.normal);
            first.hit.height = select(earlier, hit.height, first.hit.height);
            first.advance = select(earlier, advance, first.advance);
            first.index = select(earlier, Uint(uint(i)), first.index);
        }
    }
    return first;
}

// Returns the velocity of a surface, given the collider's carrying velocity.
FN Real3 surface_velocity_of(Real3 velocity, Real3 normal, Real advance) {
    return has(HAS_CHANGING_COLLIDERS) ? flatten_if_planar(velocity) + normal * advance : velocity;
}

// Looks up the collider's properties. Doing this after the search lets the search use fewer registers.
FN Contact make_contact(Trajectory trajectory, Segment segment, FirstHit found) {
    RECORD(ColliderRecord, first, FORCE_SET_BLOCK, segment.colliders_at);
    Real3 velocity = carrying_velocity(first, segment);
    Contact contact;
    contact.hit = found.hit;
    contact.crowded = found.crowded;
    contact.concave = is_concave(collider_type(0)) ? found.index == Uint(0u) : no_lanes();
    contact.restitution = Real(first.restitution);
    contact.friction = Real(first.friction);
    contact.coordinate_scale = Real(first.coordinate_scale);
    Turning turning;
    turning.spin = Real3(first.spin);
    turning.pivot = Real3(first.position);
    turning.pivot_velocity = Real3(first.velocity);
    for (int i = 1; i < collider_count(); ++i) {
        Mask selected = found.index == Uint(uint(i));
        if (any_lane(selected)) {
            RECORD(ColliderRecord, collider, FORCE_SET_BLOCK, segment.colliders_at + i * COLLIDER_WORDS);
            velocity = select(selected, carrying_velocity(collider, segment), velocity);
            contact.concave = is_concave(collider_type(i)) ? contact.concave || selected : contact.concave;
            contact.restitution = select(selected, Real(collider.restitution), contact.restitution);
            contact.friction = select(selected, Real(collider.friction), contact.friction);
            contact.coordinate_scale = select(selected, Real(collider.coordinate_scale), contact.coordinate_scale);
            turning.spin = select(selected, Real3(collider.spin), turning.spin);
            turning.pivot = select(selected, Real3(collider.position), turning.pivot);
            turning.pivot_velocity = select(selected, Real3(collider.velocity), turning.pivot_velocity);
        }
    }
    contact.velocity = surface_velocity_of(velocity, found.hit.normal, found.advance);
    turning.advance = found.advance;
    turning.lead = trajectory.seconds + segment.overrun;
    turning.pivot = turning.pivot - turning.pivot_velocity * turning.lead;
    // This bounds the Coriolis and centripetal accelerations, times the segment's length.
    turning.speed_error =
        magnitude(turning.spin) * segment.seconds *
        (2.0f * magnitude(trajectory.velocity - velocity) + magnitude(velocity - turning.pivot_velocity));
    contact.turning = turning;
    return contact;
}

// Takes the bounce out of a contact where the particle has no room for one. If the particle is crushed between two
// surfaces, one must give way, and becomes `ignored`. A collider that keeps particles out does so before any other.
FN void handle_crushing(INOUT(Contact) contact, Uint collider_index, Supports supports, Mask touching,
                        INOUT(Uint) ignored) {
    Mask crushed = touching && are_opposed(contact.hit.normal, supports.latest);
    Mask inelastic = crushed || (touching && supports.repeats > Uint(MAX_BOUNCING_REPEATS));
    if (!any_lane(inelastic)) {
        return;
    }
    contact.restitution = select(inelastic, min(contact.restitution, 0.0f), contact.restitution);
    Mask gives_way = are_opposed(supports.latest, supports.earlier);
    for (int i = 0; i < collider_count(); ++i) {
        if (collider_type(i) == COLLIDER_SPHERE || collider_type(i) == COLLIDER_BOX) {
            gives_way = gives_way || collider_index == Uint(uint(i));
        }
    }
    ignored = select(crushed && gives_way && ignored == Uint(NO_COLLIDER), collider_index, ignored);
}

// Ends the trajectory of a particle that no repeat has freed, so that it moves with the last surface that it touched.
// Returns the particles that still move.
FN Mask stop_if_trapped(INOUT(Trajectory) trajectory, Contact contact, Mask moving, Uint repeats) {
    Mask trapped = moving && repeats > Uint(MAX_REPEATS);
    if (any_lane(trapped)) {
        trajectory.end = select(trapped, trajectory.position + contact.velocity * trajectory.seconds, trajectory.end);
        trajectory.end_velocity = select(trapped, trajectory.velocity, trajectory.end_velocity);
    }
    return moving && !trapped;
}

// Moves the end of a trajectory back on to a concave surface. A sliding particle follows the tangent, which takes it
// through a terrain or through a sphere that keeps particles in. It returns the particles that it has moved, and sets
// `terrain_index` for those that were in a terrain.
FN Mask depenetrate(INOUT(Trajectory) trajectory, Segment segment, Mask collided, INOUT(Uint) terrain_index) {
    Mask moved = no_lanes();
    for (int i = 0; i < collider_count(); ++i) {
        int type = collider_type(i);
        if (!is_concave(type)) {
            continue;
        }
        RECORD(ColliderRecord, collider, FORCE_SET_BLOCK, segment.colliders_at + i * COLLIDER_WORDS);
        Real3 velocity = carrying_velocity(collider, segment);
        Chord point = relative_chord(collider, velocity, segment, trajectory.end, trajectory.end, Real(0.0f));
        point.from = point.to;
        Real advance = Real(0.0f);
        SweepHit hit = sweep_collider(collider, type, point, velocity.z, Real(0.0f), advance);
        Mask penetrating = collided && hit.fraction <= 1.0f;
        Real inward_speed =
            min(dot(trajectory.end_velocity - surface_velocity_of(velocity, hit.normal, advance), hit.normal), 0.0f);
        Real depth = skin_at(trajectory.end, collider.coordinate_scale) - hit.height;
        trajectory.end = select(penetrating, trajectory.end + hit.normal * depth, trajectory.end);
        trajectory.end_velocity =
            select(penetrating, trajectory.end_velocity - hit.normal * inward_speed, trajectory.end_velocity);
        moved = moved || penetrating;
        if (type == COLLIDER_TERRAIN) {
            terrain_index = select(penetrating, Uint(uint(i)), terrain_index);
        }
    }
    return moved;
}

// Resolves the contacts of the `candidates` in one segment, and changes the trajectory's end to match.
FN void resolve_contacts(INOUT(Trajectory) trajectory, Segment segment, Mask candidates, INOUT(Impact) impact) {
    Mask moving = candidates;
    Mask collided = no_lanes();
    Mask killed = no_lanes();
    Real tolerance = Real(0.0f);
    Uint ignored = Uint(NO_COLLIDER);
    Supports supports = no_supports();
    SAVE_TO_SHARED(RECORDS_EVENTS, impact);
    SAVE_TO_SHARED(HAS_SOLID_COLLIDERS, supports);
    for (int sweeps = 0; true; sweeps += collider_count() * segment_count()) {
        SAVE_TO_SHARED(HAS_SOLID_COLLIDERS, trajectory.velocity);
        FirstHit first = earliest_hit(trajectory, segment, moving, ignored, tolerance);
        RESTORE_FROM_SHARED(HAS_SOLID_COLLIDERS, trajectory.velocity);
        moving = first.hit.fraction <= 1.0f;
        if (!any_lane(moving)) {
            if (!has(HAS_SOLID_COLLIDERS) || !any_lane(collided)) {
                break;
            }
            // If the end now moves, it must be swept against the other colliders again. That makes no new bounces.
            moving = depenetrate(trajectory, segment, collided && !killed, ignored);
            if (collider_count() == 1 || !any_lane(moving)) {
                break;
            }
            collided = no_lanes();
            tolerance = Real(0.0f);
            supports = no_supports();
            SAVE_TO_SHARED(HAS_SOLID_COLLIDERS, supports);
            sweeps = MAX_SWEEPS;
            continue;
        }
        Contact contact = make_contact(trajectory, segment, first);
        Real skin = skin_at(trajectory.position, contact.coordinate_scale);
        Mask touching = moving && starts_touching(first.hit, skin);
        killed = killed || (moving && contact.restitution < 0.0f);
        Mask resolved = moving;
        if (sweeps >= MAX_SWEEPS) {
            resolved = moving && killed;
            skip_bounces(trajectory, contact, moving && !resolved, skin);
        } else if (sweeps > 0 && any_lane(touching)) {
            RESTORE_FROM_SHARED(HAS_SOLID_COLLIDERS, supports);
            handle_crushing(contact, first.index, supports, touching, ignored);
        }
        Real seconds = trajectory.seconds;
        Mask sliding = no_lanes();
        if (any_lane(resolved)) {
            sliding = resolve_contact(trajectory, contact, resolved, skin, impact);
        }
        // A particle cannot return to a convex collider within a segment, unless another sends it back.
        if (collider_count() == 1 && !is_concave(collider_type(0))) {
            break;
        }
        moving = moving && !killed;
        RESTORE_FROM_SHARED(HAS_SOLID_COLLIDERS, supports);
        Supports before = supports;
        supports = add_support(before, contact, touching, !touching && trajectory.seconds < seconds);
        SAVE_TO_SHARED(HAS_SOLID_COLLIDERS, supports);
        if (sweeps > 0) {
            moving = stop_if_trapped(trajectory, contact, moving, supports.repeats);
            follow_crease(trajectory, contact, before, moving && touching && resolved, sliding, skin);
        }
        if (has(HAS_SOLID_COLLIDERS)) {
            collided = collided || (resolved && contact.concave);
            // A sliding particle may sink a little into a concave surface without a new hit. depenetrate() corrects
            // that.
            tolerance = Real(0.0f);
            if (any_lane(sliding && contact.concave)) {
                tolerance = select(sliding && contact.concave, 0.25f * magnitude(trajectory.end - trajectory.position),
                                   tolerance);
            }
        }
    }
    RESTORE_FROM_SHARED(RECORDS_EVENTS, impact);
    impact.fatal = impact.fatal || killed;
    // A particle that was killed stops at its last contact.
    if (any_lane(killed)) {
        trajectory.end = select(killed, trajectory.position, trajectory.end);
    }
}

// Returns the first `seconds` of a trajectory, or all of it if it is no longer than that.
FN Trajectory first_part(Trajectory whole, Real seconds) {
    Mask cut = seconds < whole.seconds;
    Real share = min(seconds, whole.seconds) / max(whole.seconds, TINY);
    Real3 change = whole.end_velocity - whole.velocity;
    // The path is a parabola, unless drag is so strong that the velocity changes at once.
    Real bulge = 0.5f * seconds * (1.0f - share) * (1.0f - whole.drag_loss);
    Trajectory part = whole;
    part.end = select(cut, lerp(whole.position, whole.end, share) - change * bulge, whole.end);
    part.end_velocity = select(cut, whole.velocity + change * share, whole.end_velocity);
    part.seconds = min(seconds, whole.seconds);
    part.drag_loss = whole.drag_loss * share;
    return part;
}

// Removes the first `seconds` from a trajectory, and makes the rest continue from `actual`, which is that part after
// its contacts.
FN void continue_from(INOUT(Trajectory) whole, Real seconds, Trajectory actual) {
    Trajectory expected = first_part(whole, seconds);
    Real3 kick = actual.end_velocity - expected.end_velocity;
    whole.position = actual.end;
    whole.velocity = actual.end_velocity;
    whole.seconds = whole.seconds - expected.seconds;
    whole.drag_loss = whole.drag_loss - expected.drag_loss;
    Mask finished = whole.seconds <= 0.0f;
    Real3 shift = actual.end - expected.end + kick * (whole.seconds * (1.0f - 0.5f * whole.drag_loss));
    whole.end = select(finished, actual.end, whole.end + shift);
    whole.end_velocity = select(finished, actual.end_velocity, whole.end_velocity + kick * (1.0f - whole.drag_loss));
}

// Resolves every contact of the `candidates`, whose trajectory starts at the tick `since`. It changes the trajectory's
// end to match.
FN Impact collide(INOUT(Trajectory) trajectory, Mask candidates, Uint since) {
    Impact impact = no_impact();
    Real pass_left = seconds_of(end_tick() - since);
    for (int k = 0; k < segment_count(); ++k) {
        Segment segment;
        segment.colliders_at = force_set.colliders_at;
        segment.start = trajectory.position;
        segment.seconds = pass_left;
        segment.overrun = Real(0.0f);
        Trajectory part = trajectory;
        Mask moving = candidates;
        if (has(HAS_CHANGING_COLLIDERS)) {
            bool last = k + 1 == segment_count();
            if (!last) {
                int at = force_set.segments_at + k * (SEGMENT_COLLIDERS_AT + collider_count() * COLLIDER_WORDS);
                RECORD(SegmentRecord, record, FORCE_SET_BLOCK, at);
                segment.colliders_at = at + SEGMENT_COLLIDERS_AT;
                segment.seconds = max(pass_left - record.pass_left, 0.0f);
            }
            pass_left = pass_left - segment.seconds;
            part = first_part(trajectory, segment.seconds);
            segment.overrun = segment.seconds - part.seconds;
            // A particle that is born at the very end of the step must still be moved out of any solid.
            moving =
                candidates && !impact.fatal && (part.seconds > 0.0f || (last ? segment.seconds <= 0.0f : no_lanes()));
            impact.seconds_left = impact.seconds_left + part.seconds;
        }
        resolve_contacts(part, segment, moving, impact);
        if (has(HAS_CHANGING_COLLIDERS)) {
            continue_from(trajectory, segment.seconds, part);
        } else {
            trajectory = part;
        }
    }
    return impact;
}
