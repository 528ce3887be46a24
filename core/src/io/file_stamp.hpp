// Tells, without reading a file, that it has not changed.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>

namespace mote {

/// Two equal stamps mean that a file was not changed or replaced between them.
using FileStamp = std::array<std::uint64_t, 5>;

/// Returns nothing if there is no such file, or if it changed so recently that another change could leave its times as
/// they are. Some file systems keep times only to two seconds.
std::optional<FileStamp> settled_stamp(const std::filesystem::path& path);

}  // namespace mote
