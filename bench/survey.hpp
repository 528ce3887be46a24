#pragma once

#include "harness.hpp"

namespace mote::bench {

/// Registers the effects in bench/survey at every size, and the frame pacing benchmarks. The survey's effects are ones
/// that the engine was not tuned for.
void add_survey(Harness& harness);

}  // namespace mote::bench
