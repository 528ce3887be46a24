// Files that the build copies into the library (cmake/embed.cmake).
#pragma once

#include <span>
#include <string_view>

namespace mote {

struct EmbeddedFile {
    std::string_view name;
    std::string_view bytes;
};

/// Returns the files of core/presets: the preset effects and the files that they name.
std::span<const EmbeddedFile> preset_files();

}  // namespace mote
