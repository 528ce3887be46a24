// The physics that needs no emitter, and the expression interpreter, for whichever prelude is in scope.
// clang-format off
#include "portable/vector3.inc"
#include "physics/math.glsl"
#include "physics/random.glsl"
#include "physics/noise.glsl"
#include "physics/operations.glsl"
#include "physics/post.glsl"
// clang-format on

template <class Registers>
FN Real3 interpret(const uint* code, const uint* uniforms, const Variables& variables, Registers registers) {
    const auto& header = *reinterpret_cast<const ProgramHeader*>(code);
#define MOTE_LOAD(index, member)                  \
    if ((header.variables >> (index)) % 2 != 0) { \
        registers[index] = variables.member;      \
    }
    MOTE_VARIABLES(MOTE_LOAD)
#undef MOTE_LOAD
    const auto* instructions = reinterpret_cast<const Instruction*>(code + word_count<ProgramHeader>);
    // The two registers after the program's own keep a curl's other components.
    const int spare = header.register_count;
    for (uint i = 0; i < header.instruction_count; ++i) {
        const Instruction next = instructions[i];
        Real& result = registers[next.result];
        switch (next.op) {
#define MOTE_RUN(name) \
    case Op::name: result = op_##name(registers[next.a], registers[next.b], registers[next.c]); break;
            MOTE_OPERATIONS(MOTE_RUN)
#undef MOTE_RUN
            case Op::random: result = random_unit(variables.key, CHANNEL_EXPRESSION + next.a); break;
            case Op::curl_x: {
                const Real3 curl = op_curl(registers[next.a], registers[next.b], registers[next.c]);
                result = curl.x;
                registers[spare] = curl.y;
                registers[spare + 1] = curl.z;
                break;
            }
            case Op::curl_y: result = registers[spare]; break;
            case Op::curl_z: result = registers[spare + 1]; break;
            case Op::uniform: result = from_bits(Uint(uniforms[next.a])); break;
        }
    }
    return sanitize(Real3(registers[header.results[0]], registers[header.results[1]], registers[header.results[2]]));
}
