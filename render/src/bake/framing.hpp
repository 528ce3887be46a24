// Choosing a bake's camera.
#pragma once

#include "bake/playback.hpp"

namespace mote::baking {

struct Framing {
    View view;
    double margin = 0;  // the share of each side that is left clear
    double speed = 0;   // of all but the fastest particles
};

/// Runs the script with fewer particles, to see where they go. The camera keeps its direction and lens, and moves
/// until they fill the picture.
Framing find_framing(Timeline timeline, const BakeOptions& options, const std::optional<Context>& context,
                     const Progress& progress);

/// Throws InputError unless the effect has a fluid that tiles in this shape.
void check_tile(const Effect& effect, double aspect);
/// Straight down on to a system's fluid, so that its height is the view's.
View tile_view(System& system);

}  // namespace mote::baking
