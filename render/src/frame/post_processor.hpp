#pragma once

#include <mote/renderer.hpp>

#include "frame/gl_post.hpp"
#include "raster/cpu_post.hpp"

namespace mote {

/// Turns a frame's light into the finished picture, with the CPU's post chain or GL's, and holds that picture.
class PostProcessor {
public:
    /// `gl` may be null if the GL chain and present() are never used.
    PostProcessor(const RendererOptions& options, std::shared_ptr<GlContext> gl);

    /// Adds the splats, which are then cleared, to the `drawn` light, and runs the CPU's post chain.
    void run_on_cpu(const PostSettings& settings, SplatImage& splats, const DrawnLight& drawn);
    /// Adds the splats to `light`, which may be overwritten, and runs GL's post chain. The splats are taken from
    /// `splat_buffer`, or from `splats` if that is 0.
    void run_on_gl(const PostSettings& settings, SplatImage& splats, GLuint splat_buffer, const LightBuffer& light);

    // These implement the functions of the same names in Renderer.
    const Image& image();
    const LinearImage& light();
    void present(int width, int height);

private:
    void record_new_picture(const PostSettings& settings, bool on_gl);
    /// Returns the cached render target, which is made on first use.
    const gl::RenderTarget& target(std::optional<gl::RenderTarget>& cached, GLenum format) const;

    RendererOptions options_;
    std::shared_ptr<GlContext> gl_;
    std::size_t width_;
    std::size_t height_;
    std::optional<CpuPost> cpu_post_;
    std::optional<GlPost> gl_post_;
    std::optional<gl::RenderTarget> picture_;
    std::optional<gl::RenderTarget> linear_target_;
    Image image_;
    LinearImage linear_;
    records::vec3 background_{};
    bool on_gl_ = false;            // The GL chain made the last picture.
    bool image_is_current_ = true;  // `image_` holds the last picture.
    bool light_is_current_ = true;  // `linear_` holds the last picture's light.
};

}  // namespace mote
