// Procedural heights for the terrain collider.
#pragma once

#include "assets/assets.hpp"

namespace mote {

/// Generates a terrain's heights, as fractions of its size along Y. Terrains that have the same parameters and seed
/// share one asset while it is in memory.
std::shared_ptr<const Asset> terrain_asset(const Terrain& terrain, std::int64_t seed);
/// Frees the recently generated heights that nothing is using.
void clear_terrain_cache();

}  // namespace mote
