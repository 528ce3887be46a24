// Splatting on the CPU. Vector code computes each particle's pixel and light. A scalar loop adds the
// light to the image a few vectors later, which gives the pixels time to be prefetched.
#include <cstring>

#include "backend_cpu/kernels.hpp"
#include "backend_cpu/pixel_sink.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend_cpu/splat_kernel.cpp"
#include <hwy/foreach_target.h>

#include "backend_cpu/storage.hpp"

HWY_BEFORE_NAMESPACE();
namespace mote::HWY_NAMESPACE {
namespace {

// The pixels and packed light of one vector of particles. Each particle covers Side x Side pixels: one without
// filtering, or two rows of two with it.
template <std::size_t Side>
struct SplatBatch {
    HWY_ALIGN uint pixel[lanes];
    HWY_ALIGN uint light[Side][2 * Side * lanes];

    // Stores the light of unfiltered particles.
    HWY_INLINE void store(const PackedPixel& words) {
        hn::StoreInterleaved2(words.low.low, words.high.low, UintTag(), light[0]);
        hn::StoreInterleaved2(words.low.high, words.high.high, UintTag(), light[0] + lanes);
    }

    // Stores the light of one row of filtered particles.
    HWY_INLINE void store(std::size_t row, const PackedPixel& left, const PackedPixel& right) {
        hn::StoreInterleaved4(left.low.low, left.high.low, right.low.low, right.high.low, UintTag(), light[row]);
        hn::StoreInterleaved4(left.low.high, left.high.high, right.low.high, right.high.high, UintTag(),
                              light[row] + 2 * lanes);
    }

    // Adds one particle's light a pixel at a time. `corner` is its top left pixel.
    HWY_INLINE void add_single_pixels(std::size_t lane, PixelSink sink, std::size_t corner, std::size_t stride) const {
        for (std::size_t tap = 0; tap < Side * Side; ++tap) {
            std::uint64_t words = 0;
            std::memcpy(&words, &light[tap / 2][2 * (Side * lane + tap % 2)], sizeof words);
            sink.add_packed(corner + tap / 2 * stride + tap % 2, words);
        }
    }

    // Adds one filtered particle's light two pixels at a time. Returns false, and changes nothing, if a channel would
    // overflow or a vector cannot hold two pixels.
    HWY_INLINE bool try_add_pixel_pairs(std::size_t lane, std::uint64_t* corner, std::size_t stride) const {
        const hn::CappedTag<std::uint64_t, 2> pair;
        const auto* words = reinterpret_cast<const std::uint64_t*>(light) + 2 * lane;
        const auto upper = hn::Add(hn::LoadU(pair, corner), hn::Load(pair, words));
        const auto lower = hn::Add(hn::LoadU(pair, corner + stride), hn::Load(pair, words + 2 * std::size_t{lanes}));
        const auto overflow = hn::And(hn::Or(upper, lower), hn::Set(pair, scalar::splat_guard_bits));
        if (HWY_UNLIKELY(hn::Lanes(pair) != 2 || !hn::AllTrue(pair, hn::Eq(overflow, hn::Zero(pair))))) {
            return false;
        }
        hn::StoreU(upper, pair, corner);
        hn::StoreU(lower, pair, corner + stride);
        return true;
    }

    // Adds the whole batch to the image, and meanwhile prefetches the pixels of the `upcoming` batch.
    HWY_INLINE void add_to(PixelSink sink, std::size_t stride, const SplatBatch& upcoming) const {
        for (std::size_t lane = 0; lane < lanes; ++lane) {
            for (std::size_t row = 0; row < Side; ++row) {
                hwy::Prefetch(sink.pixels + upcoming.pixel[lane] + row * stride);
            }
            if (Side == 1 || !try_add_pixel_pairs(lane, sink.pixels + pixel[lane], stride)) {
                add_single_pixels(lane, sink, pixel[lane], stride);
            }
        }
    }
};

// Adds a round dot, a vector of pixels at a time. Its peak must be within a channel's range.
void add_dot(const ViewUniforms& view, const scalar::RoundSplat& dot, PixelSink sink) {
    const Real3 peak(dot.peak.x, dot.peak.y, dot.peak.z);
    SplatBatch<1> run;
    for (uint row = dot.top; row < dot.bottom; ++row) {
        const float down = static_cast<float>(row) + 0.5F - dot.y;
        for (uint left = dot.left; left < dot.right; left += lanes) {
            const Uint columns = lane_numbers() + left;
            const Real across = to_real(columns) + 0.5F - dot.x;
            run.store(pack_light(peak * dot_profile((across * across + down * down) * dot.inverse_radius_squared),
                                 dot_dither(dot.key, columns, row)));
            const std::size_t first = scalar::splat_index(view, left, row);
            for (uint lane = 0, count = std::min(lanes, dot.right - left); lane < count; ++lane) {
                run.add_single_pixels(lane, sink, first + lane, 0);
            }
        }
    }
}

// Adds a round dot of any brightness.
void add_bright_dot(const ViewUniforms& view, const scalar::RoundSplat& dot, PixelSink sink) {
    for (uint row = dot.top; row < dot.bottom; ++row) {
        for (uint column = dot.left; column < dot.right; ++column) {
            sink.add(scalar::splat_index(view, column, row), dot.peak * dot.weight(column, row),
                     scalar::dot_dither(dot.key, column, row));
        }
    }
}

// A vector of particles, of which some are too large or too bright for a SplatBatch.
struct UnusualSplats {
    float x[lanes], y[lanes], diameter[lanes];
    float red[lanes], green[lanes], blue[lanes];
    float tap_weights[4][lanes];
    uint pixel[lanes], key[lanes];

    [[nodiscard]] scalar::Real3 light(int lane) const { return {red[lane], green[lane], blue[lane]}; }

    // Adds the lanes in `lane_mask` as round dots.
    HWY_NOINLINE void add_dots(const ViewUniforms& view, uint lane_mask, PixelSink sink) const {
        for (; lane_mask != 0; lane_mask &= lane_mask - 1) {
            const int i = std::countr_zero(lane_mask);
            const scalar::RoundSplat dot(view, x[i], y[i], diameter[i], light(i), key[i]);
            scalar::exceeds_splat_range(dot.peak) ? add_bright_dot(view, dot, sink) : add_dot(view, dot, sink);
        }
    }

    // Adds the lanes in `lane_mask` as points.
    HWY_NOINLINE void add_points(const ViewUniforms& view, uint lane_mask, PixelSink sink) const {
        for (; lane_mask != 0; lane_mask &= lane_mask - 1) {
            const int i = std::countr_zero(lane_mask);
            for (uint tap = 0; tap < (view.filtered != 0 ? 4 : 1); ++tap) {
                sink.add(pixel[i] + tap / 2 * splat_stride(view.width) + tap % 2,
                         light(i) * (view.filtered != 0 ? tap_weights[tap][i] : 1), scalar::splat_dither(key[i]));
            }
        }
    }
};

template <std::size_t Side>
HWY_NOINLINE void splat(const Slice& slice, const ViewUniforms& view, PixelSink sink) {
    Physics<ALL_FEATURES, ConsecutiveSlots> physics(slice.bindings, {&slice, 0});
    const std::size_t stride = splat_stride(view.width);
    // Batches wait in this circular queue for about 64 particles before they are added.
    constexpr std::size_t queue_length = 64 / lanes + 1;
    SplatBatch<Side> queue[queue_length] = {};
    std::size_t next = 0;
    const uint first = slice.slots.first;
    for (uint slot = first / lanes * lanes; slot < first + slice.slots.count; slot += lanes) {
        prefetch(*slice.arrays, slot);
        physics.storage.first = slot;
        const Uint slots = lane_numbers() + slot;
        const auto contribution = physics.splat_contribution(view, physics.load_particle(slots));
        const Mask inside = slots - first < Uint(slice.slots.count);
        const Mask too_bright = exceeds_splat_range(contribution.light);
        if (HWY_UNLIKELY(any_lane(contribution.round || too_bright))) {
            UnusualSplats unusual;
            store_reals(unusual.x, contribution.splat.x);
            store_reals(unusual.y, contribution.splat.y);
            store_reals(unusual.diameter, contribution.splat.diameter);
            store_reals(unusual.red, contribution.light.x);
            store_reals(unusual.green, contribution.light.y);
            store_reals(unusual.blue, contribution.light.z);
            for (int tap = 0; tap < 4 && Side > 1; ++tap) {
                store_reals(unusual.tap_weights[tap], physics.tap_weight(contribution, tap));
            }
            store_words(unusual.pixel, contribution.pixel);
            store_words(unusual.key, contribution.key);
            unusual.add_dots(view, lane_bits(contribution.round && inside), sink);
            unusual.add_points(view, lane_bits(contribution.visible && too_bright && inside), sink);
        }
        const Mask visible = contribution.visible && inside && !too_bright;
        if (!any_lane(visible)) {
            continue;
        }
        // Invisible lanes add zero to pixels of the image's border, which spares the scalar loop a branch.
        SplatBatch<Side>& newest = queue[next];
        store_words(newest.pixel, select(visible, contribution.pixel, lane_numbers() & 30U));
        const Real dither = splat_dither(contribution.key);
        if constexpr (Side == 1) {
            newest.store(pack_light(select(visible, contribution.light, zero3()), dither));
        } else {
            for (int row = 0; row < 2; ++row) {
                const Real3 left =
                    select(visible, contribution.light * physics.tap_weight(contribution, 2 * row), zero3());
                const Real3 right =
                    select(visible, contribution.light * physics.tap_weight(contribution, 2 * row + 1), zero3());
                newest.store(static_cast<std::size_t>(row), pack_light(left, dither), pack_light(right, dither));
            }
        }
        next = next + 1 == queue_length ? 0 : next + 1;
        queue[next].add_to(sink, stride, newest);
    }
    // Add the batches that are still queued.
    for (std::size_t i = 1; i < queue_length; ++i) {
        queue[(next + i) % queue_length].add_to(sink, stride, queue[next]);
    }
}

}  // namespace

void splat_slice(const Slice& slice, const ViewUniforms& view, SplatAccumulator& accumulator) {
    (view.filtered != 0 ? splat<2> : splat<1>)(slice, view, PixelSink(accumulator));
}

}  // namespace mote::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mote {

HWY_EXPORT(splat_slice);

void splat_slice(const Slice& slice, const records::ViewUniforms& view, SplatAccumulator& accumulator) {
    HWY_DYNAMIC_DISPATCH(splat_slice)(slice, view, accumulator);
}

}  // namespace mote
#endif
