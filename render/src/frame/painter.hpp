#pragma once

#include "layers/ribbons.hpp"
#include "layers/sprites.hpp"
#include "layers/surfaces.hpp"

namespace mote {

/// A still's jobs, by how they are drawn.
struct DrawLists {
    void sort_out(const Simulation& simulation, const JobList& list, RendererKind override_with);
    [[nodiscard]] JobList list(const std::vector<Job>& jobs) const { return {table, jobs}; }

    std::span<const std::uint32_t> table;
    std::vector<Job> splats;
    std::vector<Job> points;
    std::vector<Job> sprites;
    std::vector<Job> ribbons;
    // These are of the effect, whatever is alive, because the CPU and GL each keep their own ribbons.
    bool suits_canvas = false;
    bool has_ribbons = false;

private:
    std::vector<RendererKind> kinds_;
    std::uint64_t revision_ = 0;
};

/// Draws particles with GL into the bound framebuffer, as premultiplied linear light.
class Painter {
public:
    Painter(std::shared_ptr<GlContext> gl, bool exact_order) : bindings_(std::move(gl)), sprites_(exact_order) {}

    /// These do the work that the backend has in drawing. Every system of a frame is prepared before any is drawn, so
    /// that CUDA hands its buffers to GL once.
    void prepare(Simulation& simulation, const DrawLists& cast, const records::ViewUniforms& view);
    void prepare_surface(const Simulation& simulation);
    /// With `splats_too`, splats are drawn as points that give the same picture.
    void draw(Simulation& simulation, const DrawLists& cast, const records::ViewUniforms& view, bool splats_too,
              const SceneView& scene);
    enum class Layer { terrain, water };
    /// Does nothing if the system has none. All terrain goes before all water, and that before all particles.
    void draw_surface(Layer layer, const Simulation& simulation, const records::ViewUniforms& view,
                      const SceneView& scene, const RenderSettings& daylight);
    [[nodiscard]] ParticleBindings& bindings() { return bindings_; }

private:
    void draw_points(const std::vector<Job>& jobs, records::ViewUniforms view);

    ParticleBindings bindings_;
    Sprites sprites_;
    Ribbons ribbons_;
    Surfaces surfaces_;
    std::vector<Job> drawn_;
};

}  // namespace mote
