#pragma once

#include <mote/effect.hpp>

#include "base/diagnostics.hpp"

namespace mote {

/// Throws InputError about a key, given as a path like "emitter[0].shape.size", with its file and line if known.
[[noreturn]] void fail_at(const Effect& effect, const std::string& key, const std::string& message);

}  // namespace mote
