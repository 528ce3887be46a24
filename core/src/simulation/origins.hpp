// Keeps particles precise far from the world's origin. Positions are stored as floats, which step by a whole unit at
// 1e7. So each root emitter and its descendants count them from an origin of their own, which follows their births.
#pragma once

#include "plan/inputs.hpp"
#include "simulation/population.hpp"

namespace mote {

/// Moves the origin of each emitter whose births in this pass would be far from it. Returns whether any has moved. The
/// pass must then shift the stored positions by each state's `origin_shift`.
bool follow_births(Population& population, PassInputs& inputs);

}  // namespace mote
