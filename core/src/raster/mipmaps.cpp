#include "raster/mipmaps.hpp"

#include <algorithm>
#include <glm/glm.hpp>

namespace mote {
namespace {

template <class TexelAt>
Mipmaps::Level make_bordered_level(int width, int height, TexelAt texel_at) {
    Mipmaps::Level level{width, height, {}};
    for (int y = -1; y <= height; ++y) {
        for (int x = -1; x <= width; ++x) {
            level.texels.push_back(texel_at(std::clamp(x, 0, width - 1), std::clamp(y, 0, height - 1)));
        }
    }
    return level;
}

}  // namespace

Mipmaps::Mipmaps(const Texture& texture) {
    levels.push_back(
        make_bordered_level(static_cast<int>(texture.width), static_cast<int>(texture.height), [&](int x, int y) {
            const auto& texel =
                texture.texels[static_cast<std::size_t>(y) * texture.width + static_cast<std::size_t>(x)];
            return glm::vec4(texel[0], texel[1], texel[2], texel[3]) / 65535.0F;
        }));
    while (levels.size() <= max_mip_level && std::max(levels.back().width, levels.back().height) > 1) {
        const Level& fine = levels.back();
        const glm::ivec2 size = glm::max(glm::ivec2(fine.width, fine.height) / 2, 1);
        levels.push_back(make_bordered_level(size.x, size.y, [&](int x, int y) {
            // Sample the finer level bilinearly at this texel's centre. The coordinates include the border.
            const glm::vec2 at = (glm::vec2(x, y) + 0.5F) * glm::vec2(fine.width, fine.height) / glm::vec2(size) + 0.5F;
            const glm::vec2 fraction = glm::fract(at);
            const glm::vec4* upper = fine.texels.data() + static_cast<std::ptrdiff_t>(at.y) * (fine.width + 2) +
                                     static_cast<std::ptrdiff_t>(at.x);
            const glm::vec4* lower = upper + fine.width + 2;
            return glm::mix(glm::mix(upper[0], upper[1], fraction.x), glm::mix(lower[0], lower[1], fraction.x),
                            fraction.y);
        }));
    }
}

}  // namespace mote
