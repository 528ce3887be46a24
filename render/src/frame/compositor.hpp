#pragma once

#include "frame/frame_executor.hpp"
#include "frame/light_buffer.hpp"
#include "frame/post_processor.hpp"
#include "frame/trail_clock.hpp"
#include "raster/canvas.hpp"

namespace mote {

/// Makes Mote's own pictures, for Renderer and for baking. It owns the targets that a FrameExecutor's routes draw into,
/// and hands their light to the post chain. It knows no particular layer or backend.
class Compositor {
public:
    Compositor(const RendererOptions& requested, const std::optional<Context>& context);

    /// Selects a data output, such as heights or normals, in place of light. The fields are ViewUniforms'
    /// `output_kind`, `output_scale` and `output_depth`. A data output is not post-processed.
    struct DataOutput {
        int output_kind = records::OUTPUT_LIGHT;
        float scale = 0;
        float depth = 0;
    };

    /// Draws one frame, and leaves the result in output().
    void draw(std::span<System* const> systems, const View& view, const DataOutput& data);
    void wait() const;
    /// Returns the owner of the finished picture.
    PostProcessor& output() { return post_; }

    const RendererOptions options;

private:
    void match_layers(std::span<System* const> systems);
    const FramePlan& plan(std::span<System* const> systems, const View& view, const DataOutput& data);
    void draw_with_gl(const FramePlan& plan, const RenderSettings& daylight, bool with_surface);
    void draw_with_cpu(const FramePlan& plan, const DrawnLight& drawn);
    DrawnLight host_images(bool with_surface);

    std::shared_ptr<GlContext> gl_;
    std::vector<std::unique_ptr<SystemLayers>> systems_;  // In the order of draw()'s list.
    FrameExecutor frame_;
    SplatImage splats_;
    std::optional<LightBuffer> light_;
    std::optional<Canvas> canvas_;
    std::vector<float> host_light_;    // What GL and the canvas have drawn, for the CPU's post chain.
    std::vector<float> host_surface_;  // The surface colour of that, if the picture keeps it.
    std::vector<float> host_depths_;   // The opaque layers' depth, for the canvas.
    TrailClock trails_;
    PostProcessor post_;
};

/// Returns the system whose camera and render settings a picture takes. Throws InputError if there is none.
System& primary_system(std::span<System* const> systems);

}  // namespace mote
