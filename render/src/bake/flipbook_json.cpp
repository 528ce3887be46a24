#include "bake/flipbook_json.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "io/file.hpp"

namespace mote::baking {
namespace {

using Json = nlohmann::ordered_json;

// Stores a whole number as an integer, so that it is written as 30 and not 30.0. A reader may parse it as an int.
Json json_number(double value) {
    return value == std::floor(value) ? Json(static_cast<std::int64_t>(value)) : Json(value);
}

Json describe(const BakeOptions& options, const FlipbookFacts& facts) {
    Json json;
    json["version"] = 1;
    json["frames"] = options.frames;
    json["fps"] = json_number(options.fps);
    json["sequence"] = options.sequence;
    json["columns"] = options.columns;
    json["rows"] = facts.rows;
    json["cell_width"] = options.width;
    json["cell_height"] = options.height;
    json["gutter"] = options.gutter.value_or(0);
    json["alpha"] = options.premultiplied ? "premultiplied" : "straight";
    json["color_space"] = facts.exr ? "linear" : "srgb";
    json["loop"] = facts.loop_kind;
    json["tile"] = options.tile;
    json["normal_convention"] = options.normals ? Json(options.flip_green ? "green_down" : "green_up") : Json(nullptr);
    json["motion_scale"] = options.motion ? json_number(facts.motion_scale) : Json(nullptr);
    json["files"] = Json::object();
    for (const auto& [kind, name] : facts.files) {
        json["files"][std::string(kind)] = path_text(name);
    }
    return json;
}

// Whether two objects have the same keys, in any order.
bool has_same_keys(const Json& a, const Json& b) {
    for (const auto& item : a.items()) {
        if (!b.contains(item.key())) {
            return false;
        }
    }
    return a.size() == b.size();
}

}  // namespace

// A file name need not be valid UTF-8, but JSON must be. Invalid bytes become U+FFFD, since throwing here would discard
// a finished bake.
std::string format_flipbook_json(const BakeOptions& options, const FlipbookFacts& facts) {
    return describe(options, facts).dump(2, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace) + '\n';
}

// A file with a key of the user's own does not count, because that key would be lost.
std::optional<ListedFiles> read_flipbook_json(const std::filesystem::path& path) {
    constexpr std::size_t max_bytes = 8192;
    if (std::error_code error;
        !std::filesystem::is_regular_file(path, error) || std::filesystem::file_size(path, error) > max_bytes) {
        return std::nullopt;
    }
    try {
        const Json json = Json::parse(read_file(path, max_bytes));
        if (!has_same_keys(describe({}, {}), json) || json.at("version") != 1) {
            return std::nullopt;
        }
        return ListedFiles{json.at("frames").get<std::int64_t>(), json.at("files").get<decltype(ListedFiles::names)>()};
    } catch (const Json::exception&) {
        return std::nullopt;
    }
}

}  // namespace mote::baking
