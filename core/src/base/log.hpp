#pragma once

#include <string>

namespace mote {

/// Tells the host's log, if it has set one.
void log_message(const std::string& message);

}  // namespace mote
