// A particle's colour, alpha, size and angle. They are computed from its age and key whenever they are needed.

// Evaluates a piecewise linear curve as a sum of clamped ramps, which needs no lookup for each particle.
FN Real3 gradient_at(CurveRecord curve, Real at) {
    RECORD(CurveKey, first, EMITTER_BLOCK, curve.keys_at);
    Real3 value = Real3(first.value);
    for (int i = 1; i < curve.key_count; ++i) {
        RECORD(CurveKey, key, EMITTER_BLOCK, curve.keys_at + i * KEY_WORDS);
        value = value + Real3(key.value) * saturate((at - key.start) * key.inverse_length);
    }
    return value;
}

// Picks a particle's value from a range, whose minimum is in x and whose width is in y.
FN Real within_range(CurveRecord curve, Real3 range, Uint key, uint channel) {
    if (curve.random == 0u) {
        return range.x;
    }
    return range.x + range.y * random_unit(key, channel);
}

// Evaluates a curve of numbers. A particle keeps its place within the curve's random range for life.
FN Real curve_at(CurveRecord curve, Real life, Uint key, uint channel) {
    return within_range(curve, gradient_at(curve, life), key, channel);
}

// Returns the fraction of its lifetime that p has lived at `age` seconds, from 0 to 1. It is 0 for an immortal
// particle.
FN Real life_of(Particle p, Real age) {
    return select(p.lifetime == Uint(IMMORTAL_TICKS), Real(0.0f), saturate(age / seconds_of(p.lifetime)));
}

// Returns p's linear colour, without intensity or alpha.
FN Real3 color_of(Particle p, Real life) {
    Real at = life;
    if (emitter.look.color_by == COLOR_BY_SPEED) {
        at = (magnitude(p.velocity) - emitter.look.min_speed) * emitter.look.speed_scale;
    } else if (emitter.look.color_by == COLOR_BY_DIRECTION) {
        Real turns = arc_tangent(p.velocity.y, p.velocity.x) * (0.5f / PI);
        at = turns - floor(turns);
    }
    Real3 color = gradient_at(emitter.look.color, at);
    if (emitter.look.palette.key_count > 0) {
        Real pick = floor(random_unit(p.key, CHANNEL_PALETTE) * float(emitter.look.palette.key_count));
        color = color * gradient_at(emitter.look.palette, pick);
    }
    if (has(HAS_STYLE)) {
        color = color * read_stream(STREAM_STYLE).xyz;
    }
    return color;
}

FN Real alpha_of(Particle p, Real life) { return curve_at(emitter.look.alpha, life, p.key, CHANNEL_ALPHA); }

FN Real intensity_of(Particle p, Real life) { return curve_at(emitter.look.intensity, life, p.key, CHANNEL_INTENSITY); }

// Returns p's diameter. A positive stored size replaces the peak of the emitter's size curve, and a negative one
// multiplies the curve by its magnitude.
FN Real size_of(Particle p, Real life) {
    Real size = curve_at(emitter.look.size, life, p.key, CHANNEL_SIZE) * emitter.look.size_scale;
    if (has(HAS_STYLE)) {
        Real own = from_bits(read_stream(STREAM_STYLE).w);
        size = size * select(own < 0.0f, -own, own * emitter.look.inverse_peak_size);
    }
    return size;
}

// Returns p's angle in degrees: its starting angle plus the exact integral of the spin curve.
FN Real angle_of(Particle p, Real life, Real age) {
    RECORD(CurveKey, first, EMITTER_BLOCK, emitter.look.spin.keys_at);
    Real3 mean = Real3(first.value);
    for (int i = 1; i < emitter.look.spin.key_count; ++i) {
        RECORD(CurveKey, key, EMITTER_BLOCK, emitter.look.spin.keys_at + i * KEY_WORDS);
        Real past = max(life - key.start, 0.0f);
        Real ramp = saturate(past * key.inverse_length);
        mean = mean + Real3(key.value) * (ramp * (past - ramp * (0.5f / key.inverse_length)) / max(life, TINY));
    }
    return emitter.look.angle + emitter.look.angle_range * random_unit(p.key, CHANNEL_ANGLE) +
           within_range(emitter.look.spin, mean, p.key, CHANNEL_SPIN) * age;
}
