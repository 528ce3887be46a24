// The image in host memory into which particles are splatted.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/memory.hpp"

namespace mote {

/// One thread's share of a splat image: packed pixels, and the carries of those that have overflowed.
class SplatAccumulator {
public:
    explicit SplatAccumulator(std::size_t pixel_count)
        : pixel_count_(pixel_count), pixels_(pixel_count * sizeof(std::uint64_t)) {}

    [[nodiscard]] std::uint64_t* pixels() const { return pixels_.as<std::uint64_t>(); }
    /// Adds a count of carries, from 1 to `max_carries`, to one channel of a pixel.
    void carry(std::size_t pixel, unsigned channel, std::uint32_t count);
    /// Turns each top bit that is set in a pixel's channels into a carry.
    void carry_overflow(std::size_t pixel);

private:
    friend class SplatImage;
    using Carries = std::array<std::uint32_t, 3>;
    /// Returns a pixel's carries, and zeroes them.
    Carries take_carries(std::size_t pixel);

    std::size_t pixel_count_;
    PageBuffer pixels_;
    PageBuffer carries_;                // It is allocated when the first pixel overflows.
    std::vector<std::size_t> carried_;  // The pixels that have carries.
};

/// Light, stored as packed integer pixels (see physics/records.glsl) with a border of one pixel. Each thread that adds
/// light has its own full-size accumulator, so no atomics are needed. The picture is the sum of those in use.
class SplatImage {
public:
    static constexpr std::size_t max_accumulators = 32;

    SplatImage(std::size_t columns, std::size_t rows);

    /// Puts at least `count` accumulators in use, until the image is next resolved. New ones start at zero.
    void use_accumulators(std::size_t count);
    /// Gathers all the light of each pixel that has carries into a bright pixel of the first accumulator. The image can
    /// then be resolved from its pixels alone, and no more light may be added until it has been.
    void finish();
    /// Zeroes the accumulators that are in use, and puts them out of use.
    void clear();
    /// Does the same for a caller that has already zeroed every row but the border's first and last.
    void clear_border();
    [[nodiscard]] SplatAccumulator& accumulator(std::size_t index) { return accumulators_[index]; }
    /// Returns the number of pixels in one accumulator, with its border and padding.
    [[nodiscard]] std::size_t pixels() const { return stride * (height + 2); }

    const std::size_t width;
    const std::size_t height;
    const std::size_t stride;  ///< The distance from one row to the next, in pixels.
    /// How many accumulators may hold light.
    std::size_t used_accumulators = 0;

private:
    void gather_bright_pixel(std::size_t pixel);

    std::vector<SplatAccumulator> accumulators_;
};

}  // namespace mote
