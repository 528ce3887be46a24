// The JSON file that describes a flipbook. docs/baking.md gives its format.
#pragma once

#include <map>
#include <mote/bake.hpp>

namespace mote::baking {

/// What the JSON says beyond the bake's options.
struct FlipbookFacts {
    int rows = 1;
    bool exr = false;
    std::string_view loop_kind;
    double motion_scale = 1;
    /// The kind of each map, and the name of its file or of its first frame.
    std::vector<std::pair<std::string_view, std::filesystem::path>> files;
};

/// `options` must come from resolve_options().
std::string format_flipbook_json(const BakeOptions& options, const FlipbookFacts& facts);

/// The files that an earlier bake's JSON lists.
struct ListedFiles {
    std::int64_t frames = 0;
    std::map<std::string, std::string, std::less<>> names;  ///< By the kind of map.
};

/// Reads a JSON file that a bake wrote. Returns nothing if there is no such file, or if it holds anything else.
std::optional<ListedFiles> read_flipbook_json(const std::filesystem::path& path);

}  // namespace mote::baking
