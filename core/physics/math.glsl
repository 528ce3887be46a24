// Mathematics that gives the same bits on every instruction set, because it uses only +, -, *, /, sqrt and integer
// operations.

CONSTANT float PI = 3.14159265359f;
CONSTANT float TINY = 1e-30f;  // A lower bound for divisors.

// One particle's four words in one stream.
struct StreamValue {
    Real3 xyz;
    Uint w;
};

// A unit quaternion that may differ for each particle.
struct Quaternion {
    Real3 axis;
    Real w;
};

FN StreamValue make_stream_value(Real3 xyz, Uint w) {
    StreamValue value;
    value.xyz = xyz;
    value.w = w;
    return value;
}

// These two unpack a word that holds two bfloat16 numbers.
FN Real first_of_pair(Uint pair) { return from_bits(pair & 0xffff0000u); }
FN Real second_of_pair(Uint pair) { return from_bits(pair << 16u); }

FN Mask all_lanes() { return Uint(0u) == Uint(0u); }
FN Mask no_lanes() { return Uint(0u) != Uint(0u); }
FN Real3 zero3() { return Real3(0.0f, 0.0f, 0.0f); }
FN Real3 one3() { return Real3(1.0f, 1.0f, 1.0f); }
FN Real3 up3() { return Real3(0.0f, 1.0f, 0.0f); }

FN Real saturate(Real x) { return clamp(x, 0.0f, 1.0f); }
FN Real lerp(Real a, Real b, Real t) { return a + (b - a) * t; }
FN Real3 lerp(Real3 a, Real3 b, Real t) { return a + (b - a) * t; }
FN Real sign_of(Real x) { return select(x < 0.0f, Real(-1.0f), Real(1.0f)); }
FN Real magnitude(Real3 v) { return sqrt(dot(v, v)); }
FN Mask is_negative(Uint x) { return x > Uint(0x7fffffffu); }  // Reads x as a signed integer.
FN Uint min_uint(Uint a, Uint b) { return select(a < b, a, b); }

// Returns smoothstep(0, 1, x).
FN Real smooth_ramp(Real x) {
    Real t = saturate(x);
    return t * t * (3.0f - 2.0f * t);
}

// Returns v normalized, or `fallback` where v is too short to have a direction.
FN Real3 unit_or(Real3 v, Real3 fallback) {
    Real squared = dot(v, v);
    return select(squared > TINY, v * reciprocal_sqrt(max(squared, TINY)), fallback);
}

// Returns floor(fraction * range / 65536) without overflow. `fraction` must be below 65536.
FN Uint scale_fraction(Uint fraction, uint range) {
    return fraction * Uint(range >> 16u) + ((fraction * Uint(range & 0xffffu)) >> 16u);
}

// Returns the exact integer quotient x / divisor, for x below 2^31 - 2^8. SIMD has no integer division, so this makes a
// float estimate and corrects it twice from the remainder.
FN Uint divide(Uint x, uint divisor) {
    Real inverse = Real(1.0f / float(divisor));
    Uint quotient = to_uint(to_real(x) * inverse);
    quotient = quotient + to_uint(floor(to_real(x - quotient * divisor) * inverse));
    Uint remainder = x - quotient * divisor;
    return select(is_negative(remainder), quotient - 1u, select(remainder < Uint(divisor), quotient, quotient + 1u));
}

// Returns sin(2 pi turns). The angle is folded to within a quarter turn of zero, where a Taylor series is used.
FN Real sin_turns(Real turns) {
    Real t = turns - floor(turns + 0.5f);
    Real x = select(abs(t) > 0.25f, sign_of(t) * 0.5f - t, t) * (2.0f * PI);
    Real s = x * x;
    Real tail = (1.0f / 362880.0f) - s * (1.0f / 39916800.0f);
    return x + x * s * (s * ((1.0f / 120.0f) + s * (s * tail - (1.0f / 5040.0f))) - (1.0f / 6.0f));
}

FN Real cos_turns(Real turns) { return sin_turns(0.25f - abs(turns - floor(turns + 0.5f))); }

// Returns 2^exponent, clamped to the normal floats. It is the nearest whole power of two times a Taylor series.
FN Real power_of_two(Real exponent) {
    Real x = clamp(exponent, -125.0f, 127.0f);
    Real whole = floor(x + 0.5f);
    Real f = (x - whole) * 0.69314718056f;
    Real tail = (1.0f / 24.0f) + f * ((1.0f / 120.0f) + f * (1.0f / 720.0f));
    Real series = 1.0f + f * (1.0f + f * (0.5f + f * ((1.0f / 6.0f) + f * tail)));
    return series * from_bits((to_uint(whole) + 127u) << 23u);
}

// Returns log2(x) for a positive x. It adds x's exponent to the series of 2 artanh((m - 1) / (m + 1)), where the
// mantissa m is near 1.
FN Real log_two(Real x) {
    Uint shifted = bits_of(max(x, TINY)) + (0x3f800000u - 0x3f3504f3u);
    Real mantissa = from_bits((shifted & 0x007fffffu) + 0x3f3504f3u);
    Real r = (mantissa - 1.0f) / (mantissa + 1.0f);
    Real s = r * r;
    Real series = 1.0f + s * ((1.0f / 3.0f) + s * (0.2f + s * (1.0f / 7.0f)));
    return to_real((shifted >> 23u) - 127u) + r * series * 2.88539008178f;
}

FN Real exponential(Real x) { return power_of_two(x * 1.44269504089f); }

// Returns atan2(y, x) in radians, or 0 at the origin. An odd polynomial covers the first octant, and reflections cover
// the others.
FN Real arc_tangent(Real y, Real x) {
    Real r = min(abs(x), abs(y)) / max(max(abs(x), abs(y)), TINY);
    Real s = r * r;
    Real tail = 0.1065626393f + s * (s * (0.0429096138f + s * (s * 0.0028662257f - 0.0161657367f)) - 0.07528964f);
    Real angle = r + r * s * (s * (0.1999355085f + s * (s * tail - 0.1420889944f)) - 0.3333314528f);
    angle = select(abs(y) > abs(x), 0.5f * PI - angle, angle);
    return select(x < 0.0f, PI - angle, angle) * sign_of(y);
}

FN Quaternion make_quaternion(Real3 axis, Real w) {
    Quaternion rotation;
    rotation.axis = axis;
    rotation.w = w;
    return rotation;
}

FN Quaternion quaternion_of(Rotation rotation) { return make_quaternion(Real3(rotation.axis), Real(rotation.w)); }
FN Quaternion inverse_of(Rotation rotation) { return make_quaternion(Real3(rotation.axis), Real(-rotation.w)); }

FN Real3 rotate(Quaternion rotation, Real3 v) {
    Real3 twice = cross(rotation.axis, v) * 2.0f;
    return v + twice * rotation.w + cross(rotation.axis, twice);
}

// Completes an orthonormal basis around a unit axis, with no singular direction (Frisvad's method with Duff's sign).
FN void basis_around(Real3 axis, INOUT(Real3) across, INOUT(Real3) along) {
    Real side = sign_of(axis.z);
    Real a = -1.0f / (side + axis.z);
    Real b = axis.x * axis.y * a;
    across = Real3(1.0f + side * axis.x * axis.x * a, side * b, -side * axis.x);
    along = Real3(b, side + axis.y * axis.y * a, -axis.y);
}

// StepWeights that may differ for each particle.
struct Weights {
    Real decay;
    Real gain;
    Real drift_before;
    Real drift_after;
};

// Returns the weights for a drift-kick-drift step with exponential drag. The drifts are weighted so that a constant
// force with linear drag is integrated exactly. Without drag they are equal halves, and the method is symplectic.
FN Weights step_weights(Real drag, Real seconds) {
    // phi1 is (1 - exp(-x)) / x, and phi2 is (1 - phi1) / x. Both lose precision for a small x, so a series is used
    // there.
    Real x = drag * seconds;
    Mask use_series = x < 0.5f;
    Real tail = (1.0f / 120.0f) - x * ((1.0f / 720.0f) - x * ((1.0f / 5040.0f) - x * (1.0f / 40320.0f)));
    Real series = 0.5f - x * ((1.0f / 6.0f) - x * ((1.0f / 24.0f) - x * tail));
    Real inverse = 1.0f / max(x, 0.5f);
    Real decay = exponential(-x);
    Real phi1 = select(use_series, 1.0f - x * series, (1.0f - decay) * inverse);
    Real phi2 = select(use_series, series, (1.0f - phi1) * inverse);
    Weights weights;
    weights.decay = select(use_series, 1.0f - x * phi1, decay);
    weights.gain = phi1 * seconds;
    weights.drift_after = seconds * phi2 / phi1;
    weights.drift_before = weights.gain - weights.drift_after * weights.decay;
    return weights;
}
