#pragma once

#include <mote/files.hpp>
#include <string>
#include <string_view>

namespace mote {

/// An effect names a file that is built into the library as "mote:name".
inline constexpr std::string_view built_in_prefix = "mote:";
inline bool is_built_in(std::string_view file) { return file.starts_with(built_in_prefix); }

/// Without the place that numbered_path() would fill, if it has one.
std::filesystem::path unnumbered_path(const std::filesystem::path& pattern);

/// A hidden name in a folder, that nothing has.
std::filesystem::path draft_in(const std::filesystem::path& folder);
/// Replaces a file with one that is whole. Throws Error.
void move_file(const std::filesystem::path& draft, const std::filesystem::path& path);

/// Throws InputError if the file cannot be read or is longer than `limit` bytes.
std::string read_file(const std::filesystem::path& path, std::size_t limit);

}  // namespace mote
