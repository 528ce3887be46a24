// Compiles a graph to bytecode. Values that are the same for all particles are hoisted into uniforms, and the rest are
// assigned registers.
#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <cstring>

#include "expression/expression.hpp"

namespace mote {
namespace {

using records::Instruction;

constexpr std::size_t max_instructions = 2000;
// The interpreter keeps a curl's y and z in the two registers after the program's own.
constexpr std::size_t usable_registers = records::max_registers - 2;

class Compiler {
public:
    explicit Compiler(const ParsedExpression& expression) : graph_(expression.graph), results_(expression.results) {}

    Program compile() {
        // List the per-particle nodes that the results need, and count the uses of each value.
        const std::vector<bool> needed = graph_.dependencies_of(results_);
        std::vector<int> order;
        for (int i = 0; i < std::ssize(needed); ++i) {
            if (needed[static_cast<std::size_t>(i)] && graph_[i].varying) {
                order.push_back(i);
                for (const int operand : graph_[i].operands) {
                    ++remaining_uses_[operand];
                }
            }
        }
        for (const int result : results_) {
            ++remaining_uses_[result];
        }
        for (const int node : order) {
            // The interpreter loads each variable into the register with the same index.
            if (graph_[node].kind == Node::Kind::variable) {
                const auto index = static_cast<std::uint8_t>(graph_[node].value);
                header_.variables |= 1U << index;
                assign_register(node, index);
            }
        }
        for (const int node : order) {
            if (graph_[node].kind == Node::Kind::operation) {
                emit(node);
            }
        }
        // A program always has three results, so a float is repeated.
        for (std::size_t i = 0; i < 3; ++i) {
            header_.results[i] = register_of(results_[i % results_.size()]);
        }
        return finish();
    }

private:
    std::uint8_t assign_register(int node, std::uint8_t index) {
        busy_.set(index);
        header_.register_count = std::max(header_.register_count, static_cast<std::uint8_t>(index + 1));
        return registers_[node] = index;
    }

    std::uint8_t allocate(int node) {
        for (std::uint8_t index = 0; index < usable_registers; ++index) {
            if (!busy_[index]) {
                return assign_register(node, index);
            }
        }
        throw InputError(
            fmt::format("the expression holds more than {} values at once; simplify it", usable_registers));
    }

    // Returns the register that holds a node. A node that has none is a uniform, and its load is emitted here.
    std::uint8_t register_of(int node) {
        if (const auto found = registers_.find(node); found != registers_.end()) {
            return found->second;
        }
        instructions_.push_back({Op::uniform, allocate(node), static_cast<std::uint16_t>(uniforms_.size()), 0, 0});
        uniforms_.push_back(node);
        return instructions_.back().result;
    }

    void release_if_dead(int node) {
        if (remaining_uses_[node] == 0) {
            busy_.reset(registers_[node]);
        }
    }

    // Emits one operation. Its operands are released first, so the result can reuse one of their registers.
    void emit(int index) {
        const Node& node = graph_[index];
        std::array<std::uint16_t, 3> operands{static_cast<std::uint16_t>(node.value)};
        for (std::size_t i = 0; i < 3; ++i) {
            // An unused operand repeats the first, so that the interpreter never reads an uninitialised register.
            operands.at(i) = node.operands.at(i) >= 0 ? register_of(node.operands.at(i)) : operands[0];
        }
        for (const int operand : node.operands) {
            if (operand >= 0) {
                --remaining_uses_[operand];
                release_if_dead(operand);
            }
        }
        instructions_.push_back({node.op, allocate(index), operands[0], operands[1], operands[2]});
        release_if_dead(index);
    }

    Program finish() {
        if (instructions_.size() > max_instructions) {
            throw InputError(
                fmt::format("the expression takes more than {} operations; simplify it", max_instructions));
        }
        header_.instruction_count = static_cast<std::uint32_t>(instructions_.size());
        Program program;
        constexpr std::size_t header_words = records::word_count<records::ProgramHeader>;
        program.code.resize(header_words + instructions_.size() * records::word_count<Instruction>);
        std::memcpy(program.code.data(), &header_, sizeof header_);
        std::ranges::copy(std::as_bytes(std::span(instructions_)),
                          std::as_writable_bytes(std::span(program.code).subspan(header_words)).begin());
        program.uniforms = Formula(graph_, uniforms_);
        program.registers = header_.register_count + 2;
        // Variables 6 to 8 are the components of `birth_position`.
        program.reads_birth_position = (header_.variables & (7U << 6U)) != 0;
        return program;
    }

    const Graph& graph_;
    const std::vector<int>& results_;
    std::map<int, int> remaining_uses_;
    std::map<int, std::uint8_t> registers_;
    std::bitset<usable_registers> busy_;
    records::ProgramHeader header_{};
    std::vector<Instruction> instructions_;
    std::vector<int> uniforms_;
};

}  // namespace

Program compile_program(const ParsedExpression& expression) { return Compiler(expression).compile(); }

}  // namespace mote
