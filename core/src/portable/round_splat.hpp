// Code that the CPU and CUDA splat kernels share: 64-bit pixels, and splats that are large enough to draw as dots.
#pragma once

#include "portable/scalar.hpp"

namespace mote::scalar {

/// The top bit of each channel, which an addition sets when the channel overflows.
inline constexpr std::uint64_t splat_guard_bits = (1ULL | 1ULL << SPLAT_BITS | 1ULL << 2 * SPLAT_BITS)
                                                  << (SPLAT_BITS - 1);

/// The levels that one carry stands for.
inline constexpr float carry_levels = SPLAT_MAX + 1;
/// A channel's count of carries saturates here, at 5e11 times white.
inline constexpr uint max_carries = 1U << 30U;

/// Returns one of the three channels of a pixel, with its top bit.
MOTE_PORTABLE MOTE_INLINE uint splat_channel(std::uint64_t pixel, uint channel) {
    return static_cast<uint>(pixel >> channel * SPLAT_BITS) & ((1U << SPLAT_BITS) - 1);
}

/// Dithers and packs light, in levels, for adding to a pixel. What a channel cannot hold is passed to
/// carry(channel, count).
template <class Carry>
MOTE_PORTABLE MOTE_INLINE std::uint64_t splat_word(Real3 light, float dither, const Carry& carry) {
    if (exceeds_splat_range(light)) {
        const auto remainder = [&](uint channel, float level) {
            const float count = floor(min(level * (1 / carry_levels), max_carries));
            if (count > 0) {
                carry(channel, to_uint(count));
            }
            return min(level - count * carry_levels, SPLAT_MAX - 1);
        };
        light = {remainder(0, light.x), remainder(1, light.y), remainder(2, light.z)};
    }
    const PackedPixel words = pack_light(light, dither);
    return std::uint64_t{words.high} << 32U | words.low;
}

/// Returns the pixel of a finished image that holds these whole levels, however high they are.
MOTE_PORTABLE MOTE_INLINE std::uint64_t finished_pixel(Real3 levels) {
    const bool bright = brightest_channel(levels) > SPLAT_MAX;
    const auto bits = [&](float level) -> std::uint64_t { return bright ? bright_channel(level) : to_uint(level); };
    return bits(levels.x) | bits(levels.y) << SPLAT_BITS | bits(levels.z) << 2 * SPLAT_BITS |
           (bright ? 1ULL << 3 * SPLAT_BITS : 0);
}

/// Returns the number of pixels in a splat image. It has a border of one pixel, so that a filter's taps need no bounds
/// checks.
MOTE_PORTABLE MOTE_INLINE uint splat_pixel_count(const ViewUniforms& view) {
    return splat_stride(view.width) * (view.height + 2);
}

/// Returns the index of one of the picture's pixels in a splat image.
MOTE_PORTABLE MOTE_INLINE uint splat_index(const ViewUniforms& view, uint column, uint row) {
    return (row + 1) * splat_stride(view.width) + column + 1;
}

/// A particle's light, spread over a soft dot. Lengths are in pixels.
struct RoundSplat {
    float x, y;  // The centre, from the top left corner of the picture.
    float inverse_radius_squared;
    Real3 peak;                     // The light at the centre, in levels.
    uint key;                       // It seeds the dither.
    uint left, top, right, bottom;  // The bounding box. `right` and `bottom` are exclusive.

    RoundSplat() = default;

    MOTE_PORTABLE MOTE_INLINE RoundSplat(const ViewUniforms& view, float centre_x, float centre_y, float diameter,
                                         Real3 light, uint particle_key)
        : x(centre_x), y(centre_y), key(particle_key) {
        const float radius = 0.5F * diameter;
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

    /// Returns the factor on `peak` at a pixel.
    [[nodiscard]] MOTE_PORTABLE MOTE_INLINE float weight(uint column, uint row) const {
        const float across = to_real(column) + 0.5F - x;
        const float down = to_real(row) + 0.5F - y;
        return dot_profile((across * across + down * down) * inverse_radius_squared);
    }
};

}  // namespace mote::scalar
