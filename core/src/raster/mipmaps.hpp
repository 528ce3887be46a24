#pragma once

#include <glm/vec4.hpp>

#include "assets/textures.hpp"

namespace mote {

/// A texture and its halvings, in floats. Each has a border one texel wide that repeats its edge.
struct Mipmaps {
    explicit Mipmaps(const Texture& texture);

    struct Level {
        int width;
        int height;
        std::vector<glm::vec4> texels;
    };
    std::vector<Level> levels;
};

}  // namespace mote
