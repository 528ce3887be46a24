#pragma once

#include <mote/emitter.hpp>

namespace mote {

/// Multiplies the births of an emitter that has no parent, and nothing else.
void scale_population(Emitter& e, double factor);

}  // namespace mote
