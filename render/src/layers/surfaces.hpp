#pragma once

#include "layers/particle_bindings.hpp"

namespace mote {

/// A system's terrain, which writes depth, and its water. `daylight` says how they are lit.
class Surfaces {
public:
    /// Fetches the water's normal map, which on CUDA stays on the device.
    void prepare_water(const Simulation& simulation);
    void draw_terrain(const ParticleBindings& bindings, const Simulation& simulation, const RenderSettings& daylight);
    void draw_water(const ParticleBindings& bindings, const Simulation& simulation, const RenderSettings& daylight);

private:
    std::optional<gl::Texture> normals_;
    FluidSolver::GlField field_;
};

}  // namespace mote
