// Random numbers without generator state. Each is a hash of a particle's key and a channel, so it can be recomputed at
// any time.

// Each random property has a channel of its own.
CONSTANT uint CHANNEL_AGE = 1u;
CONSTANT uint CHANNEL_SHAPE = 2u;  // Shapes use channels 2 to 5.
CONSTANT uint CHANNEL_CONE = 6u;   // The launch cone uses channels 6 and 7.
CONSTANT uint CHANNEL_SPEED = 8u;
CONSTANT uint CHANNEL_PALETTE = 9u;
CONSTANT uint CHANNEL_ALPHA = 10u;
CONSTANT uint CHANNEL_INTENSITY = 11u;
CONSTANT uint CHANNEL_SIZE = 12u;
CONSTANT uint CHANNEL_SPIN = 13u;
CONSTANT uint CHANNEL_ANGLE = 14u;
CONSTANT uint CHANNEL_FRAME = 15u;
CONSTANT uint CHANNEL_EVENT = 16u;         // An event adds the number of its stream.
CONSTANT uint CHANNEL_EXPRESSION = 1024u;  // Expressions use the channels from here up.

// A bijective hash whose high bits depend on every input bit. It is xorshift-multiply, with the constants of Wellons's
// public-domain lowbias32.
FN Uint mix_bits(Uint value) {
    Uint x = (value ^ (value >> 16u)) * 0x7feb352du;
    return (x ^ (x >> 15u)) * 0x846ca68bu;
}

// A bijective hash whose low bits also depend on every input bit.
FN Uint hash_word(Uint value) {
    Uint x = mix_bits(value);
    return x ^ (x >> 16u);
}

// Returns the key of the particle with the number (low, high), in the emitter that has these seeds.
FN Uint identity_key(Uint low, Uint high, uint hash_seed_a, uint hash_seed_b) {
    Uint x = (low ^ hash_seed_a) * 0x9e3779b1u;
    return mix_bits((x ^ (x >> 15u)) + (high ^ hash_seed_b) * 0x85ebca6bu);
}

FN Uint random_word(Uint key, uint channel) { return hash_word(key + channel * 0x9e3779b9u); }

// Returns a number that is uniform in [0, 1).
FN Real random_unit(Uint key, uint channel) { return to_real(random_word(key, channel) >> 8u) * (1.0f / 16777216.0f); }
