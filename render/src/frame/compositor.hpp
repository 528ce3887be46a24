// Makes a Renderer's pictures: chooses who draws each layer, and runs the post chain.
#pragma once

#include <mote/renderer.hpp>

#include "frame/gl_post.hpp"
#include "frame/painter.hpp"
#include "raster/canvas.hpp"
#include "raster/cpu_post.hpp"
#include "raster/view_uniforms.hpp"

namespace mote {

class Compositor {
public:
    Compositor(const RendererOptions& wanted, const std::optional<Context>& context);

    /// What to draw in place of light, as ViewUniforms has it. It is not post-processed.
    struct Data {
        int output_kind = records::OUTPUT_LIGHT;
        float scale = 0;
        float depth = 0;
    };

    void draw(std::span<System* const> systems, const View& view, const Data& data);
    void wait() const;
    const Image& image();
    const LinearImage& light();
    void present(int width, int height);

    const RendererOptions options;

private:
    struct Member {
        Simulation* simulation = nullptr;
        Capabilities capabilities;
        records::ViewUniforms uniforms{};
        DrawLists cast;
        std::optional<Painter> painter;
        std::map<std::size_t, RibbonHistory> histories;
    };

    // Who draws what in this frame.
    struct Roles {
        bool terrain = false;
        bool surfaces = false;
        bool splats = false;  // they are added over the rest; else they are drawn with the sprites
        bool canvas = false;  // the CPU draws the sprites and ribbons
        bool particles_in_gl = false;
    };

    [[nodiscard]] Roles assign_roles(const Data& data) const;
    const gl::RenderTarget& surface(std::optional<gl::RenderTarget>& slot, GLenum format) const;
    void choose_post();
    double seconds_since_last(const Simulation& simulation, const View& view);
    GLuint splat();
    void paint(const Roles& roles, const RenderSettings& daylight);
    void draw_canvas(const Roles& roles);
    void develop_on_gl(const PostSettings& post_settings, GLuint splat_buffer);
    void develop_on_cpu(const PostSettings& post_settings, bool painted);

    std::shared_ptr<GlContext> gl_;
    std::size_t width_;
    std::size_t height_;
    std::vector<std::unique_ptr<Member>> members_;
    std::vector<Member*> far_to_near_;
    SplatImage splats_;
    std::optional<Canvas> canvas_;
    std::optional<CpuPost> cpu_post_;
    std::optional<GlPost> gl_post_;
    std::optional<gl::RenderTarget> light_;
    std::optional<gl::RenderTarget> picture_;
    std::optional<gl::RenderTarget> linear_surface_;
    std::optional<std::array<gl::Texture, 2>> depth_;  // the buffer, and a copy to sample
    std::vector<float> painted_;
    std::vector<float> depths_;
    Image image_;
    LinearImage linear_;
    records::vec3 background_{};
    bool on_gl_ = false;
    bool image_read_ = true;
    bool light_read_ = true;
    // The last draw.
    std::uint64_t revision_ = 0;
    std::uint64_t run_ = 0;
    double time_ = 0;
    View view_;
    bool edited_ = false;
    bool trailed_ = false;
};

/// The one whose camera and render settings a scene takes.
System& primary_system(std::span<System* const> systems);

}  // namespace mote
