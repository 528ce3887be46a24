// The expression language's types, operators and functions, lowered to scalar operations.
#pragma once

#include <stdexcept>
#include <string>

#include "expression/graph.hpp"

namespace mote {

/// A typed value during parsing: a float, a vec2, a vec3, or a bool, which also serves as the float 1 or 0.
struct Value {
    std::vector<int> components;  ///< The graph node for each component.
    bool is_bool = false;

    [[nodiscard]] std::size_t size() const { return components.size(); }
    [[nodiscard]] std::string type_name() const;
};

/// A call whose arguments have the wrong types or number. The parser catches it and adds the column.
class TypeError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Adds the nodes for a function, constructor or operator to the graph, or throws TypeError. Operators are named as
/// they are written, except that unary minus is "negate" and `a ? b : c` is "?".
Value call_function(Graph& graph, std::string_view name, const std::vector<Value>& arguments);
/// Returns the names that an expression can call, which exclude the operators.
std::vector<std::string_view> function_names();

}  // namespace mote
