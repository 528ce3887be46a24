// The bytecode that expressions are compiled to for the backends: straight-line code over scalar registers.
#pragma once

#include "portable/records.hpp"

// The operations that take up to three registers and give one. Each is the function op_<name> in
// physics/operations.glsl.
#define MOTE_OPERATIONS(X) \
    X(add)                 \
    X(subtract)            \
    X(multiply)            \
    X(multiply_add)        \
    X(divide)              \
    X(minimum)             \
    X(maximum)             \
    X(less)                \
    X(equal)               \
    X(choose)              \
    X(absolute)            \
    X(round_down)          \
    X(root)                \
    X(sine)                \
    X(cosine)              \
    X(power)               \
    X(logarithm)           \
    X(angle)               \
    X(noise)

// The members of Variables, and the register that holds each when a program starts.
#define MOTE_VARIABLES(X)  \
    X(0, position.x)       \
    X(1, position.y)       \
    X(2, position.z)       \
    X(3, velocity.x)       \
    X(4, velocity.y)       \
    X(5, velocity.z)       \
    X(6, birth_position.x) \
    X(7, birth_position.y) \
    X(8, birth_position.z) \
    X(9, age)              \
    X(10, lifetime)        \
    X(11, id)              \
    X(12, time)

namespace mote::records {

enum class Op : std::uint8_t {
#define MOTE_ENUMERATE(name) name,
    MOTE_OPERATIONS(MOTE_ENUMERATE)
#undef MOTE_ENUMERATE
        random,  // Gives the particle's random number for channel `a`.
    curl_x,      // Computes a curl and gives its x. The next two give the y and z of the same curl.
    curl_y,
    curl_z,
    uniform,  // Loads uniform `a`.
};

inline constexpr int variable_count = 13;
inline constexpr int time_variable = 12;
inline constexpr int max_registers = 64;

struct Instruction {
    Op op;
    std::uint8_t result;    // The destination register.
    std::uint16_t a, b, c;  // The operand registers, unless the operation says otherwise.
};

/// A program is this header, then its instructions.
struct ProgramHeader {
    uint instruction_count;
    uint variables;               // A bit for each of MOTE_VARIABLES that the program reads.
    std::uint8_t results[3];      // The registers that hold the result's x, y and z.
    std::uint8_t register_count;  // It excludes the two registers that the interpreter uses for a curl.
};

}  // namespace mote::records
