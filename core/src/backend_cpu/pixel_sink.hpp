#pragma once

#include "device/splat_image.hpp"
#include "portable/round_splat.hpp"

namespace mote {

/// Adds light to the pixels of an accumulator. It uses no atomics, so the accumulator must belong to one thread.
struct PixelSink {
    explicit PixelSink(SplatAccumulator& target) : accumulator(&target), pixels(target.pixels()) {}

    MOTE_INLINE void add_packed(std::size_t pixel, std::uint64_t light) const {
        if (((pixels[pixel] += light) & scalar::splat_guard_bits) != 0) [[unlikely]] {
            accumulator->carry_overflow(pixel);
        }
    }

    /// Adds light of any brightness, in levels.
    void add(std::size_t pixel, const scalar::Real3& light, float dither) const {
        add_packed(pixel, scalar::splat_word(light, dither, [&](unsigned channel, std::uint32_t count) {
                       accumulator->carry(pixel, channel, count);
                   }));
    }

    SplatAccumulator* accumulator;
    std::uint64_t* pixels;
};

}  // namespace mote
