// The post chain on the CPU: trails, blur, bloom and tone mapping, a row at a time.
#pragma once

#include <mote/image.hpp>

#include "base/workers.hpp"
#include "device/splat_image.hpp"
#include "raster/drawn_light.hpp"
#include "raster/post_kernel.hpp"
#include "raster/post_settings.hpp"

namespace mote {

class CpuPost {
public:
    CpuPost(std::size_t width, std::size_t height, int threads);

    /// Post-processes the sum of `splats` and `drawn` into `image`, and clears the splats. Unless
    /// `linear` is null, it receives the light before tone mapping.
    void run(const PostSettings& post_settings, SplatImage& splats, const DrawnLight& drawn, Image& image,
             LinearImage* linear);

private:
    /// An image with a separate plane of floats for each of the Channels. Rows are padded as RowKernels needs.
    class Planes {
    public:
        Planes() = default;
        Planes(std::size_t columns, std::size_t rows);
        /// Makes sure that there are at least this many channels. There are four at first.
        void reserve(std::size_t channel_count);
        /// Returns one channel of a row. `y` is clamped to the image.
        [[nodiscard]] float* row(std::ptrdiff_t y, std::size_t channel) const;

        std::size_t width = 0;
        std::size_t height = 0;

    private:
        std::size_t stride_ = 0;
        PageBuffer light_;
        PageBuffer surface_;
    };

    /// Calls work(y, the worker's scratch rows) for each row, in parallel.
    template <class Work>
    void for_each_row(std::size_t rows, const Work& work);
    [[nodiscard]] Channels channels(const Planes& planes, std::ptrdiff_t y) const;
    /// Writes the sum of the splats and `drawn` in row `y` to `out`, and clears that row of the splats.
    void gather_light(SplatImage& splats, const DrawnLight& drawn, std::ptrdiff_t y, const Channels& out) const;
    /// Blurs the new light horizontally and mixes it into `light_`, which keeps the trails.
    void accumulate(const PostSettings& post_settings, SplatImage& splats, const DrawnLight& drawn);
    /// Builds the pyramid of bloom levels from `light_`, and leaves their weighted sum in the first level.
    void bloom(const PostSettings& post_settings);
    /// Sets `out` to out_weight * out + coarse_weight * (row `y` of `coarse` upsampled to twice its size).
    void add_upsampled(const Planes& coarse, std::ptrdiff_t y, std::size_t channel, float coarse_weight,
                       float out_weight, float* out, std::size_t out_width, const Planes& scratch) const;

    std::size_t width_;
    std::size_t height_;
    Workers workers_;
    RowKernels kernels_{};
    std::size_t channel_count_ = 3;  // Four when the picture has alpha, and seven with its surface colour.
    Planes light_;                   // The picture before its vertical blur. With trails, it persists between frames.
    std::vector<Planes> levels_;     // The bloom pyramid, from its largest level down.
    std::vector<Planes> scratch_;    // Two rows for each worker.
};

}  // namespace mote
