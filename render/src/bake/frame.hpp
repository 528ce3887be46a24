// One frame of a bake, from what was drawn to the texels of its maps.
#pragma once

#include <mote/bake.hpp>

#include "bake/raster.hpp"

namespace mote::baking {

/// A cell less its gutter. A map that was not asked for is empty.
struct Frame {
    Raster light;
    Raster relief;  // slopes to the right and up in x and y, or until then a height in x with its weight in z
    Raster motion;  // pixels to the right and down in x and y, times the weight in w
};

struct EncodeSettings {
    ToneMap tone_map = ToneMap::soft;
    bool exr = false;
    double fade = 0;  // the share of each side over which light fades out to the edge
    double motion_scale = 1;
};

/// Makes slopes of the heights, and of how opaque the light is. `height_scale` is the pixels in a height of 1.
void compute_slopes(Frame& frame, double height_scale, bool wraps);

/// Moves `frame` towards `other`.
void cross_fade(Frame& frame, const Frame& other, float share);

/// Each is from 0 to 1 as its file will hold it, but for an EXR's light.
Raster color_texels(const Raster& light, const BakeOptions& options, const EncodeSettings& settings);
Raster normal_texels(const Raster& slopes, const BakeOptions& options);
Raster motion_texels(const Raster& motion, const EncodeSettings& settings);

}  // namespace mote::baking
