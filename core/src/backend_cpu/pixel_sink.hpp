#pragma once

#include "portable/round_splat.hpp"

namespace mote {

/// Adds packed light to pixels, and saturates any channel that overflows. It uses no atomics, so the pixels must belong
/// to one thread.
struct PixelSink {
    std::uint64_t* pixels;

    MOTE_INLINE void operator()(std::size_t pixel, std::uint64_t light) const {
        std::uint64_t sum = pixels[pixel] + light;
        if ((sum & scalar::splat_guard_bits) != 0) [[unlikely]] {
            sum = scalar::saturate_channels(sum, sum & scalar::splat_guard_bits);
        }
        pixels[pixel] = sum;
    }
};

}  // namespace mote
