// Splatting and depth keys on the CPU. Vector code computes each particle's pixel and light. A scalar loop adds the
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

    // Adds one particle's light a pixel at a time, with saturation. `corner` is its top left pixel.
    HWY_INLINE void add_single_pixels(std::size_t lane, std::uint64_t* corner, std::size_t stride) const {
        for (std::size_t tap = 0; tap < Side * Side; ++tap) {
            std::uint64_t words = 0;
            std::memcpy(&words, &light[tap / 2][2 * (Side * lane + tap % 2)], sizeof words);
            PixelSink{corner}(tap / 2 * stride + tap % 2, words);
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
    HWY_INLINE void add_to(std::uint64_t* pixels, std::size_t stride, const SplatBatch& upcoming) const {
        for (std::size_t lane = 0; lane < lanes; ++lane) {
            for (std::size_t row = 0; row < Side; ++row) {
                hwy::Prefetch(pixels + upcoming.pixel[lane] + row * stride);
            }
            if (Side == 1 || !try_add_pixel_pairs(lane, pixels + pixel[lane], stride)) {
                add_single_pixels(lane, pixels + pixel[lane], stride);
            }
        }
    }
};

// Draws the lanes in `lane_mask` as round splats, for particles that are too large for the filter. The rows of `values`
// are x, y, diameter, red, green, blue and dither.
HWY_NOINLINE void add_round_splats(const ViewUniforms& view, uint lane_mask, const float (&values)[7][lanes],
                                   std::uint64_t* pixels) {
    for (; lane_mask != 0; lane_mask &= lane_mask - 1) {
        const int i = std::countr_zero(lane_mask);
        const scalar::RoundSplat round_splat(view, values[0][i], values[1][i], values[2][i],
                                             {values[3][i], values[4][i], values[5][i]}, values[6][i]);
        for (uint row = round_splat.top; row < round_splat.bottom; ++row) {
            for (uint column = round_splat.left; column < round_splat.right; ++column) {
                round_splat.add_pixel(view, column, row, PixelSink{pixels});
            }
        }
    }
}

template <std::size_t Side>
HWY_NOINLINE void splat(const Slice& slice, const ViewUniforms& view, std::uint64_t* pixels) {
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
        if (Side > 1 && any_lane(contribution.round)) {
            HWY_ALIGN float values[7][lanes];
            store_reals(values[0], contribution.splat.x);
            store_reals(values[1], contribution.splat.y);
            store_reals(values[2], contribution.splat.diameter);
            store_reals(values[3], contribution.light.x);
            store_reals(values[4], contribution.light.y);
            store_reals(values[5], contribution.light.z);
            store_reals(values[6], contribution.dither);
            add_round_splats(view, lane_bits(contribution.round && inside), values, pixels);
        }
        const Mask visible = contribution.visible && inside;
        if (!any_lane(visible)) {
            continue;
        }
        // Invisible lanes add zero to pixels of the image's border, which spares the scalar loop a branch.
        SplatBatch<Side>& newest = queue[next];
        store_words(newest.pixel, select(visible, contribution.pixel, lane_numbers() & 30U));
        if constexpr (Side == 1) {
            newest.store(
                pack_light(select(visible, clamp_to_splat_range(contribution.light), zero3()), contribution.dither));
        } else {
            const Real3 light = clamp_to_splat_range(contribution.light);
            for (int row = 0; row < 2; ++row) {
                const Real3 left = select(visible, light * physics.tap_weight(contribution, 2 * row), zero3());
                const Real3 right = select(visible, light * physics.tap_weight(contribution, 2 * row + 1), zero3());
                newest.store(static_cast<std::size_t>(row), pack_light(left, contribution.dither),
                             pack_light(right, contribution.dither));
            }
        }
        next = next + 1 == queue_length ? 0 : next + 1;
        queue[next].add_to(pixels, stride, newest);
    }
    // Add the batches that are still queued.
    for (std::size_t i = 1; i < queue_length; ++i) {
        queue[(next + i) % queue_length].add_to(pixels, stride, queue[next]);
    }
}

}  // namespace

void splat_slice(const Slice& slice, const ViewUniforms& view, std::uint64_t* pixels) {
    (view.filtered != 0 ? splat<2> : splat<1>)(slice, view, pixels);
}

void depth_slice(const Slice& slice, const ViewUniforms& view, uint* keys) {
    Physics<ALL_FEATURES, ConsecutiveSlots> physics(slice.bindings, {&slice, 0});
    const uint end = slice.slots.first + slice.slots.count;
    for (uint slot = slice.slots.first / lanes * lanes; slot < end; slot += lanes) {
        physics.storage.first = slot;
        uint lane_keys[lanes];
        store_words(lane_keys, physics.depth_key(view, physics.load_particle(lane_numbers() + slot)));
        const uint from = std::max(slot, slice.slots.first);
        std::copy(lane_keys + (from - slot), lane_keys + std::min(lanes, end - slot), keys + from);
    }
}

}  // namespace mote::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mote {

HWY_EXPORT(splat_slice);
HWY_EXPORT(depth_slice);

void depth_slice(const Slice& slice, const records::ViewUniforms& view, std::uint32_t* keys) {
    HWY_DYNAMIC_DISPATCH(depth_slice)(slice, view, keys);
}

void splat_slice(const Slice& slice, const records::ViewUniforms& view, std::uint64_t* pixels) {
    HWY_DYNAMIC_DISPATCH(splat_slice)(slice, view, pixels);
}

}  // namespace mote
#endif
