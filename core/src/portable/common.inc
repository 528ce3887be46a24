// The part of the physics that needs no emitter, and the expression interpreter. scalar.hpp and simd.hpp each include
// this file after defining Real, Uint and Mask.

// A GPU's fast division and square root may be wrong in the last place. Expressions often round their results down, as
// in mod(id, 41), which would turn that error into a whole unit, so expressions use these exact forms.
#ifdef __CUDA_ARCH__
FN Real exact_quotient(Real a, Real b) { return __fdiv_rn(a, b); }
FN Real exact_root(Real x) { return __fsqrt_rn(x); }
#else
FN Real exact_quotient(const Real& a, const Real& b) { return a / b; }
FN Real exact_root(const Real& x) { return sqrt(x); }
#endif

// GLSL has clamp() built in.
FN Real clamp(const Real& x, const Real& low, const Real& high) { return min(max(x, low), high); }

// clang-format off
#include "portable/vector3.inc"
#include "physics/math.glsl"
#include "physics/random.glsl"
#include "physics/noise.glsl"
#include "physics/operations.glsl"
#include "physics/view.glsl"
#include "physics/post.glsl"
// clang-format on

/// Runs a program on `Width` vectors of particles at once, which spreads the cost of decoding each instruction. Call
/// load() for each vector, then run(), then result() for each vector. `part` is a vector's index.
template <int Width, class Registers>
struct Interpreter {
    const uint* code;
    const uint* uniforms;
    Registers registers;
    Uint keys[Width];

    FN const ProgramHeader& header() const { return record_at<ProgramHeader>(code); }
    FN Real& at(int index, int part) const { return registers[index * Width + part]; }

    FN void load(int part, const Variables& variables) {
#define MOTE_LOAD(index, member)                    \
    if ((header().variables >> (index)) % 2 != 0) { \
        at(index, part) = variables.member;         \
    }
        MOTE_VARIABLES(MOTE_LOAD)
#undef MOTE_LOAD
        keys[part] = variables.key;
    }

    FN void run() const {
        const auto* instructions = reinterpret_cast<const Instruction*>(code + word_count<ProgramHeader>);
        // Two registers after the program's own hold the y and z components of the latest curl.
        const int curl_register = header().register_count;
        for (uint i = 0; i < header().instruction_count; ++i) {
            const Instruction next = instructions[i];
#define MOTE_CASE(name, value)            \
    case Op::name:                        \
        for (int k = 0; k < Width; ++k) { \
            at(next.result, k) = value;   \
        }                                 \
        break;
#define MOTE_RUN(name) MOTE_CASE(name, op_##name(at(next.a, k), at(next.b, k), at(next.c, k)))
            switch (next.op) {
                MOTE_OPERATIONS(MOTE_RUN)
                MOTE_CASE(random, random_unit(keys[k], CHANNEL_EXPRESSION + next.a))
                MOTE_CASE(curl_x, store_curl(op_curl(at(next.a, k), at(next.b, k), at(next.c, k)), curl_register, k))
                MOTE_CASE(curl_y, at(curl_register, k))
                MOTE_CASE(curl_z, at(curl_register + 1, k))
                MOTE_CASE(uniform, from_bits(Uint(uniforms[next.a])))
            }
#undef MOTE_RUN
#undef MOTE_CASE
        }
    }

    /// Stores a curl's y and z components for the instructions that follow, and returns its x component.
    FN Real store_curl(const Real3& curl, int curl_register, int part) const {
        at(curl_register, part) = curl.y;
        at(curl_register + 1, part) = curl.z;
        return curl.x;
    }

    FN Real3 result(int part) const {
        return sanitize(
            Real3(at(header().results[0], part), at(header().results[1], part), at(header().results[2], part)));
    }
};

/// Runs a program on one vector of particles.
template <class Registers>
FN Real3 interpret(const uint* code, const uint* uniforms, const Variables& variables, Registers registers) {
    Interpreter<1, Registers> interpreter{code, uniforms, registers, {}};
    interpreter.load(0, variables);
    interpreter.run();
    return interpreter.result(0);
}
