// An instruction between parsing and decoding: its operands are registers, and its opcode is still words.
#pragma once

#include <algorithm>

#include "ptx/kernel.hpp"

namespace ptx {

struct Operand {
    std::vector<Register> parts;  // several in `{a, b}` and `a|b`
    std::int64_t offset = 0;      // in `[a+offset]`
};

struct Statement {
    std::string name;
    std::vector<std::string> modifiers;  // a decoder takes those that it honours, and any that is left is an error
    std::vector<Operand> operands;

    [[nodiscard]] Register operator[](std::size_t index) const { return operands.at(index).parts.at(0); }

    bool take(std::string_view modifier) {
        const auto found = std::ranges::find(modifiers, modifier);
        return found != modifiers.end() && (modifiers.erase(found), true);
    }

    /// The first of these that it has, or nothing.
    std::string_view take_any(std::initializer_list<std::string_view> choices) {
        const auto found = std::ranges::find_if(choices, [&](std::string_view choice) { return take(choice); });
        return found != choices.end() ? *found : "";
    }

    /// Types come last.
    std::string take_type() {
        if (modifiers.empty()) {
            return "";
        }
        std::string type = std::move(modifiers.back());
        modifiers.pop_back();
        return type;
    }
};

/// Returns make(T{}) for the C++ type T of an integer type of PTX, or no action if it is none.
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

// Each returns no action for an instruction that is not its own.
Action decode_arithmetic(Statement& statement);
Action decode_memory(Statement& statement);
/// Sets the instruction's flow too.
Action decode_collective(Statement& statement, Instruction& instruction);

}  // namespace ptx
