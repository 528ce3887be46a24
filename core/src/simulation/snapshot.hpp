// Converts between a backend's streams and the public Particles struct.
#pragma once

#include "simulation/pass_builder.hpp"

namespace mote {

/// Returns how many particles are alive.
std::size_t count_particles(Backend& backend, const Population& population, const PassBuilder& builder);

/// Returns the live particles, ordered by emitter and id.
Particles read_particles(Backend& backend, const Population& population, const PassBuilder& builder,
                         const ReadOptions& options);

/// Replaces the backend's particles at tick `now`, and returns the population that describes them. If it throws,
/// nothing has changed.
Population load_particles(Backend& backend, const Population& population, const PassBuilder& builder, std::int64_t now,
                          const Particles& particles);

}  // namespace mote
