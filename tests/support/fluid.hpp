// Helpers for the tests of fluids.
#pragma once

#include <fmt/format.h>

#include <numeric>

#include "support/support.hpp"

namespace mote::test {

/// Returns the TOML that gives all six sides of a fluid the same kind of boundary.
inline std::string all_sides(std::string_view kind) {
    return fmt::format(
        "sides = {{ left = '{0}', right = '{0}', bottom = '{0}', top = '{0}', back = '{0}', front = '{0}' }}\n", kind);
}

/// Returns the largest absolute value, or infinity if any value is not finite.
inline double max_abs(const std::vector<float>& values) {
    return std::accumulate(values.begin(), values.end(), 0.0, [](double most, float x) {
        return std::isfinite(x) ? std::max<double>(most, std::abs(x)) : forever;
    });
}

inline double sum_of(const std::vector<float>& values) { return std::accumulate(values.begin(), values.end(), 0.0); }

}  // namespace mote::test
