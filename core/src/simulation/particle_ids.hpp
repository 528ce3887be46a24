// Converts between a particle's public id and its place: a slot, and the number in that slot's tag.
#pragma once

#include "simulation/population.hpp"

namespace mote {

/// A slot's tag holds a 31-bit number above the bit that says whether the particle is alive.
inline constexpr std::uint64_t number_mask = 0x7fffffffU;

/// Returns the id of a particle of emitter `i`. It depends on neither the step rate nor the size of a ring.
std::uint64_t id_of(const Population& population, std::size_t i, std::uint32_t slot, std::uint64_t number);

/// Finds a slot for each id, where `ids` has a list for each emitter. Rings grow as needed, and their live ranges are
/// set to cover the slots. A list of zeros is first numbered in order. Throws InputError if the particles do not fit.
std::vector<std::vector<std::uint32_t>> place_ids(Population& population, std::vector<std::vector<std::uint64_t>>& ids);

}  // namespace mote
