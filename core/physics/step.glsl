// Takes one particle through one pass: its birth, motion, collisions, events and death.

// Adds a local-space emitter's motion to a particle's trajectory, for the part of the step in which the particle moves.
// That part begins at the tick `since`. The emitter's jump applies only to particles that were born before this pass.
FN void move_with_emitter(INOUT(Trajectory) trajectory, Mask born_earlier, Uint since) {
    Real3 from = Real3(emitter.path.from);
    Real3 jump = select(born_earlier, Real3(emitter.path.jump), zero3());
    trajectory.position = trajectory.position + jump;
    trajectory.end = trajectory.end + jump;
    Real share = trajectory.seconds * (1.0f / (float(force_set.ticks) * force_set.tick_seconds));
    Real3 shift = Real3(emitter.path.delta);
    if (emitter.path.rotated != 0u) {
        Quaternion undo_old_rotation = inverse_of(emitter.path.rotation_from);
        Quaternion new_rotation = quaternion_of(emitter.path.rotation_to);
        Real elapsed = to_real(since - force_set.start) * (1.0f / float(force_set.ticks));
        Real3 offset = trajectory.end - from - Real3(emitter.path.jump) - shift * elapsed;
        shift = shift + rotate(new_rotation, rotate(undo_old_rotation, offset)) - offset;
        trajectory.end_velocity = lerp(trajectory.end_velocity,
                                       rotate(new_rotation, rotate(undo_old_rotation, trajectory.end_velocity)), share);
    }
    trajectory.end = trajectory.end + shift * share;
}

// Returns p after it has moved for `seconds` at constant velocity.
FN Particle drifted(Particle p, Real seconds) {
    Particle later = p;
    later.position = p.position + p.velocity * seconds;
    return later;
}

// Returns the time within a step, in seconds, at which the forces are evaluated. A tracer uses the midpoint rule, and
// finds the midpoint with its previous velocity.
FN Real force_time_of(Real drift_before, Real seconds) { return has(IS_TRACER) ? 0.5f * seconds : drift_before; }

FN Real3 limit_speed(Real3 velocity) {
    if (!has(HAS_SPEED_LIMIT)) {
        return velocity;
    }
    Real speed = max(magnitude(velocity), TINY);
    return velocity * (min(speed, force_set.speed_limit) / speed);
}

// Returns the velocity that p's forces and drag act on. For a tracer that has one of its own, it is relative to `flow`.
FN Real3 own_velocity_of(Particle p, Real3 flow) {
    if (!has(HAS_OWN_VELOCITY)) {
        return p.velocity;
    }
    StreamValue stored = read_stream(STREAM_OWN_VELOCITY);
    return stored.xyz - flow * from_bits(stored.w);
}

FN void store_own_velocity(Mask where, Real3 own_velocity) {
    if (has(HAS_OWN_VELOCITY)) {
        write_stream(STREAM_OWN_VELOCITY, where, make_stream_value(own_velocity, Uint(0u)));
    }
}

// Moves p for `seconds` from the tick `since`, by drift-kick-drift, and resolves its collisions. `weights` must be for
// that duration and the force set's constant drag. `born_earlier` marks particles that were born before this pass. The
// new state is valid only in lanes that are `moving` and not out of range. `emitter_velocity` receives the velocity
// that a local-space particle has from its emitter's motion, which its stored velocity excludes. `own_velocity`
// receives what to pass to store_own_velocity().
FN Impact integrate(INOUT(Particle) p, Mask moving, Mask born_earlier, Uint since, Real seconds, Weights weights,
                    INOUT(Real3) emitter_velocity, INOUT(Real3) own_velocity) {
    // Drift to the point where the forces are evaluated.
    Real drift_before = force_time_of(weights.drift_before, seconds);
    Particle midway = drifted(p, drift_before);
    ForceSum forces = accumulate_forces(midway, since, drift_before);
    Weights used = weights;
    Real3 own_before = own_velocity_of(p, forces.flow);
    if (has(HAS_VARYING_DRAG)) {
        // Quadratic drag is treated as linear drag at the mid-step speed, which is estimated implicitly.
        Real half_step = 0.5f * seconds;
        Real slowing = 1.0f + (forces.drag + forces.quadratic_drag * magnitude(own_before)) * half_step;
        Real speed = magnitude(own_before + forces.acceleration * half_step) / slowing;
        used = step_weights(forces.drag + forces.quadratic_drag * speed, seconds);
        midway = drifted(p, used.drift_before);
    }
    // Kick the velocity, then drift to the end of the step.
    Trajectory trajectory;
    trajectory.position = p.position;
    trajectory.velocity = p.velocity;
    trajectory.seconds = seconds;
    trajectory.end_velocity = flatten_if_planar(own_before * used.decay + forces.acceleration * used.gain);
    if (has(HAS_OWN_VELOCITY)) {
        // Such a tracer moves as it would in still air, and the flow is added to that.
        own_velocity = limit_speed(trajectory.end_velocity);
        trajectory.velocity = limit_speed(flatten_if_planar(forces.flow + own_before));
        trajectory.end_velocity = flatten_if_planar(forces.flow + own_velocity);
        midway.position = p.position + trajectory.velocity * used.drift_before;
    } else if (has(IS_TRACER)) {
        // Any other tracer moves relative to the fluid at its terminal velocity.
        Real slip = select(forces.drag > 1e-6f, 1.0f / max(forces.drag, 1e-6f), Real(0.0f));
        trajectory.end_velocity = flatten_if_planar(forces.flow + forces.acceleration * slip);
    }
    trajectory.end_velocity = limit_speed(trajectory.end_velocity);
    trajectory.end = midway.position + trajectory.end_velocity * used.drift_after;
    Real3 free_velocity = trajectory.end_velocity;
    if (has(IS_TRACER) && !has(HAS_OWN_VELOCITY)) {
        trajectory.velocity = trajectory.end_velocity;
        trajectory.end = p.position + trajectory.end_velocity * seconds;
        used.decay = Real(1.0f);
    }
    // Colliders see a local particle's velocity in the world, which includes the emitter's motion.
    if (has(IS_LOCAL)) {
        Real3 travel = trajectory.end - trajectory.position;
        move_with_emitter(trajectory, born_earlier, since);
        emitter_velocity = (trajectory.end - trajectory.position - travel) * (1.0f / max(seconds, 1e-12f));
    }
    Impact impact = no_impact();
    if (has(HAS_COLLIDERS)) {
        trajectory.drag_loss = 1.0f - used.decay;
        if (has(IS_LOCAL)) {
            trajectory.velocity = trajectory.velocity + emitter_velocity;
            trajectory.end_velocity = trajectory.end_velocity + emitter_velocity;
        }
        impact = collide(trajectory, moving, since);
        if (has(IS_LOCAL)) {
            trajectory.end_velocity = trajectory.end_velocity - emitter_velocity;
        }
    }
    if (has(HAS_OWN_VELOCITY)) {
        // What colliders and the fluid's walls do to the velocity, they do to the tracer's own part of it.
        Real3 after_impacts = own_velocity + (trajectory.end_velocity - free_velocity);
        own_velocity = stop_at_fluid_walls(p.position, trajectory.end, after_impacts);
        trajectory.end_velocity = trajectory.end_velocity + (own_velocity - after_impacts);
    }
    if (has(HAS_FLUID_FORCE)) {
        trajectory.end = confine_to_fluid(p.position, trajectory.end);
    }
    // A particle whose position or velocity grows too large dies where it was, before it can overflow. The forces of
    // the simplest emitters are bounded, so those skip the test.
    if (has(~LEAN_FEATURES & ~(HAS_STYLE | HAS_ORIGIN | HAS_SAMPLED_SHAPE))) {
        Real squares = dot(trajectory.end, trajectory.end) + dot(trajectory.end_velocity, trajectory.end_velocity);
        impact.out_of_range = moving && !(squares < MAX_MAGNITUDE * MAX_MAGNITUDE);
    }
    p.position = has(HAS_COLLIDERS | IS_LOCAL | HAS_FLUID_FORCE) ? flatten_if_planar(trajectory.end) : trajectory.end;
    p.velocity = has(HAS_COLLIDERS) ? flatten_if_planar(trajectory.end_velocity) : trajectory.end_velocity;
    return impact;
}

FN Weights whole_step_weights() {
    Weights weights;
    weights.decay = Real(force_set.weights.decay);
    weights.gain = Real(force_set.weights.gain);
    weights.drift_before = Real(force_set.weights.drift_before);
    weights.drift_after = Real(force_set.weights.drift_after);
    return weights;
}

FN Mask has_event(int stream) { return (read_stream(stream).w & EVENT_TIME_MASK) != Uint(0u); }

// Clears the previous pass's event. A newly allocated slot also restarts its count of events.
FN void clear_event(int stream, Mask is_new) {
    StreamValue event_position = read_stream(stream);
    Uint cleared = select(is_new, Uint(0u), event_position.w & ~EVENT_TIME_MASK);
    write_stream(stream, cleared != event_position.w, make_stream_value(event_position.xyz, cleared));
}

// Records p's state at `tick` for sub-emitters to read. A slot keeps only the first event of each kind in a pass. The
// event's three streams hold:
//   the position, and the count and time (see EVENT_TIME_BITS);
//   the velocity, and a random key for the children;
//   the colour, and `detail`: a packed normal or, for a path, the tick within the pass at which the path starts.
// The velocity is the one in the world, which includes `emitter_velocity`.
FN void record_event(int stream, Mask where, Particle p, Real3 emitter_velocity, Uint tick, Uint detail) {
    if (!any_lane(where)) {
        return;
    }
    Mask first = where && !has_event(stream);
    Uint count = (read_stream(stream).w >> EVENT_TIME_BITS) + 1u;
    Uint key = random_word(stream == STREAM_HIT ? p.key + count : p.key, CHANNEL_EVENT + uint(stream));
    Particle as_drawn = p;
    if (has(IS_LOCAL)) {
        as_drawn.velocity = p.velocity - emitter_velocity;
    }
    Real3 color = color_of(as_drawn, life_of(p, seconds_of(tick - p.birth)));
    write_stream(stream, first,
                 make_stream_value(p.position, (count << EVENT_TIME_BITS) | (tick - force_set.start + 1u)));
    write_stream(stream + 1, first, make_stream_value(p.velocity, key));
    write_stream(stream + 2, first, make_stream_value(color, detail));
}

// Adds the impacts that get no event of their own to the slot's count, so that sub-emitters can report them.
FN void count_further_impacts(Uint count) {
    StreamValue event_position = read_stream(STREAM_HIT);
    write_stream(STREAM_HIT, count != Uint(0u),
                 make_stream_value(event_position.xyz, event_position.w + (count << EVENT_TIME_BITS)));
}

// Records the hit, death and path events of a particle that moved from the tick `since` to the tick `until`.
FN void record_events(Particle p, Mask living, Mask dies, Uint since, Uint until, Impact impact,
                      Real3 emitter_velocity) {
    Real3 world_velocity = has(IS_LOCAL) ? p.velocity + emitter_velocity : p.velocity;
    Particle at_event = p;
    at_event.position = impact.position;
    at_event.velocity = impact.velocity;
    Uint ticks_left = min_uint(to_uint(impact.seconds_left * (1.0f / force_set.tick_seconds) + 0.5f), until - since);
    if (has(RECORDS_HITS)) {
        Uint further = select(has_event(STREAM_HIT), impact.count, impact.count - 1u);
        record_event(STREAM_HIT, impact.happened, at_event, emitter_velocity, until - ticks_left, impact.normal);
        count_further_impacts(select(impact.happened, further, Uint(0u)));
    }
    at_event.position = select(impact.fatal, impact.position, p.position);
    at_event.velocity = select(impact.fatal, impact.velocity, world_velocity);
    Uint last = select(impact.fatal, until - ticks_left, until);
    if (has(RECORDS_DEATHS)) {
        Uint normal = select(impact.fatal, impact.normal, pack_normal(unit_or(world_velocity, up3())));
        record_event(STREAM_DEATH, dies, at_event, emitter_velocity, last, normal);
    }
    if (has(RECORDS_PATH)) {
        record_event(STREAM_PATH, living, at_event, emitter_velocity, last, since - force_set.start);
    }
}

// Advances the `living` particles from their birth or the start of the pass to their death or the end of the pass.
FN void advance_particle(INOUT(Particle) p, Mask living, Mask newborn) {
    Mask survives = outlives_pass(p);
    Uint since = select(newborn, p.birth, Uint(force_set.start));
    Uint until = select(survives, end_tick(), death_tick(p));
    // A particle that dies in this pass needs to move only if a sub-emitter will read its position.
    Mask moving = has(RECORDS_EVENTS) ? living : living && survives;
    Impact impact = no_impact();
    Real3 emitter_velocity = zero3();
    if (force_set.ticks != 0u && any_lane(moving)) {
        Real seconds = seconds_of(until - since);
        Weights weights = whole_step_weights();
        if (any_lane(moving && until - since != Uint(force_set.ticks))) {
            weights = step_weights(force_set.drag, seconds);
        }
        Particle moved = p;
        Real3 own_velocity = zero3();
        SAVE_TO_SHARED(HAS_SOLID_COLLIDERS, p);
        impact = integrate(moved, moving, !newborn, since, seconds, weights, emitter_velocity, own_velocity);
        RESTORE_FROM_SHARED(HAS_SOLID_COLLIDERS, p);
        p.position = select(moving && !impact.out_of_range, moved.position, p.position);
        p.velocity = select(moving && !impact.out_of_range, moved.velocity, p.velocity);
        store_own_velocity(moving && !impact.out_of_range, own_velocity);
    }
    Mask dies = living && (!survives || impact.fatal);
    if (has(RECORDS_EVENTS) && force_set.ticks != 0u) {
        record_events(p, living, dies, since, until, impact, emitter_velocity);
    }
    p.tag = select(dies || impact.out_of_range, p.tag & ~1u, p.tag);
}

// Runs the whole of a pass for one slot, whatever happens to its particle.
FN void step_slot(Uint slot) {
    Particle p = load_particle(slot);
    if (emitter.origin_moved != 0u) {
        p.position = p.position + Real3(emitter.origin_shift);
        shift_attributes(Real3(emitter.origin_shift));
    }
    Mask is_new = no_lanes();
    if (emitter.new_slot_count != 0u) {
        is_new = is_new_slot(slot);
        p.tag = select(is_new, Uint(0u), p.tag);
    }
    if (has(RECORDS_DEATHS)) {
        clear_event(STREAM_DEATH, is_new);
    }
    if (has(RECORDS_HITS)) {
        clear_event(STREAM_HIT, is_new);
    }
    if (has(RECORDS_PATH)) {
        clear_event(STREAM_PATH, is_new);
    }
    // Stage 0 finishes the particles that die of age in this pass, so that their events are recorded before their slots
    // are reused. Stage 1 spawns new particles, and advances all that are alive.
    Mask candidate = may_spawn(p);
    for (int stage = has(RECORDS_EVENTS) ? 0 : 1; stage < 2; ++stage) {
        Mask newborn = no_lanes();
        if (stage == 1 && any_lane(candidate)) {
            SpawnContext spawn = spawn_context_of(p);
            newborn = spawn.due;
            if (any_lane(newborn)) {
                spawn_particle(p, spawn);
            }
        }
        advance_particle(p, stage == 0 ? is_alive(p) && !outlives_pass(p) : is_alive(p), newborn);
    }
    if (emitter.previews != 0u) {
        // Drawing extrapolates from the last step, so store the position from which that arrives here.
        p.position = p.position - p.velocity * seconds_of(Uint(force_set.ticks));
    }
    if (has(IS_IMMORTAL)) {
        p.birth = select(end_tick() - p.birth > Uint(AGE_RESET_TICKS), end_tick() - MAX_AGE_TICKS, p.birth);
    }
    update_attributes(p, is_alive(p));
    write_stream(STREAM_POSITION, all_lanes(), make_stream_value(p.position, p.birth));
    write_stream(STREAM_VELOCITY, all_lanes(), make_stream_value(p.velocity, p.tag));
}

// The common case of step_slot(), for SIMD. It moves the particles that have no birth, death or event in this pass, and
// returns the other lanes, which the caller must pass to step_slot(). Only attributes with `stepped_by` change.
FN Mask step_fast_path(INOUT(Particle) p) {
    Mask alive = is_alive(p);
    Mask deferred = has(IS_COUNT) ? may_spawn(p) : may_spawn(p) || (alive && !outlives_pass(p));
    if (has(IS_IMMORTAL)) {
        deferred = deferred || (alive && end_tick() - p.birth > Uint(AGE_RESET_TICKS));
    }
    if (has(RECORDS_DEATHS)) {
        deferred = deferred || has_event(STREAM_DEATH);
    }
    if (has(RECORDS_HITS)) {
        deferred = deferred || has_event(STREAM_HIT);
    }
    if (has(RECORDS_PATH)) {
        return deferred || alive || has_event(STREAM_PATH);
    }
    Mask moving = alive && !deferred;
    if (!has(IS_COUNT) && !any_lane(moving)) {
        return deferred;
    }
    Particle moved = p;
    Real3 emitter_velocity = zero3();
    Real3 own_velocity = zero3();
    Impact impact = integrate(moved, moving, all_lanes(), Uint(force_set.start), seconds_of(Uint(force_set.ticks)),
                              whole_step_weights(), emitter_velocity, own_velocity);
    deferred = deferred || impact.out_of_range;
    if (has(HAS_COLLIDERS)) {
        deferred = deferred || impact.fatal;
    }
    if (has(RECORDS_HITS)) {
        deferred = deferred || impact.happened;
    }
    // In the simplest emitters, every deferred lane is a birth or a death. Its old position and velocity are not
    // needed, so they may be overwritten.
    if (!has(~(IS_COUNT | IS_RING | IS_PLANAR))) {
        p = moved;
        return deferred;
    }
    p.position = select(moving && !deferred, moved.position, p.position);
    p.velocity = select(moving && !deferred, moved.velocity, p.velocity);
    store_own_velocity(moving && !deferred, own_velocity);
    update_attributes(p, moving && !deferred);
    return deferred;
}
