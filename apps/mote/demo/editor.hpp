#pragma once

#include <mote/effect.hpp>

namespace mote::app {

/// Draws widgets for every key of the effect, from the same descriptions that files are read by. Returns whether
/// the user changed anything.
bool edit_effect(Effect& effect);

}  // namespace mote::app
