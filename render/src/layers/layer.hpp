// The interfaces through which a layer is drawn, with GL or on the CPU.
#pragma once

#include "layers/layer_type.hpp"
#include "layers/particle_bindings.hpp"

namespace mote {

class Canvas;
class SortedQuads;

/// What one system has for one layer in this frame.
struct LayerInput {
    Simulation& simulation;
    JobList list;  ///< The live emitters that the layer draws.
    const records::ViewUniforms& view;
};

/// What a layer can use while it draws with GL.
struct GlDraw : LayerInput {
    GlContext& gl;
    const ParticleBindings& particles;  ///< It is valid only for layers of the particles group.
    const SceneView& scene;
    const RenderSettings& daylight;  ///< The settings whose sun, sky and haze light the surfaces.
    /// The slice of depth that is drawn, as particle_vertex.glsl describes it. Zeros mean every depth.
    std::array<GLint, 3> depth_slice{};

    /// Puts GlContext::draw_program() in use, with the host's shading, and lets the host set its uniforms.
    const gl::Program& use(const gl::ProgramSource& body, std::uint32_t features = 0) const;
};

/// Draws one layer of one system with GL. It lasts from frame to frame.
class GlLayer {
public:
    GlLayer() = default;
    GlLayer(const GlLayer&) = delete;
    GlLayer& operator=(const GlLayer&) = delete;
    virtual ~GlLayer() = default;

    /// Asks the backend for whatever the draw needs. Every layer of a frame is prepared before any is drawn, so that
    /// CUDA hands its buffers to GL only once.
    virtual void prepare(const LayerInput& /*input*/) {}
    /// Draws premultiplied linear light into the bound framebuffer. Blending, the depth mask, the view's uniform block
    /// and a vertex array are set for the layer's group, and the layer may change them.
    virtual void draw(const GlDraw& draw) = 0;

    // If the layer is sorted in this frame, these two are called in place of draw(). Every sorted layer begins before
    // any captures.

    /// Returns the number of quads that capture() will add.
    virtual std::size_t begin_capture(const GlDraw& draw) { return draw.list.live_slots(); }
    /// Adds the layer's quads to those of the scene. The state is as for draw(), but rasterisation is off.
    virtual void capture(const GlDraw& draw, SortedQuads& quads);
};

/// Draws one layer of one system on the CPU. It lasts from frame to frame.
class CpuLayer {
public:
    CpuLayer() = default;
    CpuLayer(const CpuLayer&) = delete;
    CpuLayer& operator=(const CpuLayer&) = delete;
    virtual ~CpuLayer() = default;

    /// Queues the layer on the canvas. `depths` is the opaque layers' depth buffer, in rows from the bottom, or null if
    /// there are none.
    virtual void add_to(Canvas& canvas, const LayerInput& input, const float* depths) = 0;
};

/// Returns whether any of these jobs' emitters is blended by alpha.
bool any_blended_by_alpha(const Effect& effect, const JobList& list);

/// A factory for LayerType's `make_gl` and `make_cpu`.
template <class Layer, class Interface>
std::unique_ptr<Interface> make_layer() {
    return std::make_unique<Layer>();
}

}  // namespace mote
