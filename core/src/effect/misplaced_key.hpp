#pragma once

#include <string>
#include <string_view>

namespace mote {

/// Returns "; it belongs in [camera]" or the like, naming every table that has this key, or an empty string if none
/// has. Where only some types of a table have it, they follow in brackets.
std::string where_key_belongs(std::string_view key);

}  // namespace mote
