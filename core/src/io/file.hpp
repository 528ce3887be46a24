// File helpers for the library's own use. The public ones are in <mote/files.hpp>.
#pragma once

#include <mote/files.hpp>
#include <string>
#include <string_view>

namespace mote {

/// An effect names a file that is built into the library as "mote:name".
inline constexpr std::string_view built_in_prefix = "mote:";
inline bool is_built_in(std::string_view file) { return file.starts_with(built_in_prefix); }

/// Removes the placeholder that numbered_path() would fill, if there is one, and any separators left at the name's end.
std::filesystem::path unnumbered_path(const std::filesystem::path& pattern);

/// Returns a random hidden name in `folder`, for a temporary file or folder. Nothing is created.
std::filesystem::path temporary_path_in(const std::filesystem::path& folder);
/// Renames the finished file `draft` to `path`, keeping the permissions of any file that it replaces. Throws Error.
void replace_file(const std::filesystem::path& draft, const std::filesystem::path& path);

/// Returns a file's bytes. Throws InputError if the file cannot be read or is longer than `limit` bytes.
std::string read_file(const std::filesystem::path& path, std::size_t limit);

}  // namespace mote
