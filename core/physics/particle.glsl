// A particle's identity, age and lifetime.
//
// This file and those that follow it see one emitter in one pass, through names that each backend binds:
//   emitter, scene         the records that start the two blocks
//   has(features)          whether the emitter has any of these
//   RECORD(...)            another record of a block
//   gather(space, at)      a word per particle
//   asset_run(at)          three consecutive words per particle
//   read_stream(stream), write_stream(stream, where, quad), read_parent(stream, slot)
//   shape_type(), well_count(), force_count(), force_type(i), collider_count(), collider_type(i)
//   fluid_node(at, shift), fluid_looks(at, shift)
//   evaluate(block, program, variables)
//   SET_ASIDE(features, value), TAKE_BACK(features, value), NOT_UNROLLED   hints that save registers on CUDA

struct Particle {
    Real3 position;
    Real3 velocity;
    Uint birth;
    Uint tag;
    Uint slot;
    Uint key;
    Uint lifetime;
};

FN Mask is_alive(Particle p) { return (p.tag & 1u) != Uint(0u); }
FN Uint end_tick() { return Uint(force_set.start + force_set.ticks); }
FN Real seconds_of(Uint ticks) { return to_real(ticks) * force_set.tick_seconds; }
FN Real age_at(Particle p, Uint tick) { return seconds_of(min_uint(tick - p.birth, Uint(OLDEST_TICKS))); }
FN Real gather_real(int space, Uint at) { return from_bits(gather(space, at)); }

FN Real3 gather_vector(int space, Uint at) {
    if (space == ASSET_SPACE) {
        WordRun run = asset_run(at);
        return Real3(from_bits(run.first), from_bits(run.second), from_bits(run.third));
    }
    return Real3(gather_real(space, at), gather_real(space, at + 1u), gather_real(space, at + 2u));
}

// The last of `count` ascending words that is at most `value`. The first word is 0.
FN Uint find_interval(int space, uint at, uint count, Uint value) {
    Uint found = Uint(0u);
    for (uint left = count; left > 1u; left -= left >> 1u) {
        Uint probe = found + (left >> 1u);
        found = select(value < gather(space, probe + at), found, probe);
    }
    return found;
}

// A count emitter numbers its particles by slot and generation. A ring's tag holds the low bits of a serial
// number, and a child's a hash of the event that made it, so neither depends on where it is stored.
FN Uint key_of(Uint slot, Uint tag) {
    Uint number = tag >> 1u;
    if (has(IS_COUNT)) {
        return identity_key(slot, number, emitter.hash_seed_a, emitter.hash_seed_b);
    }
    Uint epoch = Uint(0u);
    if (has(IS_RING)) {
        epoch = select(number < Uint(emitter.next_serial), Uint(emitter.next_epoch), Uint(emitter.next_epoch - 1u));
    }
    return identity_key(number, epoch, emitter.hash_seed_a, emitter.hash_seed_b);
}

FN Uint drawn_lifetime(Uint key) { return scale_fraction(key >> 16u, emitter.lifetime_range) + emitter.lifetime; }

FN Particle load_particle(Uint slot) {
    StreamValue position = read_stream(STREAM_POSITION);
    StreamValue velocity = read_stream(STREAM_VELOCITY);
    Particle p;
    p.position = position.xyz;
    p.birth = position.w;
    p.velocity = velocity.xyz;
    p.tag = velocity.w;
    p.slot = slot;
    p.key = key_of(slot, p.tag);
    p.lifetime = drawn_lifetime(p.key);
    if (has(HAS_ORIGIN)) {
        Uint own = read_stream(STREAM_ORIGIN).w;
        p.lifetime = select(own == Uint(0u), p.lifetime, own);
    }
    return p;
}

FN Mask outlives_pass(Particle p) { return end_tick() - p.birth < p.lifetime; }

// The tick of death by age. A lifetime that an edit has put in the past ends now.
FN Uint death_tick(Particle p) {
    Uint death = p.birth + p.lifetime;
    return select(is_negative(death - force_set.start), Uint(force_set.start), death);
}

// What an expression sees of p, `elapsed` seconds after the tick `since`.
FN Variables variables_of(Particle p, Uint since, Real elapsed) {
    Uint number = p.tag >> 1u;
    Variables variables;
    variables.position = p.position;
    variables.velocity = p.velocity;
    variables.birth_position = p.position;
    variables.age = age_at(p, since) + elapsed;
    variables.lifetime = seconds_of(min_uint(p.lifetime, Uint(OLDEST_TICKS)));
    variables.id = to_real((has(IS_COUNT) ? number * emitter.capacity + p.slot : number) & 0xffffffu);
    variables.time = seconds_of(since - force_set.start) + elapsed + force_set.time;
    variables.key = p.key;
    return variables;
}
