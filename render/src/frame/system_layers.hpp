#pragma once

#include "frame/frame_plan.hpp"
#include "layers/layer.hpp"

namespace mote {

/// What one renderer, or one host's context, keeps in order to draw one system: its jobs by layer, and each layer's
/// state. GL objects are made only when they are first needed.
class SystemLayers {
public:
    /// `gl` may be null if nothing will be drawn with GL.
    explicit SystemLayers(std::shared_ptr<GlContext> gl) : gl_(std::move(gl)), layers_(layer_types().size()) {}
    SystemLayers(const SystemLayers&) = delete;
    SystemLayers& operator=(const SystemLayers&) = delete;
    ~SystemLayers();

    /// Takes a snapshot of the system, to be seen through `view`, and sorts its jobs into layers. `renderer` must be
    /// the same in every call.
    void update(Simulation& simulation, const records::ViewUniforms& view, RendererKind renderer);

    [[nodiscard]] Simulation& simulation() const { return *simulation_; }
    /// Returns whether the last update() was of this simulation.
    [[nodiscard]] bool follows(const Simulation& simulation) const { return simulation_ == &simulation; }
    [[nodiscard]] SystemSummary summary() const;
    [[nodiscard]] LayerInput input(std::size_t layer) const {
        return {*simulation_, {table_, layers_[layer].jobs}, view_};
    }

    GlLayer& gl_layer(std::size_t layer);
    CpuLayer& cpu_layer(std::size_t layer);
    ParticleBindings& particles() { return particles_ ? *particles_ : particles_.emplace(); }
    /// Uploads particles() for the GL steps among `steps`, which must all be this system's.
    void upload_particles(std::span<const DrawStep> steps);

    /// Systems that are sorted together share this, so it lasts until the last of them is gone.
    [[nodiscard]] std::shared_ptr<SortedQuads>& sorted_quads() { return sorted_quads_; }

private:
    struct Layer {
        std::vector<Job> jobs;
        std::unique_ptr<GlLayer> gl;
        std::unique_ptr<CpuLayer> cpu;
    };

    std::shared_ptr<GlContext> gl_;  // It comes first, so that it outlives the GL objects below.
    Simulation* simulation_ = nullptr;
    std::uint64_t revision_ = 0;  // The simulation's revision when `kinds_` and `uses_` were worked out.
    std::vector<RendererKind> kinds_;
    std::vector<LayerUse> uses_;
    records::ViewUniforms view_{};
    std::span<const std::uint32_t> table_;
    std::vector<Layer> layers_;
    std::optional<ParticleBindings> particles_;
    std::vector<Job> uploaded_jobs_;
    std::shared_ptr<SortedQuads> sorted_quads_;
};

}  // namespace mote
