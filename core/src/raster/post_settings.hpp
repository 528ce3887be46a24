// The numbers of the post chain, worked out once for its CPU and GL forms.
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
    /// What a level still needs multiplying by once the levels below it have been added in.
    [[nodiscard]] float weight_below(std::size_t level) const { return level + 1 == levels ? bloom.at(level) : 1; }

    bool trails;
    float persistence;  // the share of the last picture's light that stays
    /// A Gaussian's weights, from its centre out.
    std::array<float, max_taps> blur{1};
    std::size_t taps = 1;
    /// Bloom is a weighted sum of ever smaller copies of the picture; level i is 2^(i + 1) times smaller.
    std::array<float, max_levels> bloom{};
    std::size_t levels = 0;
    float sharp_share = 1;
    records::ToneMapRecord tone_mapping;
};

inline std::size_t halved(std::size_t extent) { return (extent + 1) / 2; }

}  // namespace mote
