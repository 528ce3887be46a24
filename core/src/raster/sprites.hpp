// Sprites as the CPU draws them: projected to the screen, and then blended a band at a time.
#pragma once

#include "backend_cpu/kernels.hpp"
#include "raster/bands.hpp"
#include "raster/mipmaps.hpp"

namespace mote {

/// A projected sprite: a round dot, a dot stretched into an ellipse, or a textured square. A textured sprite gives the
/// last four fields other meanings. project_sprites() writes the fields as three groups of four words, so their order
/// matters.
struct ScreenSprite {
    float x, y;                  ///< The centre, in pixels from the picture's top left corner.
    float half_height;           ///< Half the bounding box's height, in pixels. A textured sprite's box is square.
    std::uint32_t depth_key;     ///< Keys ascend from far to near.
    std::array<float, 4> color;  ///< Premultiplied RGBA.
    /// For a dot, half the bounding box's width in pixels. For a textured sprite, the flipbook frame, with a fraction.
    float half_width;
    /// For a dot, 1 / its minor radius in pixels. For a textured sprite, -1 minus the index of its atlas.
    float inverse_radius;
    /// For a dot, the direction of the major axis, or zero if the dot is round. It is scaled so that an offset d from
    /// the centre is on the rim when |d * inverse_radius|^2 - dot(d, axis)^2 = 1. For a textured sprite, the gradient
    /// of the frame's u coordinate, per pixel.
    float axis_x, axis_y;
};

/// A texture, divided into a grid of flipbook frames.
struct SpriteAtlas {
    const Mipmaps* mipmaps;
    int frames;
    bool colored;  ///< If this is false, only the texture's alpha is used.
    bool operator==(const SpriteAtlas&) const = default;
};

/// The `atlas_index` of sprites that are plain dots, and that of splats, which are round dots that only add light.
inline constexpr int plain_dots = -1;
inline constexpr int splat_dots = -2;

/// Writes the slice's visible sprites to `sprites`, and returns their number. `sprites` must have room for the slice's
/// slots and one more vector. `depths` is the scene's depth buffer in rows from the bottom, or null; sprites fade as
/// they near it. `atlas_index` is that of the texture's SpriteAtlas, or one of the two above.
std::size_t project_sprites(const Slice& slice, const records::ViewUniforms& view, const float* depths, int atlas_index,
                            ScreenSprite* sprites);

/// Blends the sprites into the band. `order` lists their indices from far to near.
void blend_sprites(const Band& band, const ScreenSprite* sprites, std::span<const std::uint32_t> order,
                   const SpriteAtlas* atlases);

}  // namespace mote
