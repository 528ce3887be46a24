// Sprites as the CPU draws them.
#pragma once

#include "backend_cpu/kernels.hpp"
#include "raster/bands.hpp"
#include "raster/mipmaps.hpp"

namespace mote {

/// A plain dot, round or stretched. A card, which has a texture, has its frame in `half_width`, -1 less the number of
/// its sheet in `inverse_radius`, and in the slant how its texture runs across it for each pixel.
struct ScreenSprite {
    float x, y;                  // in pixels from the top left corner
    float half_height;           // up and down
    std::uint32_t depth_key;     // ascending from far to near
    std::array<float, 4> color;  // premultiplied
    float half_width;            // to either side
    float inverse_radius;        // of its shorter radius
    float axis_x, axis_y;        // an offset's square over that radius's, less its square along this, is 1 on the rim
};

struct SpriteAtlas {
    const Mipmaps* mipmaps;
    int columns;
    int rows;
    int frames;
    bool colored;  // else only its alpha counts
    bool operator==(const SpriteAtlas&) const = default;
};

/// Fills `sprites`, which has room for the slice's slots and a vector more, and returns how many can be seen. `depths`
/// is a scene's depth buffer, in rows from the bottom, or null. `atlas_index` is negative for plain dots.
std::size_t project_sprites(const Slice& slice, const records::ViewUniforms& view, const float* depths, int atlas_index,
                            ScreenSprite* sprites);

/// Blends the sprites into the band. `order` lists their indices from far to near.
void blend_sprites(const Band& band, const ScreenSprite* sprites, std::span<const std::uint32_t> order,
                   const SpriteAtlas* atlases);

}  // namespace mote
