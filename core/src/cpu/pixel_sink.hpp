// Saturating addition of packed pixels. It is associative, so a picture does not depend on the order of its splats.
#pragma once

#include <algorithm>

#include "portable/round_splat.hpp"

namespace mote {

inline std::uint64_t saturated_sum(std::uint64_t a, std::uint64_t b) {
    using records::SPLAT_FULL;
    std::uint64_t sum = 0;
    for (unsigned shift = 0; shift < 3 * records::SPLAT_BITS; shift += records::SPLAT_BITS) {
        sum |= std::min<std::uint64_t>(((a >> shift) & SPLAT_FULL) + ((b >> shift) & SPLAT_FULL), SPLAT_FULL) << shift;
    }
    return sum;
}

MOTE_INLINE void add_light(std::uint64_t& pixel, std::uint64_t light) {
    std::uint64_t sum = pixel + light;
    if (((pixel ^ light ^ sum) & scalar::splat_carries) != 0) [[unlikely]] {
        sum = saturated_sum(pixel, light);
    }
    pixel = sum;
}

struct PixelSink {
    std::uint64_t* pixels;
    MOTE_INLINE void operator()(std::uint32_t pixel, std::uint64_t light) const { add_light(pixels[pixel], light); }
};

}  // namespace mote
