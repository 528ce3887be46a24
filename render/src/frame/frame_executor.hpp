#pragma once

#include "frame/system_layers.hpp"

namespace mote {

/// Plans a frame and carries out its steps. Renderer and a host's scene both draw through it, and each supplies only
/// the targets. It keeps its memory from frame to frame.
class FrameExecutor {
public:
    /// What the GL steps of a frame share.
    struct GlSettings {
        GlContext& gl;
        SceneView scene;
        const RenderSettings* daylight = nullptr;  ///< If this is null, each system is lit by its own settings.
        bool exact_order = false;
    };

    // Call these in the order that they are declared. A route that the plan does not use can be left out.

    void clear();
    /// Adds a system whose layers are up to date. `depth` is as in SystemSummary.
    void add(SystemLayers& system, double depth = 0);
    const FramePlan& plan(const FrameRequest& request);

    /// Runs the splat steps. Returns the GL buffer that holds their light, or 0 if it is in `image`.
    GLuint splat(SplatImage& image) const;
    /// Does the backends' work for the GL steps, and then has every backend release its buffers to GL. Call it even if
    /// the plan has no GL steps.
    void prepare() const;
    /// Draws one group's GL steps into the bound framebuffer.
    void draw_with_gl(LayerGroup group, const GlSettings& settings) const;
    /// Adds the CPU steps to the canvas. `depths` is as in CpuLayer::add_to().
    void draw_with_cpu(Canvas& canvas, const float* depths) const;

private:
    std::vector<SystemLayers*> systems_;
    std::vector<SystemSummary> summaries_;
    FramePlan plan_;
};

}  // namespace mote
