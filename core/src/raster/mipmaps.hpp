#pragma once

#include <glm/vec4.hpp>

#include "assets/textures.hpp"

namespace mote {

/// A texture's mip chain, in floats. Each level has a border one texel wide that repeats its edge, so bilinear sampling
/// needs no clamping.
struct Mipmaps {
    explicit Mipmaps(const Texture& texture);

    struct Level {
        int width;  ///< In texels, without the border, as is the height.
        int height;
        std::vector<glm::vec4> texels;
    };
    std::vector<Level> levels;
};

}  // namespace mote
