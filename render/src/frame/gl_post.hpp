// The post chain for a GPU. It applies the same filters as CpuPost.
#pragma once

#include <optional>

#include "device/splat_image.hpp"
#include "frame/light_buffer.hpp"
#include "gl/gl.hpp"
#include "raster/post_settings.hpp"

namespace mote {

class GlPost {
public:
    GlPost(std::shared_ptr<GlContext> gl, std::size_t width, std::size_t height);

    /// Adds the splat image in a GL buffer to the light.
    void add_splats(const gl::RenderTarget& light, GLuint buffer);
    /// Adds a splat image in the host's memory to the light, and clears the image.
    void add_splats(const gl::RenderTarget& light, SplatImage& image);
    /// Applies blur, trails, bloom and tone mapping to the light, which may be overwritten, and writes the result to
    /// `picture`. Unless `linear` is null, it receives the result without tone mapping.
    void run(const PostSettings& post_settings, const LightBuffer& light, const gl::RenderTarget& picture,
             const gl::RenderTarget* linear);
    /// Returns the surface colour that goes with `linear`, or null if the last picture's light had none.
    [[nodiscard]] const gl::RenderTarget* surface() const { return filtered_surface_; }

private:
    enum class Filter { resolve, blur, downsample, upsample, composite, tone_map_and_encode };
    /// The targets in which one image is filtered.
    struct Chain {
        std::optional<gl::RenderTarget> blurred;
        std::optional<gl::RenderTarget> trails;
        std::vector<gl::RenderTarget> bloom_levels;
    };

    const gl::Program& begin(Filter filter, const gl::RenderTarget& target);
    void bind_splats();
    void resolve(const gl::RenderTarget& light, const void* pixels);
    const gl::RenderTarget& blur(const PostSettings& post_settings, const gl::RenderTarget& from,
                                 const gl::RenderTarget& to, bool horizontal);
    void bloom(const PostSettings& post_settings, const gl::RenderTarget& light, std::vector<gl::RenderTarget>& levels);
    const gl::RenderTarget& filter(const PostSettings& post_settings, const gl::RenderTarget& image, Chain& chain);
    const gl::RenderTarget& full_size(std::optional<gl::RenderTarget>& cached) const;
    static void mix_in_bloom(const gl::Program& program, const PostSettings& post_settings,
                             const gl::RenderTarget& sharp, const Chain& chain);

    std::shared_ptr<GlContext> gl_;
    std::size_t width_;
    std::size_t height_;
    std::array<const gl::Program*, 6> programs_{};  // By Filter.
    std::optional<gl::Texture> splats_;
    Chain light_chain_;
    Chain surface_chain_;
    std::optional<gl::RenderTarget> bloomed_surface_;
    const gl::RenderTarget* filtered_surface_ = nullptr;
};

}  // namespace mote
