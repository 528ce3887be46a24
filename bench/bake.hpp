#pragma once

#include "harness.hpp"

namespace mote::bench {

void add_bakes(Harness& harness);

}  // namespace mote::bench
