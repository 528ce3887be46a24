#include "raster/cpu_post.hpp"

#include <algorithm>

namespace mote {
namespace {

// The floats on either side of a scratch row, where a horizontal filter repeats the edge pixel.
constexpr std::size_t margin = PostSettings::max_taps + 32;
constexpr std::size_t band_rows = 16;

std::size_t channel_count_of(const DrawnLight& drawn) {
    return drawn.surface != nullptr ? 7 : drawn.light != nullptr ? 4 : 3;
}

// The input rows and the weights of the blur. row_at(offset) returns the input at that offset from the centre.
struct Taps {
    template <class RowAt>
    Taps(const PostSettings& post_settings, RowAt row_at) : count(2 * post_settings.taps - 1) {
        for (std::size_t i = 0; i < count; ++i) {
            const std::ptrdiff_t offset =
                static_cast<std::ptrdiff_t>(i) - static_cast<std::ptrdiff_t>(post_settings.taps - 1);
            rows[i] = row_at(offset);
            weights[i] = post_settings.blur[static_cast<std::size_t>(std::abs(offset))];
        }
    }

    std::size_t count;
    std::array<const float*, 2 * PostSettings::max_taps> rows;
    std::array<float, 2 * PostSettings::max_taps> weights;
};

}  // namespace

CpuPost::Planes::Planes(std::size_t columns, std::size_t rows)
    : width(columns),
      height(rows),
      stride_((columns + 31) / 32 * 32 + (rows <= 2 ? 2 * margin : 0) + 16),
      light_((4 * rows * stride_ + margin) * sizeof(float)) {}

void CpuPost::Planes::reserve(std::size_t channel_count) {
    if (channel_count > 4 && surface_.as<float>() == nullptr) {
        surface_ = PageBuffer((3 * height * stride_ + margin) * sizeof(float));
    }
}

float* CpuPost::Planes::row(std::ptrdiff_t y, std::size_t channel) const {
    const auto clamped =
        static_cast<std::size_t>(std::clamp<std::ptrdiff_t>(y, 0, static_cast<std::ptrdiff_t>(height) - 1));
    return (channel < 4 ? light_ : surface_).as<float>() + margin + (channel % 4 * height + clamped) * stride_;
}

CpuPost::CpuPost(std::size_t width, std::size_t height, int threads)
    : width_(width), height_(height), workers_(threads) {
    for (std::size_t i = 0; i < workers_.size(); ++i) {
        scratch_.emplace_back(width, 2).reserve(std::tuple_size_v<Channels>);
    }
}

template <class Work>
void CpuPost::for_each_row(std::size_t rows, const Work& work) {
    workers_.run((rows + band_rows - 1) / band_rows, rows / (4 * band_rows), [&](std::size_t band, std::size_t worker) {
        for (std::size_t y = band * band_rows; y < std::min((band + 1) * band_rows, rows); ++y) {
            work(static_cast<std::ptrdiff_t>(y), scratch_[worker]);
        }
    });
}

Channels CpuPost::channels(const Planes& planes, std::ptrdiff_t y) const {
    Channels rows{};
    for (std::size_t channel = 0; channel < channel_count_; ++channel) {
        rows.at(channel) = planes.row(y, channel);
    }
    return rows;
}

void CpuPost::gather_light(SplatImage& splats, const DrawnLight& drawn, std::ptrdiff_t y, const Channels& out) const {
    const auto row = static_cast<std::size_t>(y);
    std::array<std::uint64_t*, SplatImage::max_accumulators> accumulators{};
    for (std::size_t i = 0; i < splats.used_accumulators; ++i) {
        accumulators.at(i) = splats.accumulator(i).pixels() + (row + 1) * splats.stride;
    }
    kernels_.resolve(accumulators.data(), splats.used_accumulators, out, width_);
    const std::size_t first = 4 * width_ * (height_ - 1 - row);
    if (drawn.light != nullptr) {
        kernels_.add_rgba(drawn.light + first, out, width_);
    }
    if (drawn.surface != nullptr) {
        kernels_.set_surface(drawn.surface + first, out, width_);
    }
    for (std::size_t channel = channel_count_of(drawn); channel < channel_count_; ++channel) {
        std::fill_n(out.at(channel), width_, 0.0F);
    }
}

void CpuPost::accumulate(const PostSettings& post_settings, SplatImage& splats, const DrawnLight& drawn) {
    if (light_.height == 0) {
        light_ = Planes(width_, height_);
    }
    light_.reserve(channel_count_);
    for_each_row(height_, [&](std::ptrdiff_t y, const Planes& scratch) {
        const bool direct = !post_settings.blurs() && post_settings.persistence == 0;
        gather_light(splats, drawn, y, direct ? channels(light_, y) : channels(scratch, 0));
        for (std::size_t channel = 0; channel < channel_count_ && !direct; ++channel) {
            // Repeat the edge pixels. One weighted sum then does the blur, with the previous picture as an extra tap
            // for the trails.
            float* new_light = scratch.row(0, channel);
            std::fill(new_light - post_settings.taps, new_light, new_light[0]);
            std::fill_n(new_light + width_, post_settings.taps, new_light[width_ - 1]);
            Taps taps(post_settings, [&](std::ptrdiff_t offset) { return new_light + offset; });
            std::for_each_n(taps.weights.begin(), taps.count,
                            [&](float& weight) { weight *= 1 - post_settings.persistence; });
            taps.rows.at(taps.count) = light_.row(y, channel);
            taps.weights.at(taps.count) = post_settings.persistence;
            kernels_.weighted_sum(taps.rows.data(), taps.weights.data(), taps.count + 1, light_.row(y, channel),
                                  width_);
        }
    });
}

void CpuPost::add_upsampled(const Planes& coarse, std::ptrdiff_t y, std::size_t channel, float coarse_weight,
                            float out_weight, float* out, std::size_t out_width, const Planes& scratch) const {
    const std::array<const float*, 2> rows{coarse.row(y / 2, channel),
                                           coarse.row(y / 2 + (y % 2 == 0 ? -1 : 1), channel)};
    const std::array weights{0.75F * coarse_weight, 0.25F * coarse_weight};
    kernels_.weighted_sum(rows.data(), weights.data(), 2, scratch.row(1, 0), coarse.width);
    kernels_.upsample(scratch.row(1, 0), out_width, out_weight, out);
}

void CpuPost::bloom(const PostSettings& post_settings) {
    // Downsample each level from the one before, with the filter [1 3 3 1] / 8 in both directions.
    for (std::size_t level = 0; level < post_settings.levels; ++level) {
        if (levels_.size() == level) {
            const Planes& last = level == 0 ? light_ : levels_.back();
            levels_.push_back(Planes(halved(last.width), halved(last.height)));
        }
        levels_[level].reserve(channel_count_);
        const Planes& fine = level == 0 ? light_ : levels_[level - 1];
        for_each_row(levels_[level].height, [&](std::ptrdiff_t y, const Planes& scratch) {
            static constexpr std::array weights{0.125F, 0.375F, 0.375F, 0.125F};
            for (std::size_t c = 0; c < channel_count_; ++c) {
                const std::array<const float*, 4> rows{fine.row(2 * y - 1, c), fine.row(2 * y, c),
                                                       fine.row(2 * y + 1, c), fine.row(2 * y + 2, c)};
                kernels_.weighted_sum(rows.data(), weights.data(), 4, scratch.row(1, 0), fine.width);
                kernels_.downsample(scratch.row(1, 0), fine.width, levels_[level].row(y, c));
            }
        });
    }
    // Working up from the smallest level, add each one into the next larger.
    for (std::size_t level = post_settings.levels - 1; level-- > 0;) {
        const float below = post_settings.weight_below(level + 1);
        for_each_row(levels_[level].height, [&](std::ptrdiff_t y, const Planes& scratch) {
            for (std::size_t c = 0; c < channel_count_; ++c) {
                add_upsampled(levels_[level + 1], y, c, below, post_settings.bloom.at(level), levels_[level].row(y, c),
                              levels_[level].width, scratch);
            }
        });
    }
}

void CpuPost::run(const PostSettings& post_settings, SplatImage& splats, const DrawnLight& drawn, Image& image,
                  LinearImage* linear) {
    kernels_ = row_kernels();
    // Trails keep the channels of earlier frames.
    channel_count_ = std::max(channel_count_of(drawn), post_settings.persistence > 0 ? channel_count_ : 0);
    if (linear != nullptr) {
        linear->surface.resize(channel_count_ > 4 ? linear->rgba.size() : 0);
    }
    // Without trails, blur or bloom, each row goes straight from the splats to tone mapping.
    const bool staged = post_settings.trails || post_settings.blurs() || post_settings.blooms();
    if (staged) {
        accumulate(post_settings, splats, drawn);
    }
    if (post_settings.blooms()) {
        bloom(post_settings);
    }
    // Finish each row: blur it vertically, add the bloom, then tone map and encode it.
    for_each_row(height_, [&](std::ptrdiff_t y, const Planes& scratch) {
        const Channels light = channels(scratch, 0);
        if (!staged) {
            gather_light(splats, drawn, y, light);
        }
        for (std::size_t c = 0; c < channel_count_ && staged; ++c) {
            const Taps taps(post_settings, [&](std::ptrdiff_t offset) { return light_.row(y + offset, c); });
            kernels_.weighted_sum(taps.rows.data(), taps.weights.data(), taps.count, light.at(c), width_);
            if (post_settings.blooms()) {
                add_upsampled(levels_[0], y, c, post_settings.weight_below(0), post_settings.sharp_weight, light.at(c),
                              width_, scratch);
            }
        }
        const std::size_t first = static_cast<std::size_t>(y) * width_;
        kernels_.tone_map_and_encode(post_settings.tone_mapping, light, static_cast<std::uint32_t>(first),
                                     reinterpret_cast<std::uint32_t*>(image.rgba.data()) + first, width_);
        for (std::size_t i = 0; linear != nullptr && i < 4 * width_; ++i) {
            linear->rgba[4 * first + i] = light.at(i % 4) != nullptr ? light.at(i % 4)[i / 4] : 0;
        }
        for (std::size_t i = 0; linear != nullptr && channel_count_ > 4 && i < 4 * width_; ++i) {
            linear->surface[4 * first + i] = light.at(i % 4 == 3 ? 3 : 4 + i % 4)[i / 4];
        }
    });
    splats.clear_border();
}

}  // namespace mote
