#include "raster/post_kernel.hpp"

#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "raster/post_kernel.cpp"
#include <hwy/foreach_target.h>

#include "portable/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace mote::HWY_NAMESPACE {
namespace {

void resolve(std::uint64_t* const* accumulators, std::size_t accumulator_count, const Channels& out,
             std::size_t width) {
    for (std::size_t x = 0; x < width; x += lanes) {
        Real3 sum = zero3();
        for (std::size_t i = 0; i < accumulator_count; ++i) {
            const auto* words = reinterpret_cast<const uint*>(accumulators[i] + 1 + x);
            PackedPixel pixels;
            hn::LoadInterleaved2(UintTag(), words, pixels.low.low, pixels.high.low);
            hn::LoadInterleaved2(UintTag(), words + lanes, pixels.low.high, pixels.high.high);
            sum = sum + unpack_levels(pixels.low, pixels.high);
        }
        // A sum that would have overflowed one accumulator is rounded as it would have been then, so that the picture
        // does not depend on the number of threads.
        if (const Mask bright = brightest_channel(sum) > static_cast<float>(SPLAT_MAX); any_lane(bright)) {
            sum = select(bright,
                         Real3(bright_level(bright_channel(sum.x)), bright_level(bright_channel(sum.y)),
                               bright_level(bright_channel(sum.z))),
                         sum);
        }
        store_reals(out[0] + x, sum.x * (1 / SPLAT_WHITE));
        store_reals(out[1] + x, sum.y * (1 / SPLAT_WHITE));
        store_reals(out[2] + x, sum.z * (1 / SPLAT_WHITE));
    }
    for (std::size_t i = 0; i < accumulator_count; ++i) {
        std::memset(accumulators[i], 0, (width + 2) * sizeof(std::uint64_t));
    }
}

void add_rgba(const float* HWY_RESTRICT rgba, const Channels& out, std::size_t width) {
    float* HWY_RESTRICT red = out[0];
    float* HWY_RESTRICT green = out[1];
    float* HWY_RESTRICT blue = out[2];
    float* HWY_RESTRICT alpha = out[3];
    for (std::size_t x = 0; x < width; ++x) {
        red[x] += rgba[4 * x];
        green[x] += rgba[4 * x + 1];
        blue[x] += rgba[4 * x + 2];
        alpha[x] = rgba[4 * x + 3];
    }
}

void set_surface(const float* HWY_RESTRICT rgba, const Channels& out, std::size_t width) {
    float* HWY_RESTRICT red = out[4];
    float* HWY_RESTRICT green = out[5];
    float* HWY_RESTRICT blue = out[6];
    for (std::size_t x = 0; x < width; ++x) {
        red[x] = rgba[4 * x];
        green[x] = rgba[4 * x + 1];
        blue[x] = rgba[4 * x + 2];
    }
}

void weighted_sum(const float* const* rows, const float* weights, std::size_t count, float* out, std::size_t width) {
    for (std::size_t x = 0; x < width; x += lanes) {
        Real sum = load_reals(rows[0] + x) * weights[0];
        for (std::size_t i = 1; i < count; ++i) {
            sum = sum + load_reals(rows[i] + x) * weights[i];
        }
        store_reals(out + x, sum);
    }
}

void downsample(float* HWY_RESTRICT row, std::size_t width, float* HWY_RESTRICT out) {
    row[-1] = row[0];
    row[width] = row[width + 1] = row[width - 1];
    const float* from = row - 1;
    for (std::size_t x = 0; x < (width + 1) / 2; ++x) {
        out[x] = (from[2 * x] + from[2 * x + 3]) * 0.125F + (from[2 * x + 1] + from[2 * x + 2]) * 0.375F;
    }
}

void upsample(float* HWY_RESTRICT row, std::size_t out_width, float out_weight, float* HWY_RESTRICT out) {
    const std::size_t width = (out_width + 1) / 2;
    row[-1] = row[0];
    row[width] = row[width - 1];
    const float* from = row - 1;
    for (std::size_t x = 0; x < width; ++x) {
        out[2 * x] = out[2 * x] * out_weight + from[x] * 0.25F + from[x + 1] * 0.75F;
        out[2 * x + 1] = out[2 * x + 1] * out_weight + from[x + 2] * 0.25F + from[x + 1] * 0.75F;
    }
}

void tone_map_and_encode_row(const ToneMapRecord& tone_mapping, const Channels& light, uint first_pixel, uint* out,
                             std::size_t width) {
    for (uint x = 0; x < width; x += lanes) {
        const Real3 color(load_reals(light[0] + x), load_reals(light[1] + x), load_reals(light[2] + x));
        const Real3 surface = light[4] != nullptr
                                  ? Real3(load_reals(light[4] + x), load_reals(light[5] + x), load_reals(light[6] + x))
                                  : color;
        const Uint pixels = tone_map_and_encode(tone_mapping, color, surface,
                                                light[3] != nullptr ? load_reals(light[3] + x) : Real(0.0F),
                                                lane_numbers() + (first_pixel + x));
        if (x + lanes <= width) {
            store_words(out + x, pixels);
        } else {
            uint last[lanes];
            store_words(last, pixels);
            std::memcpy(out + x, last, (width - x) * sizeof(uint));
        }
    }
}

}  // namespace

RowKernels target_row_kernels() {
    return {resolve, add_rgba, set_surface, weighted_sum, downsample, upsample, tone_map_and_encode_row};
}

}  // namespace mote::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace mote {

HWY_EXPORT(target_row_kernels);

RowKernels row_kernels() { return HWY_DYNAMIC_DISPATCH(target_row_kernels)(); }

}  // namespace mote
#endif
