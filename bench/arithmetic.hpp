// The arithmetic floor: how many operations the physics needs, and the processor's peak rate of operations.
#pragma once

#include <mote/system.hpp>

namespace mote::bench {

/// Returns the mean operations per slot in a step of a `cpu` system, if each particle takes only the branches it needs.
double operations_per_slot(System& system);

/// Measures the multiplications and additions per second that this many threads reach with the widest vectors.
double peak_operations(int threads);

}  // namespace mote::bench
