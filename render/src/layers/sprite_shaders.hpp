// The variants of the program that draws quads. Each leaves out what no quad in its draw needs.
#pragma once

#include "layers/layer.hpp"

namespace mote {

/// A set of the bits below.
using SpriteVariant = unsigned;
inline constexpr SpriteVariant with_flipbooks = 1;
inline constexpr SpriteVariant with_softness = 2;
inline constexpr SpriteVariant with_host_textures = 4;
inline constexpr SpriteVariant with_untextured_shapes = 8;
/// The quads come from SortedQuads, instead of from an emitter's streams.
inline constexpr SpriteVariant with_sorted_quads = 16;

/// Returns the source of a variant, for GlDraw::use().
const gl::ProgramSource& sprite_source(SpriteVariant variant);

}  // namespace mote
