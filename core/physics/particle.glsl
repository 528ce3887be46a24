// A particle's identity, age and lifetime.
//
// This file and those that are included after it work on one emitter in one pass. Each backend defines these names:
//   emitter, force_set                  the first records of the two blocks
//   has(features)                       whether the emitter has any of these features
//   RECORD(Type, name, block, at)       declares another record of a block
//   gather(space, at)                   reads one word for each particle
//   asset_run(at)                       reads three consecutive words of the asset space for each particle
//   read_stream(stream)                 reads the particle's own entry in a stream
//   write_stream(stream, where, value)  writes that entry for the particles in a mask
//   read_parent(stream, slot)           reads an entry of the parent emitter
//   fluid_node(at, shift)               reads the fluid's velocity node at + shift
//   `fluid_heat_and_light`              likewise reads the temperature and light of that node and the next
//   evaluate(block, program, variables) runs an expression
//   shape_type(), well_count(), force_count(), force_type(i), collider_count(), collider_type(i)
//                                       fields of the records, which a backend may turn into constants
//   `SAVE_TO_SHARED`, `RESTORE_FROM_SHARED`, NOT_UNROLLED
//                                       hints that save registers on CUDA

// A particle's stored state, and the values that are derived from it.
struct Particle {
    Real3 position;  // From the emitter's origin.
    Real3 velocity;  // In units/s.
    Uint birth;      // The tick of birth. Ticks wrap at 2^32, so only their differences have meaning.
    Uint tag;        // Twice the particle's number (see key_of), plus 1 while it is alive.
    Uint slot;       // The index of the slot within the emitter.
    Uint key;        // The hash of the particle's identity, which seeds all its random numbers.
    Uint lifetime;   // In ticks.
};

FN Mask is_alive(Particle p) { return (p.tag & 1u) != Uint(0u); }
FN Uint end_tick() { return Uint(force_set.start + force_set.ticks); }
FN Real seconds_of(Uint ticks) { return to_real(ticks) * force_set.tick_seconds; }
// The age of a previewed particle at the last step is negative.
FN Real age_at(Particle p, Uint tick) {
    return min(to_real(tick - p.birth), float(MAX_AGE_TICKS)) * force_set.tick_seconds;
}
FN Real gather_real(int space, Uint at) { return from_bits(gather(space, at)); }

FN Real3 gather_vector(int space, Uint at) {
    if (space == ASSET_SPACE) {
        WordRun run = asset_run(at);
        return Real3(from_bits(run.first), from_bits(run.second), from_bits(run.third));
    }
    return Real3(gather_real(space, at), gather_real(space, at + 1u), gather_real(space, at + 2u));
}

// Returns the index of the last of `count` ascending words that is at most `value`, by binary search. The first word
// must be 0.
FN Uint find_interval(int space, uint at, uint count, Uint value) {
    Uint found = Uint(0u);
    for (uint left = count; left > 1u; left -= left >> 1u) {
        Uint probe = found + (left >> 1u);
        found = select(value < gather(space, probe + at), found, probe);
    }
    return found;
}

// Returns a particle's key. A count emitter identifies a particle by its slot and the generation in its tag. In a ring
// the tag holds the low bits of a serial number, and in a sub-emitter it holds a hash of the event that spawned the
// particle, so those keys do not depend on the slot.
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

// Returns the lifetime, in ticks, that a particle with this key has unless it stores its own.
FN Uint random_lifetime(Uint key) { return scale_fraction(key >> 16u, emitter.lifetime_range) + emitter.lifetime; }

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
    p.lifetime = random_lifetime(p.key);
    if (has(HAS_ORIGIN)) {
        Uint own = read_stream(STREAM_ORIGIN).w;
        p.lifetime = select(own == Uint(0u), p.lifetime, own);
    }
    return p;
}

// Returns whether p's lifetime extends beyond the end of the pass.
FN Mask outlives_pass(Particle p) { return end_tick() - p.birth < p.lifetime; }

// Returns the tick at which p dies of age. If an edit has moved that tick into the past, p dies at the start of the
// pass.
FN Uint death_tick(Particle p) {
    Uint death = p.birth + p.lifetime;
    return select(is_negative(death - force_set.start), Uint(force_set.start), death);
}

// Returns the inputs of an expression for p, at `elapsed` seconds after the tick `since`.
FN Variables variables_of(Particle p, Uint since, Real elapsed) {
    Uint number = p.tag >> 1u;
    Variables variables;
    variables.position = p.position;
    variables.velocity = p.velocity;
    variables.birth_position = p.position;
    variables.age = age_at(p, since) + elapsed;
    variables.lifetime = seconds_of(min_uint(p.lifetime, Uint(MAX_AGE_TICKS)));
    variables.id = to_real((has(IS_COUNT) ? number * emitter.capacity + p.slot : number) & 0xffffffu);
    variables.time = seconds_of(since - end_tick()) + elapsed;
    variables.key = p.key;
    return variables;
}
