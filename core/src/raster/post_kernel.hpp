// The post chain's work on one row of pixels, on the CPU. Rows are padded to whole vectors, with a margin on
// either side that a filter may write its edge values into.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "portable/records.hpp"

namespace mote {

/// A row's red, green, blue and alpha. Alpha is null when nothing covers anything.
using Channels = std::array<float*, 4>;

struct RowKernels {
    /// Sums a row of each splat layer into the channels, and clears it.
    void (*resolve)(std::uint64_t* const* accumulators, std::size_t accumulator_count, const Channels& out,
                    std::size_t width);
    /// Adds interleaved RGBA.
    void (*add_rgba)(const float* rgba, const Channels& out, std::size_t width);
    /// out = sum of weights[i] * rows[i]. `out` may be one of the rows.
    void (*weighted_sum)(const float* const* rows, const float* weights, std::size_t count, float* out,
                         std::size_t width);
    /// Halves a row's width with the filter [1 3 3 1] / 8.
    void (*downsample)(float* row, std::size_t width, float* out);
    /// out = keep * out + the row at twice the width, interpolated linearly.
    void (*upsample)(float* row, std::size_t out_width, float out_weight, float* out);
    void (*tone_map_and_encode)(const records::ToneMapRecord& tone_mapping, const Channels& light,
                                std::uint32_t first_pixel, std::uint32_t* out, std::size_t width);
};

/// For the widest instruction set that the processor has.
RowKernels row_kernels();

}  // namespace mote
