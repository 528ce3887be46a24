// Finds the motion of water and terrain, which have no particles to follow, by comparing pictures.
#pragma once

#include "bake/frame.hpp"

namespace mote::baking {

/// Replaces the particles' motion in `frame` wherever the surface's explains the `next` frame's light better. Terrain
/// stands still, and the motion of water is estimated from the two pictures.
void add_surface_motion(Frame& frame, const Raster& next, bool water, bool wraps);

}  // namespace mote::baking
