// Rewrites an expression so that it stays precise when `time` or a parameter is large.
#pragma once

#include "expression/expression.hpp"

namespace mote {

/// Returns an expression of the same value, in which the large terms are reduced on the host, in double precision,
/// before they meet a particle's 32-bit values. So `sin(6 * time + position.x)` is as smooth after a year as at first.
/// In the result, the variable `time` counts from the global of that name.
ParsedExpression keep_precision(const ParsedExpression& expression);

}  // namespace mote
