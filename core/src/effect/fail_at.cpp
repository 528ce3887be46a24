#include "effect/fail_at.hpp"

#include <fmt/format.h>

namespace mote {
namespace {

// Returns a key's line, or 0 if it is unknown. A key that the file omits takes the line of its enclosing table.
int line_of(const Origin& origin, std::string key) {
    while (origin.lines && !key.empty()) {
        if (const auto found = origin.lines->find(key); found != origin.lines->end()) {
            return found->second;
        }
        const std::size_t dot = key.rfind('.');
        key.resize(dot == std::string::npos ? 0 : dot);
    }
    return 0;
}

}  // namespace

void fail_at(const Effect& effect, const std::string& key, const std::string& message) {
    std::string location = effect.origin.name;
    if (const int line = line_of(effect.origin, key); line != 0) {
        location += fmt::format(":{}", line);
    }
    throw InputError(
        fmt::format("{}{}{}{}{}", location, location.empty() ? "" : ": ", key, key.empty() ? "" : ": ", message));
}

}  // namespace mote
