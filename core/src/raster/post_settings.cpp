#include "raster/post_settings.hpp"

#include <algorithm>
#include <numeric>

#include "base/geometry.hpp"

namespace mote {

// Trails are a running mean whose weights fall exponentially with time, so they do not depend on the frame rate. Blur
// and bloom scale with the picture's height, so they do not depend on the resolution.
PostSettings::PostSettings(const RenderSettings& settings, std::size_t height, bool transparent,
                           double seconds_since_last)
    : trails(settings.trails > 0),
      persistence(trails ? narrow(std::exp(-seconds_since_last / settings.trails)) : 0),
      tone_mapping{transparent ? records::vec3{} : narrow(to_glm(settings.background)),
                   settings.tone_map == ToneMap::soft ? 1U : 0U, settings.dither ? 1U : 0U, transparent ? 1U : 0U} {
    const auto rows = static_cast<double>(height);
    const double sigma = settings.blur * rows / 720;
    taps = std::min(static_cast<std::size_t>(std::lround(3 * sigma)) + 1, max_taps);
    for (std::size_t i = 1; i < taps; ++i) {
        blur.at(i) = narrow(std::exp(-0.5 * static_cast<double>(i * i) / (sigma * sigma)));
    }
    const float blur_sum = 2 * std::accumulate(blur.begin(), blur.end(), 0.0F) - 1;
    std::ranges::for_each(blur, [&](float& weight) { weight /= blur_sum; });

    for (std::size_t level = 0; level < max_levels && settings.bloom > 0; ++level) {
        // Levels that are from about 8 to about 256 rows high have full weight, and the weight fades beyond those
        // sizes.
        const double octave = std::log2(rows) - static_cast<double>(level + 1);
        bloom.at(level) = narrow(std::clamp(std::min(8.5 - octave, octave - 2.5), 0.0, 1.0));
        levels = bloom.at(level) > 0 ? level + 1 : levels;
    }
    if (blooms()) {
        const float bloom_sum = std::accumulate(bloom.begin(), bloom.end(), 0.0F);
        std::ranges::for_each(bloom, [&](float& weight) { weight *= narrow(settings.bloom) / bloom_sum; });
        sharp_weight = 1 - narrow(settings.bloom);
    }
}

}  // namespace mote
