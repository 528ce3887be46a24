#pragma once

#include <mote/mote.hpp>

namespace mote::bench {

/// The effects in bench/survey, which nothing was tuned to, at every size. The context must outlive the benchmarks.
void add_survey(int threads, const std::optional<Context>& context);

}  // namespace mote::bench
