// Decides which slots spawn a particle in this pass, at which tick, and in what state.

// The time of a birth, and the frame in which the emitter's shape is placed for it. Vectors are in world space.
struct SpawnContext {
    Mask due;             // The slot spawns a particle in this pass.
    Uint tick;            // The tick of birth.
    Uint tag;             // The new particle's tag.
    Real fraction;        // The time of birth as a fraction of the pass. It can be finer than a tick.
    Real3 position;       // The origin of the shape.
    Real3 velocity;       // The inherited velocity, which is added to the launch velocity.
    Real3 normal;         // The direction for AIM_HIT_NORMAL.
    Real3 tint;           // A factor on the particle's colour.
    Quaternion rotation;  // It rotates the shape and the launch velocity.
    Real scale;           // A factor on the shape, the launch velocity and the particle's size.
};

FN SpawnContext make_spawn_context(Mask due, Uint tick, Uint number) {
    SpawnContext spawn;
    spawn.due = due;
    spawn.tick = tick;
    spawn.tag = (number << 1u) | 1u;
    spawn.fraction = Real(1.0f);
    if (force_set.ticks != 0u) {
        spawn.fraction = to_real(tick - force_set.start) * (1.0f / float(force_set.ticks));
    }
    spawn.position = zero3();
    spawn.velocity = zero3();
    spawn.normal = up3();
    spawn.tint = one3();
    spawn.rotation = make_quaternion(zero3(), 1.0f);
    spawn.scale = Real(1.0f);
    return spawn;
}

// Returns a slot's index among the slots that this pass newly allocates. For any other slot, the result is at least
// their count.
FN Uint new_slot_index(Uint slot) {
    Uint index = slot - emitter.first_new_slot;
    return select(is_negative(index), index + emitter.capacity, index);
}

FN Mask is_new_slot(Uint slot) { return new_slot_index(slot) < Uint(emitter.new_slot_count); }

// A count emitter respawns a slot at the tick of its particle's death. If lives are shorter than a step, the
// generations that end within the pass are skipped. The first particle in a slot starts at a random age.
FN SpawnContext count_spawn_context(Particle p) {
    Mask due = !outlives_pass(p);
    Mask is_new = is_new_slot(p.slot);
    Particle latest = p;
    for (Mask again = due && !is_new; any_lane(again); again = again && !outlives_pass(latest)) {
        latest.birth = select(again, death_tick(latest), latest.birth);
        latest.tag = select(again, latest.tag + 2u, latest.tag);
        latest.lifetime = random_lifetime(key_of(p.slot, latest.tag));
    }
    if (emitter.new_slot_count != 0u) {
        Uint key = key_of(p.slot, Uint(0u));
        Uint age = to_uint(random_unit(key, CHANNEL_AGE) * to_real(random_lifetime(key) - 1u));
        latest.birth = select(is_new, end_tick() - (has(IS_IMMORTAL) ? Uint(0u) : age), latest.birth);
        latest.tag = select(is_new, Uint(0u), latest.tag);
    }
    return make_spawn_context(due || is_new, latest.birth, latest.tag >> 1u);
}

// A ring's births are listed by the host, in evenly spaced batches. Each new slot searches for its own batch.
FN SpawnContext ring_spawn_context(Particle p) {
    Uint index = new_slot_index(p.slot);
    Uint batch = find_interval(TABLE_SPACE, emitter.births_at, emitter.batch_count, index);
    Uint at = batch * BIRTH_WORDS + (emitter.births_at + emitter.batch_count);
    Uint within = index - gather(TABLE_SPACE, batch + emitter.births_at);
    Uint time = gather(TABLE_SPACE, at) + within * gather(TABLE_SPACE, at + BIRTH_SPACING);
    Uint tick = min_uint((time + (1u << (force_set.time_shift - 1u))) >> force_set.time_shift, Uint(force_set.ticks));
    SpawnContext spawn =
        make_spawn_context(is_new_slot(p.slot), tick + force_set.start, index + emitter.first_new_serial);
    if (force_set.ticks != 0u) {
        spawn.fraction = to_real(time) * (1.0f / float(force_set.ticks << force_set.time_shift));
    }
    if (emitter.births_have_pose != 0u) {
        spawn.position = gather_vector(TABLE_SPACE, at + BIRTH_POSITION);
        spawn.velocity = gather_vector(TABLE_SPACE, at + BIRTH_VELOCITY);
        spawn.tint = gather_vector(TABLE_SPACE, at + BIRTH_TINT);
        spawn.rotation = make_quaternion(gather_vector(TABLE_SPACE, at + BIRTH_ROTATION),
                                         gather_real(TABLE_SPACE, at + (BIRTH_ROTATION + 3u)));
        spawn.scale = gather_real(TABLE_SPACE, at + BIRTH_SCALE);
    }
    return spawn;
}

// Packs a unit vector into ten bits for each component. The six axis directions are exact.
FN Uint pack_normal(Real3 normal) {
    return to_uint(normal.x * 511.0f + 511.5f) | (to_uint(normal.y * 511.0f + 511.5f) << 10u) |
           (to_uint(normal.z * 511.0f + 511.5f) << 20u);
}

FN Real3 unpack_normal(Uint word) {
    Real3 steps = Real3(to_real(word & 1023u), to_real((word >> 10u) & 1023u), to_real((word >> 20u) & 1023u));
    return unit_or(steps - Real3(511.0f, 511.0f, 511.0f), up3());
}

// The place of a sub-emitter's slot in relation to the parent emitter.
struct ChildSlot {
    Uint parent;  // The parent slot that owns this slot.
    Uint index;   // The index among that parent's child slots.
};

FN ChildSlot child_slot_of(Uint slot) {
    ChildSlot child;
    child.parent = divide(slot, emitter.link.slots_per_parent);
    child.index = slot - child.parent * emitter.link.slots_per_parent;
    return child;
}

// A parent's child slots spawn along its path in round-robin order. Returns how many births come before this slot's.
FN Uint births_until(ChildSlot child) {
    Uint births_ahead = child.index - emitter.link.next_child_slot;
    return select(is_negative(births_ahead), births_ahead + emitter.link.slots_per_parent, births_ahead);
}

// A cheap, conservative test of whether a sub-emitter's slot spawns in this pass.
FN Mask child_may_spawn(ChildSlot child) {
    if (force_set.ticks == 0u) {
        return no_lanes();
    }
    if (emitter.link.stream == STREAM_PATH) {
        return births_until(child) < Uint((emitter.link.phase + emitter.link.span + 0xffffu) >> 16u);
    }
    return (read_parent(emitter.link.stream, child.parent).w & EVENT_TIME_MASK) != Uint(0u);
}

// Adds to a slot's count of dropped births. `blocked` marks a birth that found the slot still in use. Only the first of
// a parent's impacts in a step is recorded, so the parent's first child slot also counts the births of the others.
FN void count_drops(Uint slot, ChildSlot child, Uint event_word, Mask blocked) {
    StreamValue counts = read_stream(STREAM_DROPS);
    Uint seen = select(is_new_slot(slot), Uint(1u), to_uint(counts.xyz.x));
    Uint dropped = select(blocked, counts.w + 1u, counts.w);
    if (emitter.link.stream == STREAM_HIT) {
        Mask struck = (event_word & EVENT_TIME_MASK) != Uint(0u);
        Uint impacts = event_word >> EVENT_TIME_BITS;
        Uint missed = (impacts - seen) & (0xffffffffu >> EVENT_TIME_BITS);
        Mask counts_missed = struck && seen != Uint(0u) && child.index == Uint(0u);
        dropped = select(counts_missed, dropped + missed * emitter.link.burst, dropped);
        seen = select(struck, impacts + 1u, seen);
    }
    write_stream(STREAM_DROPS, all_lanes(), make_stream_value(Real3(to_real(seen), 0.0f, 0.0f), dropped));
}

// A sub-emitter's slot reads the event that its parent slot recorded in this pass. A death or a hit fills the parent's
// next group of child slots. A path event describes the parent's motion through the pass, and children are spaced along
// it. In both cases, a slot whose particle is still alive does not spawn.
FN SpawnContext child_spawn_context(Particle p) {
    ChildSlot child = child_slot_of(p.slot);
    StreamValue event_position = read_parent(emitter.link.stream, child.parent);
    StreamValue event_velocity = read_parent(emitter.link.stream + 1, child.parent);
    StreamValue event_color = read_parent(emitter.link.stream + 2, child.parent);
    Mask due = child_may_spawn(child) && (event_position.w & EVENT_TIME_MASK) != Uint(0u);
    Uint event_time = (event_position.w & EVENT_TIME_MASK) - 1u;
    Uint time = event_time;
    Uint ordinal = Uint(0u);
    Real3 normal = unit_or(event_velocity.xyz, up3());
    if (emitter.link.stream == STREAM_PATH) {
        // Find the tick of this slot's birth, with a random phase for each parent. The parent must be alive then.
        Uint births_ahead = births_until(child);
        Uint progress = (births_ahead << 16u) + (event_velocity.w & 0xffffu) - emitter.link.phase;
        due = due && progress < Uint(emitter.link.span);
        time = divide(select(due, progress, Uint(0u)) << emitter.link.span_shift, emitter.link.span_per_tick);
        due = due && !(time < event_color.w) && time < event_time;
        ordinal = births_ahead + emitter.link.next_serial;
    } else {
        // The parent's count of events selects the group of slots.
        Uint events = event_position.w >> EVENT_TIME_BITS;
        ordinal =
            child.index - (events - divide(events, emitter.link.groups) * emitter.link.groups) * emitter.link.burst;
        due = due && ordinal < Uint(emitter.link.burst);
        normal = unpack_normal(event_color.w);
    }
    Uint tick = time + force_set.start;
    Mask blocked = due && is_alive(p) && tick - p.birth < p.lifetime;
    if (has(COUNTS_DROPS)) {
        count_drops(p.slot, child, force_set.ticks == 0u ? Uint(0u) : event_position.w, blocked);
    }
    due = due && !blocked;
    SpawnContext spawn = make_spawn_context(due, tick, (event_velocity.w << 8u) + (event_velocity.w >> 24u) + ordinal);
    spawn.position = event_position.xyz - event_velocity.xyz * seconds_of(event_time - time);
    spawn.velocity = event_velocity.xyz * emitter.launch.inherit_velocity;
    spawn.normal = normal;
    if (emitter.launch.inherit_color != 0u) {
        spawn.tint = event_color.xyz;
    }
    return spawn;
}

// Returns the spawn context with the emitter's position, velocity and rotation at the time of birth applied.
FN SpawnContext apply_emitter_path(SpawnContext base) {
    SpawnContext spawn = base;
    Real f = saturate(spawn.fraction);
    Real3 delta = Real3(emitter.path.delta);
    Real3 bend = Real3(emitter.path.bend);
    spawn.position = spawn.position + Real3(emitter.path.from) + delta * f + bend * (4.0f * f * (1.0f - f)) +
                     select(f < emitter.path.jump_at, zero3(), Real3(emitter.path.jump));
    if (force_set.ticks != 0u && !has(IS_CHILD)) {
        float share = emitter.launch.inherit_velocity / (float(force_set.ticks) * force_set.tick_seconds);
        spawn.velocity = (delta + bend * (4.0f - 8.0f * f)) * share;
    }
    if (emitter.path.rotated != 0u) {
        Quaternion from = quaternion_of(emitter.path.rotation_from);
        Quaternion to = quaternion_of(emitter.path.rotation_to);
        Real3 axis = lerp(from.axis, to.axis, f);
        Real w = lerp(from.w, to.w, f);
        Real norm = reciprocal_sqrt(dot(axis, axis) + w * w);
        spawn.rotation = make_quaternion(axis * norm, w * norm);
    }
    return spawn;
}

// Returns a direction that is uniform over the launch cone's solid angle, or over its angle in a planar effect.
FN Real3 launch_direction(Real3 axis, Real cone, Uint key) {
    Real u = random_unit(key, CHANNEL_CONE);
    if (has(IS_PLANAR)) {
        Real3 ahead = unit_or(Real3(axis.x, axis.y, 0.0f), up3());
        Real turns = arc_tangent(sqrt(cone * (2.0f - cone)), 1.0f - cone) * (u - 0.5f) * (1.0f / PI);
        return ahead * cos_turns(turns) + Real3(-ahead.y, ahead.x, 0.0f) * sin_turns(turns);
    }
    Real3 local = on_cap(cone, u, random_unit(key, CHANNEL_CONE + 1u));
    Real3 across = zero3();
    Real3 along = zero3();
    basis_around(axis, across, along);
    return axis * local.y + across * local.x + along * local.z;
}

// Returns a new particle's velocity in the emitter's axes, without what it inherits.
FN Real3 launch_velocity(ShapeSample sampled, SpawnContext spawn, Uint key) {
    Real f = saturate(spawn.fraction);
    Real3 velocity = Real3(emitter.launch.velocity) + Real3(emitter.launch.velocity_change) * f;
    if (emitter.launch.speed == 0.0f && emitter.launch.speed_range == 0.0f) {
        return velocity;
    }
    Real3 axis = unit_or(Real3(emitter.launch.direction) + Real3(emitter.launch.direction_change) * f, up3());
    Real cone = Real(emitter.launch.cone);
    if (emitter.launch.aim == AIM_RADIAL) {
        // A sample at the very centre has no outward direction, so it is launched in any direction.
        cone = select(dot(sampled.outward, sampled.outward) > TINY, cone, Real(2.0f));
        axis = unit_or(sampled.outward, axis);
    } else if (has(IS_CHILD) && emitter.launch.aim == AIM_HIT_NORMAL) {
        axis = rotate(make_quaternion(spawn.rotation.axis, -spawn.rotation.w), spawn.normal);
    }
    Real speed = emitter.launch.speed + emitter.launch.speed_range * random_unit(key, CHANNEL_SPEED);
    return velocity + launch_direction(axis, cone, key) * speed;
}

FN Real3 flatten_if_planar(Real3 v) { return has(IS_PLANAR) ? Real3(v.x, v.y, 0.0f) : v; }

// Runs the birth expressions for position, velocity, colour and size, in that order. They work in the emitter's axes,
// and each sees the position and velocity that earlier ones set.
FN void run_birth_programs(INOUT(Particle) p, INOUT(Real3) color, INOUT(Real) size) {
    for (int i = 0; i < 4; ++i) {
        ProgramRecord program = i == 0   ? emitter.birth_position
                                : i == 1 ? emitter.birth_velocity
                                : i == 2 ? emitter.birth_color
                                         : emitter.birth_size;
        if (program.code_at < 0) {
            continue;
        }
        Real3 value = evaluate(EMITTER_BLOCK, program, variables_of(p, p.birth, 0.0f));
        if (i == 0) {
            p.position = value;
        } else if (i == 1) {
            p.velocity = value;
        } else if (i == 2) {
            color = color * Real3(max(value.x, 0.0f), max(value.y, 0.0f), max(value.z, 0.0f));
        } else {
            size = max(value.x, 0.0f);
        }
    }
}

// Replaces p with a new particle in the lanes where a birth is due.
FN void spawn_particle(INOUT(Particle) p, SpawnContext base) {
    SpawnContext spawn = base;
    if (emitter.births_have_pose == 0u) {
        spawn = apply_emitter_path(base);
    }
    // Make the new particle in the emitter's axes.
    Particle spawned = p;
    spawned.birth = spawn.tick;
    spawned.tag = spawn.tag;
    spawned.key = key_of(p.slot, spawned.tag);
    spawned.lifetime = random_lifetime(spawned.key);
    ShapeSample sampled = sample_shape(spawned.key);
    spawned.position = sampled.position;
    spawned.velocity = launch_velocity(sampled, spawn, spawned.key);
    Real3 color = sampled.color;
    Real size = Real(-1.0f);
    if (has(HAS_EXPRESSIONS)) {
        run_birth_programs(spawned, color, size);
    }
    // Transform it to world space, and keep it only where a birth is due.
    Mask due = spawn.due;
    p.position = select(due, flatten_if_planar(spawn.position + rotate(spawn.rotation, spawned.position * spawn.scale)),
                        p.position);
    p.velocity = select(due, flatten_if_planar(spawn.velocity + rotate(spawn.rotation, spawned.velocity * spawn.scale)),
                        p.velocity);
    p.birth = select(due, spawned.birth, p.birth);
    p.tag = select(due, spawned.tag, p.tag);
    p.key = select(due, spawned.key, p.key);
    p.lifetime = select(due, spawned.lifetime, p.lifetime);
    init_attributes(p, due, color * spawn.tint, size * spawn.scale, spawn.rotation);
}

// A cheap, conservative test of whether p's slot spawns in this pass.
FN Mask may_spawn(Particle p) {
    Mask due = no_lanes();
    if (has(IS_COUNT)) {
        due = !outlives_pass(p);
    } else if (has(IS_CHILD)) {
        due = child_may_spawn(child_slot_of(p.slot));
    }
    return emitter.new_slot_count == 0u ? due : due || is_new_slot(p.slot);
}

FN SpawnContext spawn_context_of(Particle p) {
    if (has(IS_COUNT)) {
        return count_spawn_context(p);
    }
    if (has(IS_CHILD)) {
        return child_spawn_context(p);
    }
    return ring_spawn_context(p);
}
