// Error messages that point at a key of an effect.
#pragma once

#include <mote/effect.hpp>

#include "base/diagnostics.hpp"

namespace mote {

/// Throws an InputError about `key`, a path such as "emitter[0].shape.size". The message begins with the file and line,
/// if they are known.
[[noreturn]] void fail_at(const Effect& effect, const std::string& key, const std::string& message);

}  // namespace mote
