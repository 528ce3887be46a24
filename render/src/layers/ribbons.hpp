#pragma once

#include "layers/particle_bindings.hpp"
#include "raster/ribbon_clock.hpp"

namespace mote {

/// Strips that follow particles, through snapshots of their positions that are taken as they are drawn. A snapshot
/// is a copy within GL, so ribbons cost the backends nothing.
class Ribbons {
public:
    void draw(ParticleBindings& bindings, const Simulation& simulation, const JobList& list, float since_step);

private:
    struct History {
        RibbonClock clock;
        gl::Buffer positions;
    };

    std::map<std::size_t, History> histories_;  // by emitter
};

}  // namespace mote
