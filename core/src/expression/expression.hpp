// The expression language. Text is parsed to a graph, which becomes a Formula for the host to evaluate, or a Program
// for the backends to run on each particle.
#pragma once

#include <mote/effect.hpp>

#include "expression/graph.hpp"

namespace mote {

/// Indices into the array of globals that formulas read. The parameters come last, sorted by name.
namespace globals {
inline constexpr std::size_t time = 0;
inline constexpr std::size_t pointer = 1;
inline constexpr std::size_t pointer_velocity = 4;
inline constexpr std::size_t pointer_down = 7;
inline constexpr std::size_t parameters = 8;
}  // namespace globals

/// Where an expression is evaluated, which decides the names that it may use.
enum class Scope {
    host,   ///< Once on the host, with no per-particle variables.
    force,  ///< In a custom force, where `time` is the middle of the step.
    birth,  ///< At birth, where `time` is each particle's own time of birth.
};

struct ExpressionContext {
    const std::map<std::string, Parameter>& parameters;
    std::size_t size;  ///< The number of components in the result: 1 or 3.
    Scope scope = Scope::host;
    int random_salt = 0;  ///< Gives each expression different channels for `random`.
};

struct ParsedExpression {
    Graph graph;
    std::vector<int> results;  ///< The node for each component of the result.
};

/// Parses and type-checks an expression. An InputError gives the column, and quotes the line with a caret under the
/// error.
ParsedExpression parse_expression(std::string_view text, const ExpressionContext& context);

/// Whether a name is an identifier that no built-in variable or constant already uses.
bool is_valid_parameter_name(std::string_view name);

/// Bytecode for the per-particle part of an expression, and a formula for the uniforms that the bytecode loads.
struct Program {
    std::vector<std::uint32_t> code;  ///< A ProgramHeader followed by the instructions.
    Formula uniforms;
    int registers = 0;  ///< The registers that the interpreter needs, including two for curl.
    bool reads_birth_position = false;
};

/// Throws InputError if the expression needs too many instructions or registers.
Program compile_program(const ParsedExpression& expression);

}  // namespace mote
