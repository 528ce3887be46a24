// The files that an effect names.
#pragma once

#include <mote/effect.hpp>

namespace mote {

/// Returns the effect's keys that name a file of the user's, rather than a built-in file or a host's texture.
std::vector<std::string*> file_names_in(Effect& effect);

/// Returns the path that a name in an effect leads to from `directory`. A backslash separates folders on every system,
/// even one that TOML has taken for an escape, unless a file has exactly that name.
std::filesystem::path resolve_file_name(const std::string& name, const std::filesystem::path& directory);

}  // namespace mote
