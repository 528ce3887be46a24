// One frame of a bake, and its conversion from what was drawn to the texels of its maps.
#pragma once

#include <mote/bake.hpp>

#include "bake/raster.hpp"

namespace mote::baking {

/// The contents of one cell, without its gutter. The raster of a map that was not requested is empty.
struct Frame {
    /// Linear, premultiplied colour.
    Raster light;
    /// The part of `light` that is the colour of surfaces, as in LinearImage. It may be empty.
    Raster surface;
    /// The slopes to the right and upwards, in x and y. For particles, until compute_slopes() has run, x holds a
    /// weighted height and z holds its weight.
    Raster relief;
    /// The travel to the next frame, in pixels to the right and downwards, in x and y, multiplied by the weight in w.
    Raster motion;
};

/// The settings, beyond BakeOptions, that convert a frame to texels.
struct EncodeSettings {
    ToneMap tone_map = ToneMap::soft;
    bool exr = false;
    double fade = 0;          // The light fades out over this fraction of the picture at each edge.
    double motion_scale = 1;  // A channel value of 1 stands for this many pixels per frame.
};

/// Adds a picture's light and surface colour to the frame's, with add_downsampled().
void add_picture(const LinearImage& picture, int factor, int margin, float weight, Frame& frame);

/// Replaces the heights in `frame.relief` with slopes, computed from the heights and from the light's opacity.
/// `height_scale` is the number of pixels in a height of 1.
void compute_slopes(Frame& frame, double height_scale, bool wraps);

/// Interpolates `frame` towards `other`. A `share` of 1 gives `other`.
void cross_fade(Frame& frame, const Frame& other, float share);

/// These return texels as the file will store them. Values are from 0 to 1, except for an EXR's colour.
/// `motion` is from MotionStore::read().
Raster color_texels(const Frame& frame, const BakeOptions& options, const EncodeSettings& settings);
Raster normal_texels(const Raster& slopes, const BakeOptions& options);
Raster motion_texels(const Raster& motion, const EncodeSettings& settings);

/// Returns whether any of the texels from color_texels() will hide or light a background once it is stored.
bool shows_anything(const Raster& texels, const BakeOptions& options, const EncodeSettings& settings);

}  // namespace mote::baking
