// Chooses a bake's camera.
#pragma once

#include "bake/playback.hpp"

namespace mote::baking {

struct Framing {
    View view;
    double margin = 0;  // This fraction of the picture is left empty at each edge.
};

/// Runs the timeline with fewer particles to see where they go. The camera keeps its direction and projection, and
/// moves until the particles fill the picture.
Framing find_framing(Timeline timeline, const BakeOptions& options, const std::optional<Context>& context,
                     const Progress& progress);

/// Throws InputError unless the effect has a periodic 2D fluid with this ratio of width to height.
void check_tile(const Effect& effect, double aspect);
/// Returns an orthographic view that looks straight down on the system's fluid and is exactly as high as the fluid.
View tile_view(System& system);

}  // namespace mote::baking
