#pragma once

#include <mote/emitter.hpp>

namespace mote {

/// Multiplies the count, rates, burst and capacity of an emitter that has no parent. Its look is left unchanged.
void scale_population(Emitter& e, double factor);

}  // namespace mote
