#pragma once

#include "assets/assets.hpp"

namespace mote {

/// Its heights, in units of its size along Y. They are shared while anything uses them.
std::shared_ptr<const Asset> terrain_asset(const Terrain& terrain, std::int64_t seed);

}  // namespace mote
