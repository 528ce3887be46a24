#include "base/log.hpp"

#include <mote/system.hpp>
#include <mutex>

namespace mote {
namespace {

std::mutex mutex;
Log host_log;

}  // namespace

void set_log(Log log) {
    const std::scoped_lock lock(mutex);
    host_log = std::move(log);
}

void log_message(const std::string& message) {
    const std::scoped_lock lock(mutex);
    if (host_log) {
        host_log(message);
    }
}

}  // namespace mote
