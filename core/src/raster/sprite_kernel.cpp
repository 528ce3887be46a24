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

std::size_t project_sprites(const Slice& slice, const ViewUniforms& view, const float* depths, int sheet,
                            ScreenSprite* dots) {
    Physics<ALL_FEATURES, Consecutive> physics(slice.bindings, {&slice, 0});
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
        Real3 extent(radius, radius, radius);
        Real3 slant = zero3();
        Real inverse = 1.0F / radius;
        if (sheet >= 0) {
            quad = physics.rotated_quad(space, particle, shaded);
            const Real reach = (abs(quad.across.x) + abs(quad.across.y)) * radius;
            extent = Real3(physics.frame_of(particle, shaded), reach, reach);
            slant = quad.across * (0.5F * inverse);
            inverse = static_cast<float>(-1 - sheet);
        } else if (physics.emitter.sprite.stretch > 0) {
            // The dot becomes the ellipse that fills its quad.
            quad = physics.stretched_quad(space, physics.clip_velocity(view, shaded, particle.velocity) *
                                                     Real3(0.5F * width, -0.5F * height, 0.0F));
            const Real longer = 0.5F * quad.height;
            const Real3 focus = quad.along * sqrt(longer * longer - radius * radius);
            extent =
                Real3(sqrt(radius * radius + focus.x * focus.x), sqrt(radius * radius + focus.y * focus.y), longer);
            slant = focus * (1.0F / (radius * longer));
        }
        Real alpha = shaded.alpha * quad.fade;
        const Mask seen =
            splat.visible && slots - first < Uint(slice.slots.count) && extent.z < 1e6F &&
            max(abs(splat.x - 0.5F * width) - 0.5F * width, abs(splat.y - 0.5F * height) - 0.5F * height) < extent.z;
        if (depths != nullptr) {
            const Uint pixel = to_uint(clamp(height - splat.y, 0.0F, height - 1)) * view.width +
                               to_uint(clamp(splat.x, 0.0F, width - 1));
            const Real scene =
                from_bits(gather_words(reinterpret_cast<const uint*>(depths), select(seen, pixel, Uint(0U))));
            alpha = alpha * saturate((distance_at_depth(view, scene) - depth) *
                                     (1 / std::max(physics.emitter.sprite.softness, 1e-9F)));
        }
        HWY_ALIGN float quads[3][4 * lanes];
        store_quads(quads[0], splat.x, splat.y, extent.y, from_bits(physics.key_of_depth(depth)));
        store_quads(quads[1], shaded.color.x * alpha, shaded.color.y * alpha, shaded.color.z * alpha,
                    physics.coverage_of(alpha));
        store_quads(quads[2], extent.x, inverse, slant.x, slant.y);
        for (uint left = lane_bits(seen && alpha > 0.0F); left != 0; left &= left - 1, ++count) {
            const std::size_t at = 4 * static_cast<std::size_t>(std::countr_zero(left));
            for (std::size_t part = 0; part < 3; ++part) {
                std::memcpy(reinterpret_cast<float*>(dots + count) + 4 * part, &quads[part][at], 4 * sizeof(float));
            }
        }
    }
    return count;
}

namespace {

template <class Shader>
HWY_INLINE void blend_dot(const Band& band, const ScreenSprite& dot, float span, const Shader& shader) {
    blend_box(band, band.box(dot.x - span, dot.x + span, dot.y - dot.reach, dot.y + dot.reach), dot.paint, shader);
}

template <bool Slanted>
struct DotShader {
    const ScreenSprite& dot;

    [[nodiscard]] HWY_INLINE Real shade(const Real& x, const Real& y, int /*channel*/, Real& cover) const {
        const Real across = x - dot.x;
        const Real down = y - dot.y;
        Real squared = across * dot.inverse * (across * dot.inverse) + down * dot.inverse * (down * dot.inverse);
        if (Slanted) {
            const Real along = across * dot.slant_x + down * dot.slant_y;
            squared = select(abs(across) < dot.span, max(squared - along * along, 0.0F), Real(1.0F));
        }
        return cover = dot_profile(squared);
    }
};

// It samples as GL does: between two frames, two mipmaps and four texels.
class TextureShader {
public:
    HWY_INLINE TextureShader(const ScreenSprite& card, const SpriteAtlas& sheet)
        : card_(card), colored_(sheet.colored) {
        const std::vector<Mipmaps::Level>& levels = sheet.mipmaps->levels;
        const auto cell_width = static_cast<float>(levels[0].width) / static_cast<float>(sheet.columns);
        const auto cell_height = static_cast<float>(levels[0].height) / static_cast<float>(sheet.rows);
        const float footprint =
            std::sqrt(card.slant_x * card.slant_x + card.slant_y * card.slant_y) * std::max(cell_width, cell_height);
        const float detail =
            std::clamp(hn::GetLane(log_two(footprint).low), 0.0F, static_cast<float>(levels.size() - 1));
        const int frame = std::min(static_cast<int>(card.span), sheet.frames - 1);
        const auto finer = static_cast<std::size_t>(detail);
        const float later = sheet.frames > 1 ? card.span - static_cast<float>(frame) : 0;
        const float coarser = detail - static_cast<float>(finer);
        for (std::size_t i = 0; i < taps_.size(); ++i) {
            if (const float weight = (i % 2 == 0 ? 1 - later : later) * (i < 2 ? 1 - coarser : coarser); weight > 0) {
                const int cell = i % 2 == 0 ? frame : frame + 1 == sheet.frames ? 0 : frame + 1;
                const int row = cell / sheet.columns;
                const Mipmaps::Level& level = levels[finer + i / 2];
                const float width = static_cast<float>(level.width) / static_cast<float>(sheet.columns);
                const float height = static_cast<float>(level.height) / static_cast<float>(sheet.rows);
                taps_[count_++] = {reinterpret_cast<const uint*>(level.texels.data()),
                                   4 * static_cast<uint>(level.width + 2),
                                   width,
                                   height,
                                   (static_cast<float>(cell % sheet.columns) + 0.5F) * width + 0.5F,
                                   (static_cast<float>(row) + 0.5F) * height + 0.5F,
                                   weight};
            }
        }
        // Half a texel in from the cell's edge, so that its neighbours do not bleed.
        inner_x_ = std::max(0.5F - 0.5F / cell_width, 0.0F);
        inner_y_ = std::max(0.5F - 0.5F / cell_height, 0.0F);
    }

    [[nodiscard]] HWY_INLINE Real shade(const Real& x, const Real& y, int channel, Real& cover) const {
        const Real across = x - card_.x;
        const Real down = y - card_.y;
        const Real u = across * card_.slant_x + down * card_.slant_y;
        const Real v = down * card_.slant_x - across * card_.slant_y;
        const Mask inside = max(abs(u), abs(v)) < 0.5F && abs(across) < card_.reach;
        if (!any_lane(inside)) {
            return cover = 0.0F;
        }
        const Real texel = select(inside, sample(u, v, channel), Real(0.0F));
#if HWY_TARGET == HWY_SCALAR
        cover = select(inside, sample(u, v, 3), Real(0.0F));
#else
        cover = Real(hn::Broadcast<3>(texel.low), hn::Broadcast<3>(texel.high));
#endif
        return colored_ ? texel : cover;
    }

private:
    struct Tap {
        const uint* words;
        uint row;
        float width, height;  // of a cell
        float centre_x, centre_y;
        float weight;
    };

    HWY_INLINE static Real texels(const uint* words, const uint* places) {
#if HWY_TARGET == HWY_SCALAR
        return from_bits(gather_words(words, load_words(places)));
#else
        return from_bits({load_runs(UintTag(), words, places), load_runs(UintTag(), words, places + half_lanes)});
#endif
    }

    [[nodiscard]] HWY_INLINE Real sample(const Real& u, const Real& v, int channel) const {
        Real sum = 0.0F;
        for (std::size_t i = 0; i < count_; ++i) {
            const Tap& tap = taps_[i];
            const Real x = clamp(u, -inner_x_, inner_x_) * tap.width + tap.centre_x;
            const Real y = clamp(v, -inner_y_, inner_y_) * tap.height + tap.centre_y;
            HWY_ALIGN uint places[lanes];
            spill_words(places, to_uint(y) * tap.row + (to_uint(x) << 2U));
            const uint* upper = tap.words + channel;
            const uint* lower = upper + tap.row;
            const Real right = x - floor(x);
            sum = sum + lerp(lerp(texels(upper, places), texels(upper + 4, places), right),
                             lerp(texels(lower, places), texels(lower + 4, places), right), y - floor(y)) *
                            tap.weight;
        }
        return sum;
    }

    const ScreenSprite& card_;
    bool colored_;
    std::array<Tap, 4> taps_;
    std::size_t count_ = 0;
    float inner_x_;
    float inner_y_;
};

HWY_NOINLINE void blend_textured(const Band band, const ScreenSprite card, const SpriteAtlas& sheet) {
    blend_dot(band, card, card.reach, TextureShader(card, sheet));
}

}  // namespace

void blend_sprites(const Band& given, const ScreenSprite* dots, std::span<const std::uint32_t> order,
                   const SpriteAtlas* sheets) {
    const Band band = given;
    for (std::size_t i = 0; i < order.size(); ++i) {
        hwy::Prefetch(dots + order[std::min(i + 8, order.size() - 1)]);
        const ScreenSprite dot = dots[order[i]];
        if (dot.inverse < 0) {
            blend_textured(band, dot, sheets[static_cast<int>(-1 - dot.inverse)]);
        } else if (dot.slant_x != 0 || dot.slant_y != 0) {
            blend_dot(band, dot, dot.span, DotShader<true>{dot});
        } else {
            blend_dot(band, dot, dot.span, DotShader<false>{dot});
        }
    }
}

}  // namespace mote::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mote {

HWY_EXPORT(project_sprites);
HWY_EXPORT(blend_sprites);

std::size_t project_sprites(const Slice& slice, const records::ViewUniforms& view, const float* depths, int sheet,
                            ScreenSprite* dots) {
    return HWY_DYNAMIC_DISPATCH(project_sprites)(slice, view, depths, sheet, dots);
}

void blend_sprites(const Band& band, const ScreenSprite* dots, std::span<const std::uint32_t> order,
                   const SpriteAtlas* sheets) {
    HWY_DYNAMIC_DISPATCH(blend_sprites)(band, dots, order, sheets);
}

}  // namespace mote
#endif
