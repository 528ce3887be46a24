// The post chain's operations on one row of pixels, on the CPU. Rows are padded to whole vectors, and have a margin on
// either side into which a filter may write copies of the edge pixels.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "portable/records.hpp"

namespace mote {

/// A row's planes: the light's red, green, blue and alpha, and then the red, green and blue of its surface colour. The
/// last three are null if they are not kept, and so is the alpha if the picture has no coverage.
using Channels = std::array<float*, 7>;

/// The row operations, compiled for one instruction set. Widths are in pixels.
struct RowKernels {
    /// Sums one row of every splat accumulator into the colour channels, and clears those rows.
    void (*resolve)(std::uint64_t* const* accumulators, std::size_t accumulator_count, const Channels& out,
                    std::size_t width);
    /// Adds the colour of a row of interleaved RGBA to the channels, and replaces their alpha with its alpha.
    void (*add_rgba)(const float* rgba, const Channels& out, std::size_t width);
    /// Sets the surface colour's channels from a row of interleaved RGBA.
    void (*set_surface)(const float* rgba, const Channels& out, std::size_t width);
    /// Sets `out` to the sum of weights[i] * rows[i]. `out` may be one of the rows.
    void (*weighted_sum)(const float* const* rows, const float* weights, std::size_t count, float* out,
                         std::size_t width);
    /// Halves a row's width with the filter [1 3 3 1] / 8.
    void (*downsample)(float* row, std::size_t width, float* out);
    /// Sets `out` to out_weight * out + the row interpolated linearly to twice its width.
    void (*upsample)(float* row, std::size_t out_width, float out_weight, float* out);
    /// Converts linear light to 8-bit RGBA. `first_pixel` is the row's offset in the picture, which seeds the dither.
    void (*tone_map_and_encode)(const records::ToneMapRecord& tone_mapping, const Channels& light,
                                std::uint32_t first_pixel, std::uint32_t* out, std::size_t width);
};

/// Returns the kernels for the widest instruction set that the processor has.
RowKernels row_kernels();

}  // namespace mote
