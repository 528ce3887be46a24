// Timing and statistics helpers for the benchmarks.
#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

#include "simulation/simulation.hpp"

namespace mote::bench {

template <class Work>
double measure_seconds(Work work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// `values` must not be empty, and `fraction` must lie in [0, 1).
inline double quantile(std::vector<double> values, double fraction) {
    std::ranges::sort(values);
    return values[static_cast<std::size_t>(fraction * static_cast<double>(values.size()))];
}

inline double median(const std::vector<double>& values) { return quantile(values, 0.5); }

/// Runs the memory floor and waits for it. The floor is a pass that moves the bytes that a step does, and computes
/// nothing.
inline void move_state(System& system) {
    system.simulation().move_state();
    system.wait();
}

}  // namespace mote::bench
