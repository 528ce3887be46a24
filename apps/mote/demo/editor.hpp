#pragma once

#include <mote/effect.hpp>

namespace mote::app {

/// Draws widgets for every key of the effect, using the same field descriptions as the file reader. Returns whether the
/// user changed anything.
bool edit_effect(Effect& effect);

}  // namespace mote::app
