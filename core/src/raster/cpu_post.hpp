// The post chain on the CPU: trails, blur, bloom and tone mapping, a row at a time.
#pragma once

#include <mote/image.hpp>

#include "base/workers.hpp"
#include "device/splat_image.hpp"
#include "raster/post_kernel.hpp"
#include "raster/post_settings.hpp"

namespace mote {

class CpuPost {
public:
    CpuPost(std::size_t width, std::size_t height, int threads);

    /// Develops the splats, which it clears, plus `drawn`: RGBA light in rows from the bottom, or null. With
    /// `linear`, the light before tone mapping is kept too.
    void run(const PostSettings& post_settings, SplatImage& splats, const float* drawn, Image& image,
             LinearImage* linear);

private:
    class Planes {
    public:
        Planes() = default;
        Planes(std::size_t columns, std::size_t rows);
        /// Rows beyond either edge repeat it.
        [[nodiscard]] float* row(std::ptrdiff_t y, std::size_t channel) const;

        std::size_t width = 0;
        std::size_t height = 0;

    private:
        std::size_t stride_ = 0;
        PageBuffer memory_;
    };

    template <class Work>
    void for_each_row(std::size_t rows, const Work& work);
    [[nodiscard]] Channels channels(const Planes& planes, std::ptrdiff_t y) const;
    void gather_light(SplatImage& splats, const float* drawn, std::ptrdiff_t y, const Channels& out) const;
    void accumulate(const PostSettings& post_settings, SplatImage& splats, const float* drawn);
    void bloom(const PostSettings& post_settings);
    void add_upsampled(const Planes& coarse, std::ptrdiff_t y, std::size_t channel, float coarse_weight,
                       float out_weight, float* out, std::size_t out_width, const Planes& scratch) const;

    std::size_t width_;
    std::size_t height_;
    Workers workers_;
    RowKernels kernels_{};
    std::size_t channel_count_ = 3;
    Planes light_;  // the picture before its vertical blur; with trails it lasts from frame to frame
    std::vector<Planes> levels_;
    std::vector<Planes> scratch_;  // two rows for each worker
};

}  // namespace mote
