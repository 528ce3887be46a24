// The expression language: text in, formulas and programs out.
#pragma once

#include <mote/effect.hpp>

#include "expression/graph.hpp"

namespace mote {

/// Where each value lies in the array of globals that formulas read. Parameters follow, in order of name.
namespace globals {
inline constexpr std::size_t time = 0;
inline constexpr std::size_t pointer = 1;
inline constexpr std::size_t pointer_velocity = 4;
inline constexpr std::size_t pointer_down = 7;
inline constexpr std::size_t parameters = 8;
}  // namespace globals

enum class Scope {
    host,   // nothing per particle
    force,  // `time` is the middle of the step
    birth,  // `time` is each particle's moment of birth
};

struct ExpressionContext {
    const std::map<std::string, Parameter>& parameters;
    std::size_t size;  // of the result: 1 or 3
    Scope scope = Scope::host;
    int random_salt = 0;  // keeps one expression's `random` apart from another's
};

struct ParsedExpression {
    Graph graph;
    std::vector<int> results;
};

/// Throws InputError with the column, the line and a caret.
ParsedExpression parse_expression(std::string_view text, const ExpressionContext& context);

/// Whether a parameter may have this name.
bool is_valid_parameter_name(std::string_view name);

/// Bytecode for the part of an expression that differs by particle, and a formula for its uniforms.
struct Program {
    std::vector<std::uint32_t> code;
    Formula uniforms;
    int registers = 0;
    bool reads_birth_position = false;
};

/// Throws InputError if the expression is too large.
Program compile_program(const ParsedExpression& expression);

}  // namespace mote
