// Which slots give birth in this pass, when, and in what state.

// The circumstances of a birth, in world space.
struct Cradle {
    Mask due;
    Uint tick;
    Uint tag;
    Real fraction;  // of the pass, finer than the tick
    Real3 position;
    Real3 velocity;
    Real3 normal;
    Real3 tint;
    Turn turn;
    Real scale;
};

FN Cradle make_cradle(Mask due, Uint tick, Uint number) {
    Cradle cradle;
    cradle.due = due;
    cradle.tick = tick;
    cradle.tag = (number << 1u) | 1u;
    cradle.fraction = Real(1.0f);
    if (scene.ticks != 0u) {
        cradle.fraction = to_real(tick - scene.start) * (1.0f / float(scene.ticks));
    }
    cradle.position = zero3();
    cradle.velocity = zero3();
    cradle.normal = up3();
    cradle.tint = one3();
    cradle.turn = make_turn(zero3(), 1.0f);
    cradle.scale = Real(1.0f);
    return cradle;
}

// A slot's place among those that this pass takes over; it is one of them if that is below fresh_count.
FN Uint fresh_index(Uint slot) {
    Uint index = slot - emitter.fresh_first;
    return select(is_negative(index), index + emitter.capacity, index);
}

FN Mask is_fresh(Uint slot) { return fresh_index(slot) < Uint(emitter.fresh_count); }

// A count emitter's slot is refilled at the very tick of death, more than once if lives are shorter than a
// step. Its first particles start part of the way through their lives.
FN Cradle count_cradle(Particle p) {
    Mask due = !outlives_pass(p);
    Mask fresh = is_fresh(p.slot);
    Particle last = p;
    for (Mask again = due && !fresh; any_lane(again); again = again && !outlives_pass(last)) {
        last.birth = select(again, death_tick(last), last.birth);
        last.tag = select(again, last.tag + 2u, last.tag);
        last.lifetime = drawn_lifetime(key_of(p.slot, last.tag));
    }
    if (emitter.fresh_count != 0u) {
        Uint key = key_of(p.slot, Uint(0u));
        Uint age = to_uint(random_unit(key, CHANNEL_AGE) * to_real(drawn_lifetime(key) - 1u));
        last.birth = select(fresh, end_tick() - (has(IS_IMMORTAL) ? Uint(0u) : age), last.birth);
        last.tag = select(fresh, Uint(0u), last.tag);
    }
    return make_cradle(due || fresh, last.birth, last.tag >> 1u);
}

// A ring's births are listed by the host, in batches of even spacing.
FN Cradle ring_cradle(Particle p) {
    Uint index = fresh_index(p.slot);
    Uint batch = search(TABLE_SPACE, emitter.births_at, emitter.batch_count, index);
    Uint at = batch * BIRTH_WORDS + (emitter.births_at + emitter.batch_count);
    Uint within = index - gather(TABLE_SPACE, batch + emitter.births_at);
    Uint time = gather(TABLE_SPACE, at) + within * gather(TABLE_SPACE, at + BIRTH_SPACING);
    Uint tick = lesser((time + (1u << (scene.time_shift - 1u))) >> scene.time_shift, Uint(scene.ticks));
    Cradle cradle = make_cradle(is_fresh(p.slot), tick + scene.start, index + emitter.fresh_serial);
    if (scene.ticks != 0u) {
        cradle.fraction = to_real(time) * (1.0f / float(scene.ticks << scene.time_shift));
    }
    if (emitter.posed != 0u) {
        cradle.position = gather_vector(TABLE_SPACE, at + BIRTH_POSITION);
        cradle.velocity = gather_vector(TABLE_SPACE, at + BIRTH_VELOCITY);
        cradle.tint = gather_vector(TABLE_SPACE, at + BIRTH_TINT);
        cradle.turn = make_turn(gather_vector(TABLE_SPACE, at + BIRTH_ROTATION),
                                gather_real(TABLE_SPACE, at + (BIRTH_ROTATION + 3u)));
        cradle.scale = gather_real(TABLE_SPACE, at + BIRTH_SCALE);
    }
    return cradle;
}

// Ten bits an axis, exact along the axes.
FN Uint pack_normal(Real3 normal) {
    return to_uint(normal.x * 511.0f + 511.5f) | (to_uint(normal.y * 511.0f + 511.5f) << 10u) |
           (to_uint(normal.z * 511.0f + 511.5f) << 20u);
}

FN Real3 unpack_normal(Uint word) {
    Real3 steps = Real3(to_real(word & 1023u), to_real((word >> 10u) & 1023u), to_real((word >> 20u) & 1023u));
    return unit_or(steps - Real3(511.0f, 511.0f, 511.0f), up3());
}

struct Lane {  // a child slot's place among its parent's
    Uint parent;
    Uint index;
};

FN Lane lane_of(Uint slot) {
    Lane lane;
    lane.parent = divide(slot, emitter.link.lanes);
    lane.index = slot - lane.parent * emitter.link.lanes;
    return lane;
}

// Along a path the lanes take turns: this is how many turns away a lane is.
FN Uint turns_until(Lane lane) {
    Uint turns = lane.index - emitter.link.next_lane;
    return select(is_negative(turns), turns + emitter.link.lanes, turns);
}

// A cheap test that every child birth passes.
FN Mask child_may_be_due(Lane lane) {
    if (scene.ticks == 0u) {
        return no_one();
    }
    if (emitter.link.stream == STREAM_PATH) {
        return turns_until(lane) < Uint((emitter.link.phase + emitter.link.span + 0xffffu) >> 16u);
    }
    return (read_parent(emitter.link.stream, lane.parent).w & EVENT_TIME_MASK) != Uint(0u);
}

// A child slot reads the event that its own parent slot recorded in this step. A death or a hit fills the next
// group of lanes, unless those still live. A path event is the parent's flight through the step.
FN Cradle child_cradle(Particle p) {
    Lane lane = lane_of(p.slot);
    Quad place = read_parent(emitter.link.stream, lane.parent);
    Quad motion = read_parent(emitter.link.stream + 1, lane.parent);
    Quad paint = read_parent(emitter.link.stream + 2, lane.parent);
    Mask due = child_may_be_due(lane) && (place.w & EVENT_TIME_MASK) != Uint(0u);
    Uint event_time = (place.w & EVENT_TIME_MASK) - 1u;
    Uint time = event_time;
    Uint ordinal = Uint(0u);
    Real3 normal = unit_or(motion.xyz, up3());
    if (emitter.link.stream == STREAM_PATH) {
        Uint turns = turns_until(lane);
        Uint progress = (turns << 16u) + (motion.w & 0xffffu) - emitter.link.phase;
        due = due && progress < Uint(emitter.link.span);
        time = divide(select(due, progress, Uint(0u)) << emitter.link.span_shift, emitter.link.span_per_tick);
        due = due && !(time < paint.w) && time < event_time;
        ordinal = turns + emitter.link.next_serial;
    } else {
        Uint events = place.w >> EVENT_TIME_BITS;
        ordinal =
            lane.index - (events - divide(events, emitter.link.groups) * emitter.link.groups) * emitter.link.burst;
        due = due && ordinal < Uint(emitter.link.burst);
        normal = unpack_normal(paint.w);
    }
    Uint tick = time + scene.start;
    due = due && !(is_alive(p) && tick - p.birth < p.lifetime);
    Cradle cradle = make_cradle(due, tick, (motion.w << 8u) + (motion.w >> 24u) + ordinal);
    cradle.position = place.xyz - motion.xyz * seconds_of(event_time - time);
    cradle.velocity = motion.xyz * emitter.launch.inherit_velocity;
    cradle.normal = normal;
    if (emitter.launch.inherit_color != 0u) {
        cradle.tint = paint.xyz;
    }
    return cradle;
}

// Moves a cradle to where the emitter is at that moment.
FN Cradle follow_path(Cradle still) {
    Cradle cradle = still;
    Real f = saturate(cradle.fraction);
    Real3 delta = Real3(emitter.path.delta);
    Real3 bend = Real3(emitter.path.bend);
    cradle.position = cradle.position + Real3(emitter.path.from) + delta * f + bend * (4.0f * f * (1.0f - f)) +
                      select(f < emitter.path.jump_at, zero3(), Real3(emitter.path.jump));
    if (scene.ticks != 0u && !has(IS_CHILD)) {
        float share = emitter.launch.inherit_velocity / (float(scene.ticks) * scene.tick_seconds);
        cradle.velocity = (delta + bend * (4.0f - 8.0f * f)) * share;
    }
    if (emitter.path.turned != 0u) {
        Turn from = turn_of(emitter.path.rotation_from);
        Turn to = turn_of(emitter.path.rotation_to);
        Real3 axis = blend(from.axis, to.axis, f);
        Real w = blend(from.w, to.w, f);
        Real norm = reciprocal_sqrt(dot(axis, axis) + w * w);
        cradle.turn = make_turn(axis * norm, w * norm);
    }
    return cradle;
}

// Uniform over the solid angle of the launch cone; in the plane, over its angle.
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

FN Real3 launch_velocity(Spot spot, Cradle cradle, Uint key) {
    Real f = saturate(cradle.fraction);
    Real3 velocity = Real3(emitter.launch.velocity) + Real3(emitter.launch.velocity_change) * f;
    if (emitter.launch.speed == 0.0f && emitter.launch.speed_range == 0.0f) {
        return velocity;
    }
    Real3 axis = unit_or(Real3(emitter.launch.direction) + Real3(emitter.launch.direction_change) * f, up3());
    Real cone = Real(emitter.launch.cone);
    if (emitter.launch.aim == AIM_RADIAL) {
        cone = select(dot(spot.outward, spot.outward) > TINY, cone, Real(2.0f));
        axis = unit_or(spot.outward, axis);
    } else if (has(IS_CHILD) && emitter.launch.aim == AIM_HIT_NORMAL) {
        axis = rotate(make_turn(cradle.turn.axis, -cradle.turn.w), cradle.normal);
    }
    Real speed = emitter.launch.speed + emitter.launch.speed_range * random_unit(key, CHANNEL_SPEED);
    return velocity + launch_direction(axis, cone, key) * speed;
}

FN Real3 flatten(Real3 v) { return has(IS_PLANAR) ? Real3(v.x, v.y, 0.0f) : v; }

// Birth expressions run in this order, in the emitter's axes, and each sees what those before it set.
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

// Replaces p where the cradle is due.
FN void give_birth(INOUT(Particle) p, Cradle still) {
    Cradle cradle = still;
    if (emitter.posed == 0u) {
        cradle = follow_path(still);
    }
    Particle child = p;
    child.birth = cradle.tick;
    child.tag = cradle.tag;
    child.key = key_of(p.slot, child.tag);
    child.lifetime = drawn_lifetime(child.key);
    Spot spot = sample_shape(child.key);
    child.position = spot.position;
    child.velocity = launch_velocity(spot, cradle, child.key);
    Real3 color = spot.color;
    Real size = Real(-1.0f);
    if (has(HAS_EXPRESSIONS)) {
        run_birth_programs(child, color, size);
    }
    Mask due = cradle.due;
    p.position = select(due, flatten(cradle.position + rotate(cradle.turn, child.position * cradle.scale)), p.position);
    p.velocity = select(due, flatten(cradle.velocity + rotate(cradle.turn, child.velocity * cradle.scale)), p.velocity);
    p.birth = select(due, child.birth, p.birth);
    p.tag = select(due, child.tag, p.tag);
    p.key = select(due, child.key, p.key);
    p.lifetime = select(due, child.lifetime, p.lifetime);
    if (has(HAS_STYLE)) {
        write_stream(STREAM_STYLE, due, make_quad(color * cradle.tint, bits_of(size * cradle.scale)));
    }
    if (has(HAS_ORIGIN)) {
        write_stream(STREAM_ORIGIN, due, make_quad(p.position, Uint(0u)));
    }
}

// A cheap test that every birth passes.
FN Mask may_be_due(Particle p) {
    Mask due = no_one();
    if (has(IS_COUNT)) {
        due = !outlives_pass(p);
    } else if (has(IS_CHILD)) {
        due = child_may_be_due(lane_of(p.slot));
    }
    return emitter.fresh_count == 0u ? due : due || is_fresh(p.slot);
}

FN Cradle cradle_of(Particle p) {
    if (has(IS_COUNT)) {
        return count_cradle(p);
    }
    if (has(IS_CHILD)) {
        return child_cradle(p);
    }
    return ring_cradle(p);
}
