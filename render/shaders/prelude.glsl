// Binds the physics to GLSL. The program's constants come before this, and the records after it.
#define Real float
#define Real3 vec3
#define Uint uint
#define Mask bool
#define FN
#define CONSTANT const
#define INOUT(Type) inout Type
#define RECORD(Type, name, block, at) Type name = load_##Type(block, at)
#define has(features) ((FEATURES & (features)) != 0u)
#define select(where, a, b) ((where) ? (a) : (b))
#define any_lane(mask) (mask)
#define reciprocal_sqrt inversesqrt
#define bits_of floatBitsToUint
#define from_bits uintBitsToFloat

float to_real(uint x) { return float(int(x)); }
uint to_uint(float x) { return uint(int(x)); }

// GLSL 3.30 has no line continuation.
// clang-format off
layout(std140) uniform EmitterBlock { uvec4 mote_emitter_words[1024]; };
#ifdef MOTE_ONE_BLOCK
#define word_of(block, at) mote_emitter_words[(at) >> 2][(at) & 3]
#else
layout(std140) uniform SceneBlock { uvec4 mote_scene_words[1024]; };
layout(std140) uniform CallBlock { uvec4 mote_call_words[128]; };  // a draw call's own record
#define word_of(block, at) ((block) == 0 ? mote_emitter_words[(at) >> 2] : (block) == 1 ? mote_scene_words[(at) >> 2] : mote_call_words[(at) >> 2])[(at) & 3]
#endif
// clang-format on
const int CALL_BLOCK = 2;
