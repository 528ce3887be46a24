#pragma once

#include "harness.hpp"

namespace mote::bench {

/// The effects in bench/survey, which nothing was tuned to, at every size.
void add_survey(Harness& harness);

}  // namespace mote::bench
