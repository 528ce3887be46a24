// The expression language's types, operators and functions, lowered to scalar operations.
#pragma once

#include <stdexcept>
#include <string>

#include "expression/graph.hpp"

namespace mote {

/// A float, vec2 or vec3, or a bool, which also serves as the float 1 or 0.
struct Value {
    std::vector<int> components;
    bool is_bool = false;

    [[nodiscard]] std::size_t size() const { return components.size(); }
    [[nodiscard]] std::string type_name() const;
};

/// A misuse of types. The parser adds where it is.
class TypeError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Operators are named as they are written; unary minus is "negate", and `a ? b : c` is "?".
Value call_function(Graph& graph, std::string_view name, const std::vector<Value>& arguments);
std::vector<std::string_view> function_names();

}  // namespace mote
