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
    };

    // Call these in the order that they are declared. A route that the plan does not use can be left out.

    void clear();
    /// Adds a system whose layers are up to date.
    void add(SystemLayers& system);
    const FramePlan& plan(const FrameRequest& request);

    /// Runs the splat steps. Returns the GL buffer that holds their light, or 0 if it is in `image`.
    GLuint splat(SplatImage& image) const;
    /// Does the backends' work for the GL steps, and then has every backend release its buffers to GL. Call it even if
    /// the plan has no GL steps.
    void prepare();
    /// Draws one group's GL steps into the bound framebuffer.
    void draw_with_gl(LayerGroup group, const GlSettings& settings);
    /// Adds the CPU steps to the canvas. `depths` is as in CpuLayer::add_to().
    void draw_with_cpu(Canvas& canvas, const float* depths) const;

private:
    [[nodiscard]] GlLayer& layer_of(const DrawStep& step) const { return systems_[step.system]->gl_layer(step.layer); }
    [[nodiscard]] GlDraw draw_of(const DrawStep& step, const GlSettings& settings) const;
    [[nodiscard]] GlDraw begin_step(const DrawStep& step, const GlSettings& settings) const;
    [[nodiscard]] GLuint sort_on_backend() const;
    void upload_particles() const;
    [[nodiscard]] SortedQuads& shared_quads() const;
    void capture_and_sort(SortedQuads& quads, const DrawStep& any_sorted, const GlSettings& settings);
    void draw_slice(GLint far_bound, GLint near_bound, const GlSettings& settings) const;
    void draw_in_depth_order(const GlSettings& settings);

    std::vector<SystemLayers*> systems_;
    std::vector<SystemSummary> summaries_;
    FramePlan plan_;
    GLuint backend_order_ = 0;  // The buffer that a backend has sorted this frame's quads into, or 0.
    std::vector<std::pair<DrawStep, GLint>> sliced_;  // Each sliced step, and the quads that were captured before it.
};

}  // namespace mote
