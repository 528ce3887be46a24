// The form in which expressions reach the backends: straight-line code over scalar registers.
#pragma once

#include "portable/records.hpp"

// Operations with one result. Each is the function op_<name> in physics/operations.glsl.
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

// The first registers start out holding these members of Variables.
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
        random,  // `a` is the channel
    curl_x,      // computes all three components; the next two fetch the rest
    curl_y,
    curl_z,
    uniform,  // loads uniform `a`
};

inline constexpr int variable_count = 13;
inline constexpr int most_registers = 64;

struct Instruction {
    Op op;
    std::uint8_t result;
    std::uint16_t a, b, c;  // registers
};

/// A program is this header, then its instructions.
struct ProgramHeader {
    uint instruction_count;
    uint variables;  // a bit for each that is read
    std::uint8_t results[3];
    std::uint8_t register_count;
};

}  // namespace mote::records
