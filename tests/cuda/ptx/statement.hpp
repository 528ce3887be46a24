// An instruction that has been parsed but not yet decoded: its operands are registers, and its opcode is still text.
#pragma once

#include <algorithm>

#include "ptx/kernel.hpp"

namespace ptx {

struct Operand {
    std::vector<Register> parts;  // `{a, b}` and `a|b` have several parts; other operands have one.
    std::int64_t offset = 0;      // The constant in an address of the form `[a+offset]`.
};

/// In `ld.global.u32`, the name is `ld` and the modifiers are `global` and `u32`. A decoder removes each modifier that
/// it implements, and any modifier left over makes the instruction unknown.
struct Statement {
    std::string name;
    std::vector<std::string> modifiers;
    std::vector<Operand> operands;

    [[nodiscard]] Register operator[](std::size_t index) const { return operands.at(index).parts.at(0); }

    /// Removes a modifier, and returns whether it was present.
    bool take(std::string_view modifier) {
        const auto found = std::ranges::find(modifiers, modifier);
        return found != modifiers.end() && (modifiers.erase(found), true);
    }

    /// Removes and returns the first of these modifiers that is present, or returns an empty string.
    std::string_view take_any(std::initializer_list<std::string_view> choices) {
        const auto found = std::ranges::find_if(choices, [&](std::string_view choice) { return take(choice); });
        return found != choices.end() ? *found : "";
    }

    /// Removes and returns the last modifier, which is where PTX puts an instruction's type.
    std::string take_type() {
        if (modifiers.empty()) {
            return "";
        }
        std::string type = std::move(modifiers.back());
        modifiers.pop_back();
        return type;
    }
};

/// Returns make(T{}), where T is the C++ type for a PTX integer type of 16, 32 or 64 bits. Returns an empty action for
/// any other type.
template <class Make>
Action with_integer(std::string_view type, Make make) {
    const auto of_size = [&]<class Signed>(Signed /*tag*/) -> Action {
        return type[0] == 's' ? Action(make(Signed{})) : Action(make(std::make_unsigned_t<Signed>{}));
    };
    const std::string_view bits = type.find_first_of("sub") == 0 ? type.substr(1) : "";
    return bits == "16"   ? of_size(std::int16_t{})
           : bits == "32" ? of_size(std::int32_t{})
           : bits == "64" ? of_size(std::int64_t{})
                          : nullptr;
}

// Each decoder returns an empty action for an instruction that it does not handle.
Action decode_arithmetic(Statement& statement);
Action decode_memory(Statement& statement);
/// Also sets the instruction's flow, and its member mask or vote predicate.
Action decode_collective(Statement& statement, Instruction& instruction);

}  // namespace ptx
