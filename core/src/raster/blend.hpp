// Blends a shape into a band. Highway includes this file once per instruction set.
#if defined(MOTE_BLEND_TOGGLE) == defined(HWY_TARGET_TOGGLE)
#ifdef MOTE_BLEND_TOGGLE
#undef MOTE_BLEND_TOGGLE
#else
#define MOTE_BLEND_TOGGLE
#endif

#include "portable/simd.hpp"
#include "raster/bands.hpp"

HWY_BEFORE_NAMESPACE();
namespace mote::HWY_NAMESPACE {

/// The number of RGBA pixels that one hardware vector spans.
inline constexpr int vector_pixels = (half_lanes + 3) / 4;

/// Blends premultiplied light over one vector of pixels in each of two rows.
HWY_INLINE void blend_over(float* upper, std::size_t stride, const Real& light, const Real& alpha) {
    const RealTag tag;
    const Real destination(hn::LoadU(tag, upper), hn::LoadU(tag, upper + stride));
    const Real sum = destination + light - destination * alpha;
    hn::StoreU(sum.low, tag, upper);
    hn::StoreU(sum.high, tag, upper + stride);
}

/// Blends a shape of this premultiplied colour over the pixels in `box`. The two hardware vectors of each Real hold two
/// rows of interleaved RGBA. If the band keeps surface colours, the shape's light up to its alpha goes there too.
///
/// shader.shade(x, y, channel, coverage) returns the factor for the colour at these pixel centres, and sets the factor
/// for its alpha. `channel` is the channel of the first lane. Both factors must be zero outside the box, because whole
/// vectors are written. A shader may also have narrow_rows(left, top, end), which narrows the box's rows for the pixels
/// of one vector.
template <class Shader>
HWY_INLINE void blend_box(const Band& band, const PixelBox& box, const std::array<float, 4>& color,
                          const Shader& shader) {
    const RealTag tag;
    const auto pixels = hn::ConvertTo(tag, hn::ShiftRight<2>(hn::Iota(IntTag(), 0)));
    const Real columns = Real(pixels, pixels) + 0.5F;
    const Real rows(hn::Set(tag, 0.5F), hn::Set(tag, 1.5F));
    const bool has_surface = band.surface_offset != 0 && color[3] > 0;
    for (int word = 4 * box.left; word < 4 * box.right; word += static_cast<int>(half_lanes)) {
        const int channel = half_lanes < 4 ? word % 4 : 0;
        const auto color_lanes = hn::LoadDup128(tag, color.data() + channel);
        const Real x = columns + to_real(Uint(static_cast<uint>(word) / 4));
        int top = box.top;
        int end = box.end;
        if constexpr (requires { &Shader::narrow_rows; }) {
            shader.narrow_rows(word / 4, top, end);
        }
        float* upper = band.pixels + static_cast<std::size_t>(top - band.top) * band.stride + word;
        for (int y = top; y < end; y += 2, upper += 2 * band.stride) {
            Real coverage;
            const Real light =
                Real(color_lanes, color_lanes) * shader.shade(x, rows + static_cast<float>(y), channel, coverage);
            const Real alpha = coverage * color[3];
            blend_over(upper, band.stride, light, alpha);
            if (has_surface) {
                blend_over(upper + band.surface_offset, band.stride, min(light, alpha), alpha);
            }
        }
    }
}

}  // namespace mote::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
