// Shows the births between the last step and the moment that is drawn, so that a trail starts at its emitter.
#pragma once

#include "simulation/pass_builder.hpp"

namespace mote {

/// A preview is a pass over that time, which runs on a copy of the population and only gives birth in rings. It writes
/// the free slots that the next step will fill with the same particles, so it changes nothing that follows.
class BirthPreview {
public:
    /// Must be called when the particles, the clock or the host's controls change.
    void invalidate() { planned_ = false; }
    /// Schedules the births up to the end of `now`, unless that is done. Returns the population with them in it.
    /// `revision` is as in Simulation.
    const Population& schedule(const Population& population, const PassInputs& now, std::uint64_t revision);
    /// Writes the scheduled particles, unless that is done.
    void run(Backend& backend, const records::FluidNodes& fluid);

private:
    std::optional<Population> population_;
    PassBuilder builder_;
    PassInputs inputs_;
    Pass pass_;
    std::pair<std::uint64_t, std::uint64_t> configured_;  ///< The revision and origins that `builder_` was set up for.
    bool planned_ = false;
};

}  // namespace mote
