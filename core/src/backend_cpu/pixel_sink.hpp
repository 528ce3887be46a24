#pragma once

#include "portable/round_splat.hpp"

namespace mote {

/// Adds light to a splat image that one thread owns.
struct PixelSink {
    std::uint64_t* pixels;

    MOTE_INLINE void operator()(std::size_t pixel, std::uint64_t light) const {
        std::uint64_t sum = pixels[pixel] + light;
        if ((sum & scalar::splat_guards) != 0) [[unlikely]] {
            sum = scalar::saturate_channels(sum, sum & scalar::splat_guards);
        }
        pixels[pixel] = sum;
    }
};

}  // namespace mote
