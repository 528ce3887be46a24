#pragma once

#include <optional>

#include "gl/objects.hpp"

namespace mote {

/// The framebuffer in which GL draws a picture's linear light, with a depth buffer if the picture needs one.
class LightBuffer {
public:
    /// The buffer has 32-bit floats, because half floats lose the contributions of dim particles once the sum is large.
    LightBuffer(std::size_t width, std::size_t height) : target(width, height, GL_RGBA32F) {}

    /// Binds and clears the framebuffer. `with_depth` also attaches the depth buffer and enables the depth test, and
    /// `with_surface` makes the layers draw into surface() too.
    void begin(bool with_depth, bool with_surface);
    /// Stops drawing into anything but `target`'s colour.
    void end() const;
    /// Returns the part of the light that is the colour of surfaces, or null if the last picture did not keep it.
    [[nodiscard]] const gl::RenderTarget* surface() const { return has_surface_ ? &*surface_ : nullptr; }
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
    std::optional<gl::RenderTarget> surface_;  // Half floats are enough, since it is never brighter than white.
    bool has_surface_ = false;
};

}  // namespace mote
