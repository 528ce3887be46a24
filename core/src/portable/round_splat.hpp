// Code that the CPU and CUDA splat kernels share: 64-bit pixels, and splats that are large enough to draw as dots.
#pragma once

#include "portable/scalar.hpp"

namespace mote::scalar {

/// The top bit of each channel, which an addition sets when the channel overflows.
inline constexpr std::uint64_t splat_guard_bits = (1ULL | 1ULL << SPLAT_BITS | 1ULL << 2 * SPLAT_BITS)
                                                  << (SPLAT_BITS - 1);

/// Saturates each channel of `sum` whose top bit is set in `guards`. Saturating addition is associative, so a picture
/// does not depend on the order of its splats.
MOTE_PORTABLE MOTE_INLINE std::uint64_t saturate_channels(std::uint64_t sum, std::uint64_t guards) {
    return (sum | (guards - (guards >> (SPLAT_BITS - 1)))) & ~splat_guard_bits;
}

/// Clamps, dithers and packs light, in levels, into a pixel.
MOTE_PORTABLE MOTE_INLINE std::uint64_t splat_word(Real3 light, float dither) {
    const PackedPixel words = pack_light(clamp_to_splat_range(light), dither);
    return std::uint64_t{words.high} << 32U | words.low;
}

/// A particle's light, spread over a soft dot. Lengths are in pixels.
struct RoundSplat {
    float x, y;  // The centre, from the top left corner of the picture.
    float inverse_radius_squared;
    Real3 peak;  // The light at the centre, in levels.
    float dither;
    uint left, top, right, bottom;  // The bounding box. `right` and `bottom` are exclusive.

    RoundSplat() = default;

    MOTE_PORTABLE MOTE_INLINE RoundSplat(const ViewUniforms& view, float centre_x, float centre_y, float diameter,
                                         Real3 light, float rounding)
        : x(centre_x), y(centre_y), dither(rounding) {
        const float radius = 0.5F * min(diameter, view.max_round_diameter);
        const auto edge = [](float at, uint extent) {
            return to_uint(clamp(at + 0.5F, 0, static_cast<float>(extent)));
        };
        inverse_radius_squared = 1 / (radius * radius);
        peak = light * (inverse_radius_squared * (0.25F / DOT_COVERAGE));
        left = edge(x - radius, view.width);
        top = edge(y - radius, view.height);
        right = edge(x + radius, view.width);
        bottom = edge(y + radius, view.height);
    }

    [[nodiscard]] MOTE_PORTABLE MOTE_INLINE uint area() const { return (right - left) * (bottom - top); }

    /// Calls add(pixel index, packed light) if the dot covers this pixel.
    template <class Add>
    MOTE_PORTABLE MOTE_INLINE void add_pixel(const ViewUniforms& view, uint column, uint row, const Add& add) const {
        const float across = to_real(column) + 0.5F - x;
        const float down = to_real(row) + 0.5F - y;
        if (const float weight = dot_profile((across * across + down * down) * inverse_radius_squared); weight > 0) {
            add((row + 1) * splat_stride(view.width) + column + 1, splat_word(peak * weight, dither));
        }
    }
};

}  // namespace mote::scalar
