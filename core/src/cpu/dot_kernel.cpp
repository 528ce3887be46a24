#include <algorithm>
#include <cstring>

#include "cpu/dots.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/dot_kernel.cpp"
#include <hwy/foreach_target.h>

#include "cpu/storage.hpp"

HWY_BEFORE_NAMESPACE();
namespace mote::HWY_NAMESPACE {

std::size_t project_dots(const Piece& piece, const LensRecord& lens, const float* depths, Dot* dots) {
    using Looking = Physics<ALL_FEATURES, Consecutive>;
    Looking physics(piece.bindings, {&piece, 0});
    const auto width = static_cast<float>(lens.width);
    const auto height = static_cast<float>(lens.height);
    const uint first = piece.slots.first;
    std::size_t count = 0;
    for (uint slot = first / lanes * lanes; slot < first + piece.slots.count; slot += lanes) {
        prefetch(*piece.arrays, slot);
        physics.storage.first = slot;
        const Uint slots = lane_numbers() + slot;
        const auto particle = physics.load_particle(slots);
        const auto sight = physics.sight_of(lens, particle);
        const auto splat = physics.splat_of(lens, sight);
        const Real depth = physics.depth_of(lens, sight.position);
        const Real radius = 0.5F * max(splat.diameter, Looking::THINNEST);
        const Real share = 0.5F * splat.diameter / radius;
        Real alpha = sight.alpha * share * share;
        Real3 extent(radius, radius, radius);
        Real3 slant = zero3();
        if (const float stretch = physics.emitter.sprite.stretch; stretch > 0) {
            const Real3 streak = physics.clip_velocity(lens, sight, particle.velocity) *
                                 Real3(0.5F * width * stretch, -0.5F * height * stretch, 0.0F);
            const Real half = 0.5F * (splat.diameter + magnitude(streak));
            const Real longer = max(half, radius);
            const Real3 focus = unit_or(streak, up3()) * sqrt(longer * longer - radius * radius);
            alpha = sight.alpha * share * (half / longer);
            extent =
                Real3(sqrt(radius * radius + focus.x * focus.x), sqrt(radius * radius + focus.y * focus.y), longer);
            slant = focus * (1.0F / (radius * longer));
        }
        const Mask seen =
            splat.visible && slots - first < Uint(piece.slots.count) && extent.z < 1e6F &&
            max(abs(splat.x - 0.5F * width) - 0.5F * width, abs(splat.y - 0.5F * height) - 0.5F * height) < extent.z;
        if (depths != nullptr) {
            const Uint pixel = to_uint(bound(height - splat.y, 0.0F, height - 1)) * lens.width +
                               to_uint(bound(splat.x, 0.0F, width - 1));
            const Real scene =
                from_bits(gather_words(reinterpret_cast<const uint*>(depths), select(seen, pixel, Uint(0U))));
            alpha = alpha * saturate((distance_at_depth(lens, scene) - depth) *
                                     (1 / std::max(physics.emitter.sprite.softness, 1e-9F)));
        }
        HWY_ALIGN float quads[3][4 * lanes];
        store_quads(quads[0], splat.x, splat.y, extent.y, from_bits(physics.key_of_depth(depth)));
        store_quads(quads[1], sight.color.x * alpha, sight.color.y * alpha, sight.color.z * alpha,
                    physics.emitter.sprite.covers != 0 ? alpha : Real(0.0F));
        store_quads(quads[2], extent.x, 1.0F / radius, slant.x, slant.y);
        for (uint left = lane_bits(seen && alpha > 0.0F); left != 0; left &= left - 1, ++count) {
            const std::size_t at = 4 * static_cast<std::size_t>(std::countr_zero(left));
            for (std::size_t part = 0; part < 3; ++part) {
                std::memcpy(reinterpret_cast<float*>(dots + count) + 4 * part, &quads[part][at], 4 * sizeof(float));
            }
        }
    }
    return count;
}

// A value's two vectors are two rows of interleaved RGBA. Whatever they cover beyond the dot has a weight of zero.
void blend_dots(const DotBand& given, const Dot* dots, std::span<const std::uint64_t> order) {
    const DotBand band = given;
    const RealTag tag;
    const auto pixels = hn::ConvertTo(tag, hn::ShiftRight<2>(hn::Iota(IntTag(), 0)));
    const Real columns = Real(pixels, pixels) + 0.5F;
    const Real rows(hn::Set(tag, 0.5F), hn::Set(tag, 1.5F));
    for (std::size_t i = 0; i < order.size(); ++i) {
        hwy::Prefetch(dots + static_cast<uint>(order[std::min(i + 8, order.size() - 1)]));
        const Dot& dot = dots[static_cast<uint>(order[i])];
        const int left = std::max(static_cast<int>(dot.x - dot.span + 0.5F), 0);
        const int right = std::min(static_cast<int>(dot.x + dot.span + 0.5F), band.width);
        const int top = std::max(static_cast<int>(dot.y - dot.reach + 0.5F), band.top);
        const int end = std::min(static_cast<int>(dot.y + dot.reach + 0.5F), band.end);
        const Real inverse = dot.inverse;
        const bool slanted = dot.slant_x != 0 || dot.slant_y != 0;
        const Real cover = dot.paint[3];
        for (int word = 4 * left; word < 4 * right; word += static_cast<int>(half_lanes)) {
            const auto color = hn::LoadDup128(tag, dot.paint.data() + (half_lanes < 4 ? word % 4 : 0));
            const Real across = columns + to_real(Uint(static_cast<uint>(word) / 4)) - dot.x;
            const Real level = across * inverse * (across * inverse);
            float* upper = band.pixels + static_cast<std::size_t>(top - band.top) * band.stride + word;
            for (int y = top; y < end; y += 2, upper += 2 * band.stride) {
                const Real down = rows + static_cast<float>(y) - dot.y;
                Real squared = level + down * inverse * (down * inverse);
                if (slanted) {
                    const Real along = across * dot.slant_x + down * dot.slant_y;
                    squared = select(abs(across) < dot.span, max(squared - along * along, 0.0F), Real(1.0F));
                }
                const Real behind(hn::LoadU(tag, upper), hn::LoadU(tag, upper + band.stride));
                const Real sum = behind + (Real(color, color) - behind * cover) * dot_profile(squared);
                hn::StoreU(sum.low, tag, upper);
                hn::StoreU(sum.high, tag, upper + band.stride);
            }
        }
    }
}

}  // namespace mote::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mote {

HWY_EXPORT(project_dots);
HWY_EXPORT(blend_dots);

std::size_t project_dots(const Piece& piece, const records::LensRecord& lens, const float* depths, Dot* dots) {
    return HWY_DYNAMIC_DISPATCH(project_dots)(piece, lens, depths, dots);
}

void blend_dots(const DotBand& band, const Dot* dots, std::span<const std::uint64_t> order) {
    HWY_DYNAMIC_DISPATCH(blend_dots)(band, dots, order);
}

}  // namespace mote
#endif
