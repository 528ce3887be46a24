#pragma once

#include "harness.hpp"

namespace mote::bench {

/// Registers the benchmarks that time CUDA's kernels alone, with events on the device.
void add_kernels(Harness& harness);

}  // namespace mote::bench
