// What the CPU and CUDA splatters share beyond the physics: 64-bit pixels, and the loop over a large dot.
#pragma once

#include "portable/scalar.hpp"

namespace mote::scalar {

/// Each channel's top bit.
inline constexpr std::uint64_t splat_guards = (1ULL | 1ULL << SPLAT_BITS | 1ULL << 2 * SPLAT_BITS) << (SPLAT_BITS - 1);

/// Makes each channel full whose top bit is in `guards`. Adding and saturating is associative, so a picture does not
/// depend on the order of its splats.
MOTE_PORTABLE MOTE_INLINE std::uint64_t saturate_channels(std::uint64_t sum, std::uint64_t guards) {
    return (sum | (guards - (guards >> (SPLAT_BITS - 1)))) & ~splat_guards;
}

MOTE_PORTABLE MOTE_INLINE std::uint64_t splat_word(Real3 light, float dither) {
    const Packed words = pack_light(within_splat_range(light), dither);
    return std::uint64_t{words.high} << 32U | words.low;
}

/// Spreads a particle's light over a soft dot, calling add(pixel, word).
template <class Add>
MOTE_PORTABLE MOTE_INLINE void splat_round(const LensRecord& lens, float x, float y, float diameter, Real3 light,
                                           float dither, Add add) {
    const float radius = 0.5F * min(diameter, lens.round_to);
    const float inverse = 1 / (radius * radius);
    const Real3 peak = light * (inverse * (0.25F / DOT_COVERAGE));
    const auto edge = [](float at, uint extent) { return to_uint(bound(at + 0.5F, 0, static_cast<float>(extent))); };
    for (uint row = edge(y - radius, lens.height); row < edge(y + radius, lens.height); ++row) {
        const float down = to_real(row) + 0.5F - y;
        for (uint column = edge(x - radius, lens.width); column < edge(x + radius, lens.width); ++column) {
            const float across = to_real(column) + 0.5F - x;
            const float weight = dot_profile((across * across + down * down) * inverse);
            if (weight > 0) {
                add((row + 1) * splat_stride(lens.width) + column + 1, splat_word(peak * weight, dither));
            }
        }
    }
}

}  // namespace mote::scalar
