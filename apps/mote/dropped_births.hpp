// Tells the user about births that did not fit in their emitter.
#pragma once

#include "arguments.hpp"

namespace mote::app {

/// Prints a line on stderr for each emitter of the effect that has dropped births. `dropped` has a count for each
/// emitter, and `name` is what the user calls the effect.
void report_dropped_births(const std::string& name, const Effect& effect, std::span<const std::uint64_t> dropped);
/// Does the same for each system of the scene that the arguments describe.
void report_dropped_births(const Arguments& arguments, std::span<System* const> scene);

}  // namespace mote::app
