#pragma once

#include "harness.hpp"

namespace mote::bench {

/// Registers the benchmarks that bake presets to flipbooks and image sequences.
void add_bakes(Harness& harness);

}  // namespace mote::bench
