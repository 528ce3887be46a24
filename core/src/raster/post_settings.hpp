// The weights of the post chain, computed in one place for both its CPU and its GL implementation.
#pragma once

#include <mote/effect.hpp>

#include "portable/records.hpp"

namespace mote {

struct PostSettings {
    static constexpr std::size_t max_levels = 16;
    static constexpr std::size_t max_taps = 256;

    PostSettings(const RenderSettings& settings, std::size_t height, bool transparent, double seconds_since_last);

    [[nodiscard]] bool blurs() const { return taps > 1; }
    [[nodiscard]] bool blooms() const { return levels > 0; }
    /// Returns the factor for a level as it is added into the next larger one. Only the smallest level still needs its
    /// weight, because the others got theirs when the level below was added in.
    [[nodiscard]] float weight_below(std::size_t level) const { return level + 1 == levels ? bloom.at(level) : 1; }

    bool trails;
    float persistence;  ///< The fraction of the previous picture's light that remains.
    /// The weights of a Gaussian blur, from its centre outwards. The first `taps` are used.
    std::array<float, max_taps> blur{1};
    std::size_t taps = 1;
    /// Bloom is a weighted sum of ever smaller copies of the picture; level i is 2^(i + 1) times smaller.
    std::array<float, max_levels> bloom{};
    std::size_t levels = 0;
    float sharp_weight = 1;  ///< The weight of the full-size picture, beside those of the bloom.
    records::ToneMapRecord tone_mapping;
};

/// Returns the width or height of the next smaller bloom level.
inline std::size_t halved(std::size_t extent) { return (extent + 1) / 2; }

}  // namespace mote
