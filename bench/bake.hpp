#pragma once

#include <mote/mote.hpp>

namespace mote::bench {

/// The context must outlive the benchmarks.
void add_bakes(int threads, const std::optional<Context>& context);

}  // namespace mote::bench
