// Projects sprites to the screen and blends them, with SIMD.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "raster/sprites.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "raster/sprite_kernel.cpp"
#include <hwy/foreach_target.h>

#include "backend_cpu/storage.hpp"
#include "raster/blend.hpp"

HWY_BEFORE_NAMESPACE();
namespace mote::HWY_NAMESPACE {

std::size_t project_sprites(const Slice& slice, const ViewUniforms& view, const float* depths, int atlas_index,
                            ScreenSprite* sprites) {
    Physics<ALL_FEATURES, ConsecutiveSlots> physics(slice.bindings, {&slice, 0});
    const auto width = static_cast<float>(view.width);
    const auto height = static_cast<float>(view.height);
    const uint first = slice.slots.first;
    std::size_t count = 0;
    for (uint slot = first / lanes * lanes; slot < first + slice.slots.count; slot += lanes) {
        prefetch(*slice.arrays, slot);
        physics.storage.first = slot;
        const Uint slots = lane_numbers() + slot;
        const auto particle = physics.load_particle(slots);
        const auto shaded = physics.shade_particle(view, particle);
        const auto splat = physics.splat_of(view, shaded);
        const Real depth = depth_of(view, shaded.position);
        const auto space = physics.pixel_space(splat);
        auto quad = physics.upright_quad(space);
        const Real radius = 0.5F * quad.width;
        // Start with a round dot. The x and y of `extent` go to the ScreenSprite's `half_width` and `half_height`, and
        // its z is a bounding radius for culling.
        Real3 extent(radius, radius, radius);
        Real3 axis = zero3();
        Real inverse_radius = 1.0F / radius;
        if (atlas_index >= 0) {
            quad = physics.rotated_quad(space, particle, shaded);
            const Real half_extent = (abs(quad.across.x) + abs(quad.across.y)) * radius;
            extent = Real3(physics.frame_of(particle, shaded), half_extent, half_extent);
            axis = quad.across * (0.5F * inverse_radius);
            inverse_radius = static_cast<float>(-1 - atlas_index);
        } else if (atlas_index == plain_dots && physics.emitter.sprite.stretch > 0) {
            // The dot becomes the ellipse that fills its quad.
            quad = physics.stretched_quad(
                space, physics.clip_velocity(view, shaded, physics.turn_since_step(particle.velocity)) *
                           Real3(0.5F * width, -0.5F * height, 0.0F));
            const Real major_radius = 0.5F * quad.height;
            const Real3 focus = quad.along * sqrt(major_radius * major_radius - radius * radius);
            extent = Real3(sqrt(radius * radius + focus.x * focus.x), sqrt(radius * radius + focus.y * focus.y),
                           major_radius);
            axis = focus * (1.0F / (radius * major_radius));
        }
        Real alpha = shaded.alpha * quad.fade;
        const Mask visible =
            splat.visible && slots - first < Uint(slice.slots.count) && extent.z < 1e6F &&
            max(abs(splat.x - 0.5F * width) - 0.5F * width, abs(splat.y - 0.5F * height) - 0.5F * height) < extent.z;
        // Fade the whole sprite by its distance in front of the scene, measured at the sprite's centre.
        if (depths != nullptr) {
            const Uint pixel = to_uint(clamp(height - splat.y, 0.0F, height - 1)) * view.width +
                               to_uint(clamp(splat.x, 0.0F, width - 1));
            const Real scene_depth =
                from_bits(gather_words(reinterpret_cast<const uint*>(depths), select(visible, pixel, Uint(0U))));
            alpha = alpha * saturate(distance_to_scene(view, shaded.position, scene_depth) *
                                     (1 / std::max(physics.emitter.sprite.softness, 1e-9F)));
        }
        // Transpose the vectors into ScreenSprite's layout, and copy out the visible lanes.
        HWY_ALIGN float staged[3][4 * lanes];
        store_quads(staged[0], splat.x, splat.y, extent.y, from_bits(physics.key_of_depth(depth)));
        store_quads(staged[1], shaded.color.x * alpha, shaded.color.y * alpha, shaded.color.z * alpha,
                    atlas_index == splat_dots ? Real(0.0F) : physics.coverage_of(alpha));
        store_quads(staged[2], extent.x, inverse_radius, axis.x, axis.y);
        for (uint remaining = lane_bits(visible && alpha > 0.0F); remaining != 0; remaining &= remaining - 1, ++count) {
            const std::size_t at = 4 * static_cast<std::size_t>(std::countr_zero(remaining));
            for (std::size_t part = 0; part < 3; ++part) {
                std::memcpy(reinterpret_cast<float*>(sprites + count) + 4 * part, &staged[part][at], 4 * sizeof(float));
            }
        }
    }
    return count;
}

namespace {

template <class Shader>
HWY_INLINE void blend_sprite(const Band& band, const ScreenSprite& sprite, float half_width, const Shader& shader) {
    blend_box(band,
              band.box(sprite.x - half_width, sprite.x + half_width, sprite.y - sprite.half_height,
                       sprite.y + sprite.half_height),
              sprite.color, shader);
}

// The blend_box() shader for a round or elliptical dot.
template <bool Stretched>
struct DotShader {
    const ScreenSprite& sprite;

    [[nodiscard]] HWY_INLINE Real shade(const Real& x, const Real& y, int /*channel*/, Real& coverage) const {
        const Real dx = x - sprite.x;
        const Real dy = y - sprite.y;
        Real squared = dx * sprite.inverse_radius * (dx * sprite.inverse_radius) +
                       dy * sprite.inverse_radius * (dy * sprite.inverse_radius);
        if (Stretched) {
            const Real along = dx * sprite.axis_x + dy * sprite.axis_y;
            squared = select(abs(dx) < sprite.half_width, max(squared - along * along, 0.0F), Real(1.0F));
        }
        return coverage = dot_profile(squared);
    }
};

// The blend_box() shader for a textured sprite. It filters as the GL sprites do, between two flipbook frames, two mip
// levels and four texels.
class TextureShader {
public:
    HWY_INLINE TextureShader(const ScreenSprite& sprite, const SpriteAtlas& atlas)
        : sprite_(sprite), colored_(atlas.colored) {
        const CellGrid& grid = atlas.mipmaps->grid;
        // The number of texels that one pixel spans chooses the mip level.
        const float footprint = std::sqrt(sprite.axis_x * sprite.axis_x + sprite.axis_y * sprite.axis_y) *
                                static_cast<float>(std::max(grid.cell.x, grid.cell.y));
        const float lod = std::clamp(hn::GetLane(log_two(footprint).low), 0.0F, static_cast<float>(grid.max_level));
        const int frame = std::min(static_cast<int>(sprite.half_width), atlas.frames - 1);
        const auto fine_level = static_cast<int>(lod);
        const float frame_blend = atlas.frames > 1 ? sprite.half_width - static_cast<float>(frame) : 0;
        const float level_blend = lod - static_cast<float>(fine_level);
        // List the combinations of frame and mip level that have any weight.
        for (std::size_t i = 0; i < taps_.size(); ++i) {
            if (const float weight =
                    (i % 2 == 0 ? 1 - frame_blend : frame_blend) * (i < 2 ? 1 - level_blend : level_blend);
                weight > 0) {
                const int cell = i % 2 == 0 ? frame : frame + 1 == atlas.frames ? 0 : frame + 1;
                const int level = fine_level + static_cast<int>(i / 2);
                const int row_texels = grid.counts.x * grid.stride.x >> level;
                const int corner = (cell / grid.counts.x * grid.stride.y >> level) * row_texels +
                                   (cell % grid.counts.x * grid.stride.x >> level);
                const float scale = 1 / static_cast<float>(1 << level);
                taps_[count_++] = {reinterpret_cast<const uint*>(
                                       atlas.mipmaps->levels[static_cast<std::size_t>(level)].data() + corner),
                                   4 * static_cast<uint>(row_texels),
                                   static_cast<float>(grid.cell.x) * scale,
                                   static_cast<float>(grid.cell.y) * scale,
                                   static_cast<float>((grid.cell.x - 1) >> level),
                                   static_cast<float>((grid.cell.y - 1) >> level),
                                   weight};
            }
        }
    }

    [[nodiscard]] HWY_INLINE Real shade(const Real& x, const Real& y, int channel, Real& coverage) const {
        const Real dx = x - sprite_.x;
        const Real dy = y - sprite_.y;
        const Real u = dx * sprite_.axis_x + dy * sprite_.axis_y;
        const Real v = dy * sprite_.axis_x - dx * sprite_.axis_y;
        const Mask inside = max(abs(u), abs(v)) < 0.5F && abs(dx) < sprite_.half_height;
        if (!any_lane(inside)) {
            return coverage = 0.0F;
        }
        const Real texel = select(inside, sample(u, v, channel), Real(0.0F));
#if HWY_TARGET == HWY_SCALAR
        coverage = select(inside, sample(u, v, 3), Real(0.0F));
#else
        coverage = Real(hn::Broadcast<3>(texel.low), hn::Broadcast<3>(texel.high));
#endif
        return colored_ ? texel : coverage;
    }

private:
    // One frame at one mip level.
    struct Tap {
        const uint* words;     // They start at the cell's top left texel.
        uint row_stride;       // In words.
        float width, height;   // The size of the frame's cell, in texels.
        float last_x, last_y;  // The cell's last column and row. Sampling stops there, so that no other cell bleeds in.
        float weight;
    };

    // Loads the RGBA texel at each pixel's offset, which is in words.
    HWY_INLINE static Real texels(const uint* words, const uint* offsets) {
#if HWY_TARGET == HWY_SCALAR
        return from_bits(gather_words(words, load_words(offsets)));
#else
        return from_bits({load_runs(UintTag(), words, offsets), load_runs(UintTag(), words, offsets + half_lanes)});
#endif
    }

    // Returns the filtered texture at (u, v), which run from -0.5 to 0.5 across the frame.
    [[nodiscard]] HWY_INLINE Real sample(const Real& u, const Real& v, int channel) const {
        Real sum = 0.0F;
        for (std::size_t i = 0; i < count_; ++i) {
            const Tap& tap = taps_[i];
            const Real x = clamp((u + 0.5F) * tap.width - 0.5F, 0.0F, tap.last_x);
            const Real y = clamp((v + 0.5F) * tap.height - 0.5F, 0.0F, tap.last_y);
            HWY_ALIGN uint offsets[lanes];
            spill_words(offsets, to_uint(y) * tap.row_stride + (to_uint(x) << 2U));
            const uint* upper = tap.words + channel;
            const uint* lower = upper + tap.row_stride;
            const Real right = x - floor(x);
            sum = sum + lerp(lerp(texels(upper, offsets), texels(upper + 4, offsets), right),
                             lerp(texels(lower, offsets), texels(lower + 4, offsets), right), y - floor(y)) *
                            tap.weight;
        }
        return sum;
    }

    const ScreenSprite& sprite_;
    bool colored_;
    std::array<Tap, 4> taps_;
    std::size_t count_ = 0;
};

HWY_NOINLINE void blend_textured(const Band band, const ScreenSprite sprite, const SpriteAtlas& atlas) {
    blend_sprite(band, sprite, sprite.half_height, TextureShader(sprite, atlas));
}

}  // namespace

void blend_sprites(const Band& shared_band, const ScreenSprite* sprites, std::span<const std::uint32_t> order,
                   const SpriteAtlas* atlases) {
    // A local copy cannot alias the pixels, so its fields can stay in registers.
    const Band band = shared_band;
    for (std::size_t i = 0; i < order.size(); ++i) {
        hwy::Prefetch(sprites + order[std::min(i + 8, order.size() - 1)]);
        const ScreenSprite sprite = sprites[order[i]];
        if (sprite.inverse_radius < 0) {
            blend_textured(band, sprite, atlases[static_cast<int>(-1 - sprite.inverse_radius)]);
        } else if (sprite.axis_x != 0 || sprite.axis_y != 0) {
            blend_sprite(band, sprite, sprite.half_width, DotShader<true>{sprite});
        } else {
            blend_sprite(band, sprite, sprite.half_width, DotShader<false>{sprite});
        }
    }
}

}  // namespace mote::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mote {

HWY_EXPORT(project_sprites);
HWY_EXPORT(blend_sprites);

std::size_t project_sprites(const Slice& slice, const records::ViewUniforms& view, const float* depths, int atlas_index,
                            ScreenSprite* sprites) {
    return HWY_DYNAMIC_DISPATCH(project_sprites)(slice, view, depths, atlas_index, sprites);
}

void blend_sprites(const Band& band, const ScreenSprite* sprites, std::span<const std::uint32_t> order,
                   const SpriteAtlas* atlases) {
    HWY_DYNAMIC_DISPATCH(blend_sprites)(band, sprites, order, atlases);
}

}  // namespace mote
#endif
