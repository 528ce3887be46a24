// Vectors work out where each particle's light goes; a scalar loop then adds it, a few vectors behind, by when
// the pixels have been fetched.
#include <cstring>

#include "cpu/kernels.hpp"
#include "cpu/pixel_sink.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/splat_kernel.cpp"
#include <hwy/foreach_target.h>

#include "cpu/storage.hpp"

HWY_BEFORE_NAMESPACE();
namespace mote::HWY_NAMESPACE {
namespace {

template <int Taps>
struct Deposits {
    HWY_ALIGN uint pixel[lanes];
    HWY_ALIGN uint light[Taps][2 * lanes];

    HWY_INLINE void put(int tap, const Packed& words) {
        hn::StoreInterleaved2(words.low.low, words.high.low, UintTag(), light[tap]);
        hn::StoreInterleaved2(words.low.high, words.high.high, UintTag(), light[tap] + lanes);
    }

    HWY_INLINE void add_to(std::uint64_t* pixels, std::size_t stride, const Deposits& later) const {
        for (std::size_t lane = 0; lane < lanes; ++lane) {
            for (std::size_t row = 0; row < (Taps + 1) / 2; ++row) {
                hwy::Prefetch(pixels + later.pixel[lane] + row * stride);
            }
            std::uint64_t* corner = pixels + pixel[lane];
            for (std::size_t tap = 0; tap < Taps; ++tap) {
                std::uint64_t words = 0;
                std::memcpy(&words, &light[tap][2 * lane], sizeof words);
                add_light(corner[tap / 2 * stride + tap % 2], words);
            }
        }
    }
};

HWY_NOINLINE void add_round(const LensRecord& lens, uint chosen, const float (&values)[7][lanes],
                            std::uint64_t* pixels) {
    for (; chosen != 0; chosen &= chosen - 1) {
        const int i = std::countr_zero(chosen);
        scalar::splat_round(lens, values[0][i], values[1][i], values[2][i], {values[3][i], values[4][i], values[5][i]},
                            values[6][i], PixelSink{pixels});
    }
}

template <uint Allowed, int Taps>
HWY_NOINLINE void splat(const Piece& piece, const LensRecord& lens, std::uint64_t* pixels) {
    Physics<Allowed, Consecutive> physics(piece.bindings, {&piece, nullptr, 0});
    const std::size_t stride = splat_stride(lens.width);
    constexpr std::size_t depth = 64 / lanes + 1;
    Deposits<Taps> queue[depth] = {};
    std::size_t next = 0;
    const uint first = piece.slots.first;
    for (uint slot = first / lanes * lanes; slot < first + piece.slots.count; slot += lanes) {
        physics.storage.first = slot;
        const Uint slots = lane_numbers() + slot;
        const auto deposit = physics.deposit_of(lens, physics.load_particle(slots));
        const Mask inside = slots - first < Uint(piece.slots.count);
        if (Taps > 1 && any_lane(deposit.round)) {
            HWY_ALIGN float values[7][lanes];
            store_reals(values[0], deposit.splat.x);
            store_reals(values[1], deposit.splat.y);
            store_reals(values[2], deposit.splat.diameter);
            store_reals(values[3], deposit.light.x);
            store_reals(values[4], deposit.light.y);
            store_reals(values[5], deposit.light.z);
            store_reals(values[6], deposit.dither);
            add_round(lens, lane_bits(deposit.round && inside), values, pixels);
        }
        const Mask visible = deposit.visible && inside;
        if (!any_lane(visible)) {
            continue;
        }
        // The rest add nothing to the border, which spares the scalar loop a branch.
        Deposits<Taps>& newest = queue[next];
        store_words(newest.pixel, select(visible, deposit.pixel, lane_numbers() & 30U));
        const Real3 light = select(visible, deposit.light, zero3());
        for (int tap = 0; tap < Taps; ++tap) {
            newest.put(
                tap,
                pack_light(Taps == 1 ? light : light * select(visible, physics.tap_weight(deposit, tap), Real(0.0F)),
                           deposit.dither));
        }
        next = next + 1 == depth ? 0 : next + 1;
        queue[next].add_to(pixels, stride, newest);
    }
    for (std::size_t i = 1; i < depth; ++i) {
        queue[(next + i) % depth].add_to(pixels, stride, queue[next]);
    }
}

}  // namespace

void splat_piece(const Piece& piece, const LensRecord& lens, std::uint64_t* pixels) {
    (lens.filtered != 0 ? splat<ALL_FEATURES, 4> : splat<ALL_FEATURES, 1>)(piece, lens, pixels);
}

void depth_piece(const Piece& piece, const LensRecord& lens, uint* keys) {
    Physics<ALL_FEATURES, Consecutive> physics(piece.bindings, {&piece, nullptr, 0});
    const uint end = piece.slots.first + piece.slots.count;
    for (uint slot = piece.slots.first / lanes * lanes; slot < end; slot += lanes) {
        physics.storage.first = slot;
        uint found[lanes];
        store_words(found, physics.depth_key(lens, physics.load_particle(lane_numbers() + slot)));
        const uint from = std::max(slot, piece.slots.first);
        std::copy(found + (from - slot), found + std::min(lanes, end - slot), keys + from);
    }
}

}  // namespace mote::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mote {

HWY_EXPORT(splat_piece);
HWY_EXPORT(depth_piece);

void depth_piece(const Piece& piece, const records::LensRecord& lens, std::uint32_t* keys) {
    HWY_DYNAMIC_DISPATCH(depth_piece)(piece, lens, keys);
}

void splat_piece(const Piece& piece, const records::LensRecord& lens, std::uint64_t* pixels) {
    HWY_DYNAMIC_DISPATCH(splat_piece)(piece, lens, pixels);
}

}  // namespace mote
#endif
