// The operations that expressions are compiled to. Each is defined for every input: where mathematics has no answer,
// the result is 0. Comparisons give 1 for true and 0 for false.

// The inputs that an expression can read for one particle. Times are in seconds.
struct Variables {
    Real3 position;
    Real3 velocity;
    Real3 birth_position;
    Real age;
    Real lifetime;
    Real id;
    Real time;  // It counts from the end of the pass, and the program adds the rest.
    Uint key;
};

// Values of this magnitude or more count as overflow.
CONSTANT float MAX_MAGNITUDE = 1e12f;

// Replaces NaN, infinity and magnitudes from `MAX_MAGNITUDE` up with 0. It tests the bits, because GL need not compare
// NaNs correctly.
FN Real sanitize(Real x) { return select((bits_of(x) & 0x7fffffffu) < bits_of(Real(MAX_MAGNITUDE)), x, Real(0.0f)); }
FN Real3 sanitize(Real3 v) { return Real3(sanitize(v.x), sanitize(v.y), sanitize(v.z)); }
FN Real mask_to_real(Mask condition) { return select(condition, Real(1.0f), Real(0.0f)); }

// Every operation takes three operands, and ignores those that it does not need. op_sine and op_cosine take turns,
// op_power and op_logarithm have base 2, and op_angle is atan2(a, b).
FN Real op_add(Real a, Real b, Real c) { return a + b; }
FN Real op_subtract(Real a, Real b, Real c) { return a - b; }
FN Real op_multiply(Real a, Real b, Real c) { return a * b; }
FN Real op_multiply_add(Real a, Real b, Real c) { return a * b + c; }
FN Real op_divide(Real a, Real b, Real c) { return select(abs(b) > 0.0f, exact_quotient(a, b), Real(0.0f)); }
FN Real op_minimum(Real a, Real b, Real c) { return select(a < b, a, b); }
FN Real op_maximum(Real a, Real b, Real c) { return select(a > b, a, b); }
FN Real op_less(Real a, Real b, Real c) { return mask_to_real(a < b); }
FN Real op_equal(Real a, Real b, Real c) { return mask_to_real(a <= b && a >= b); }
FN Real op_choose(Real a, Real b, Real c) { return select(a > 0.0f, b, c); }
FN Real op_absolute(Real a, Real b, Real c) { return abs(a); }
FN Real op_round_down(Real a, Real b, Real c) { return floor(a); }
FN Real op_root(Real a, Real b, Real c) { return exact_root(select(a > 0.0f, a, Real(0.0f))); }
FN Real op_sine(Real a, Real b, Real c) { return sin_turns(a); }
FN Real op_cosine(Real a, Real b, Real c) { return cos_turns(a); }
FN Real op_power(Real a, Real b, Real c) { return power_of_two(sanitize(a)); }
FN Real op_logarithm(Real a, Real b, Real c) { return select(a > 0.0f, log_two(a), Real(0.0f)); }
FN Real op_angle(Real a, Real b, Real c) { return arc_tangent(sanitize(a), sanitize(b)); }
FN Real op_noise(Real a, Real b, Real c) { return scalar_noise(sanitize(Real3(a, b, c))); }
FN Real3 op_curl(Real a, Real b, Real c) { return curl_noise(sanitize(Real3(a, b, c)), zero3(), 1u, 1.0f, false); }
