#pragma once

#include "harness.hpp"

namespace mote::bench {

/// CUDA's kernels alone, timed by events on the device.
void add_kernels(Harness& harness);

}  // namespace mote::bench
