#pragma once

#include <string>

namespace mote {

/// Passes a message to the callback of set_log(), if there is one. It is safe to call from any thread.
void log_message(const std::string& message);

}  // namespace mote
