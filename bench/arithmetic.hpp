// The arithmetic floor: how many operations the physics needs, and how fast the processor can do any.
#pragma once

#include <mote/system.hpp>

namespace mote::bench {

/// The mean for one slot in a step of a `cpu` system, each particle taking only the branches that it needs.
double operations_per_slot(System& system);

/// Multiplications and additions a second, in the widest vectors, on this many threads.
double peak_operations(int threads);

}  // namespace mote::bench
