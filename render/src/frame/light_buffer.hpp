#pragma once

#include <optional>

#include "gl/objects.hpp"

namespace mote {

/// The framebuffer in which GL draws a picture's linear light, with a depth buffer if the picture needs one.
class LightBuffer {
public:
    /// It has full floats, because half floats stop counting when many dim particles add up.
    LightBuffer(std::size_t width, std::size_t height) : target(width, height, GL_RGBA32F) {}

    /// Binds and clears it. With depth, it also turns the depth test on.
    void begin(bool with_depth);
    /// Copies the depth so far into a texture that later layers can sample, and returns that texture.
    [[nodiscard]] GLuint copy_depth() const;
    /// Reads the depth, in rows from the bottom.
    void read_depth(std::vector<float>& depths) const;

    const gl::RenderTarget target;

private:
    struct Depth {
        gl::Texture attached;
        gl::Texture copy;
    };

    std::optional<Depth> depth_;
};

}  // namespace mote
