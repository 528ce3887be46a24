// Explains a bake whose frames are all clear.
#pragma once

#include "bake/playback.hpp"

namespace mote::baking {

/// Runs the timeline again to find why nothing showed through `view`. Returns the cause and what to do about it.
/// `progress` is called often, so that it can cancel the search.
std::string find_empty_cause(Timeline timeline, const BakeOptions& options, const View& view,
                             const std::optional<Context>& context, const Progress& progress);

}  // namespace mote::baking
