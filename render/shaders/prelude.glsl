// Defines the shared physics' types and macros for GLSL. Every shader starts with this file.
#define Real float
#define Real3 vec3
#define Uint uint
#define Mask bool
#define FN
#define CONSTANT const
#define INOUT(Type) inout Type
#define RECORD(Type, name, block, at) Type name = load_##Type(block, at)
#define SAVE_TO_SHARED(features, value)
#define RESTORE_FROM_SHARED(features, value)
#define NOT_UNROLLED
#define has(features) ((FEATURES & (features)) != 0u)
#define select(where, a, b) ((where) ? (a) : (b))
#define any_lane(mask) (mask)
#define reciprocal_sqrt inversesqrt
#define bits_of floatBitsToUint
#define from_bits uintBitsToFloat

float to_real(uint x) { return float(int(x)); }
uint to_uint(float x) { return uint(int(x)); }

// GLSL allows division and square root to be off by a few units in the last place, and has no exact form of either.
float rough_quotient(float a, float b) { return a / b; }
float rough_root(float x) { return sqrt(x); }

// Divides whole numbers below 2^24 as integers, so that rounding their quotient gives the correct whole number.
float exact_quotient(float a, float b) {
    vec2 size = abs(vec2(a, b));
    if (floor(size) != size || max(size.x, size.y) >= 16777216.0 || b == 0.0) {
        return rough_quotient(a, b);
    }
    uint divisor = uint(size.y);
    uint whole = uint(size.x) / divisor;
    uint remainder = uint(size.x) - whole * divisor;
    float quotient = float(whole);
    if (remainder != 0u) {
        float fraction = 2u * remainder == divisor ? 0.5 : rough_quotient(float(remainder), size.y);
        quotient = from_bits(clamp(bits_of(quotient + fraction), bits_of(quotient) + 1u, bits_of(quotient + 1.0) - 1u));
    }
    return (a < 0.0) != (b < 0.0) ? -quotient : quotient;
}

// Returns the exact root of a perfect square. Any other root is kept on the correct side of the nearest whole number.
float exact_root(float x) {
    float root = rough_root(x);
    float nearest = floor(root + 0.5);
    if (nearest == 0.0 || nearest > 4096.0) {
        return root;
    }
    uint bits = bits_of(nearest);
    return x < nearest * nearest   ? min(root, from_bits(bits - 1u))
           : x > nearest * nearest ? max(root, nearest)
                                   : nearest;
}

// word_of() reads one word of a record from a uniform block. GLSL 3.30 has no line continuation, hence the long lines.
// clang-format off
layout(std140) uniform EmitterBlock { uvec4 mote_emitter_words[1024]; };
#ifdef MOTE_ONE_BLOCK
#define word_of(block, at) mote_emitter_words[(at) >> 2][(at) & 3]
#else
layout(std140) uniform ForceSetBlock { uvec4 mote_force_set_words[1024]; };
layout(std140) uniform DrawBlock { uvec4 mote_draw_words[128]; };  // It holds one draw call's own record.
#define word_of(block, at) ((block) == 0 ? mote_emitter_words[(at) >> 2] : (block) == 1 ? mote_force_set_words[(at) >> 2] : mote_draw_words[(at) >> 2])[(at) & 3]
#endif
// clang-format on
const int DRAW_BLOCK = 2;
