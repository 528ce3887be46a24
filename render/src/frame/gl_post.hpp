// The post chain in GL: the same passes as CpuPost, for a GPU.
#pragma once

#include <optional>

#include "device/splat_image.hpp"
#include "gl/gl.hpp"
#include "raster/post_settings.hpp"

namespace mote {

class GlPost {
public:
    GlPost(std::shared_ptr<Gl> gl, std::size_t width, std::size_t height);

    /// Adds a splat image to the light, from a GL buffer or from the host's layers, which it clears.
    void add_splats(const gl::Surface& light, GLuint buffer);
    void add_splats(const gl::Surface& light, SplatImage& image);
    /// Develops the light, which it may overwrite, into the picture; and before tone mapping into `linear`.
    void run(const Recipe& recipe, const gl::Surface& light, const gl::Surface& picture, const gl::Surface* linear);

private:
    enum class Step { resolve, blur, shrink, enlarge, compose, develop };
    const gl::Program& begin(Step step, const gl::Surface& target);
    void bind_splats();
    void resolve(const gl::Surface& light, const void* pixels);
    const gl::Surface& blur(const Recipe& recipe, const gl::Surface& from, const gl::Surface& to, bool across);
    void bloom(const Recipe& recipe, const gl::Surface& light);

    std::shared_ptr<Gl> gl_;
    std::size_t width_;
    std::size_t height_;
    std::array<const gl::Program*, 6> programs_{};
    std::optional<gl::Texture> splats_;
    std::optional<gl::Surface> spare_;
    std::optional<gl::Surface> history_;
    std::vector<gl::Surface> levels_;
};

}  // namespace mote
