// The files that an effect names, as the words that the physics gathers from.
#pragma once

#include <map>
#include <memory>
#include <mote/effect.hpp>

#include "io/grids.hpp"
#include "picture/textures.hpp"

namespace mote {

struct Asset {
    std::vector<std::uint32_t> words;
    std::uint32_t element_count = 0;  // triangles or pixels; their thresholds come first in `words`
    Grid grid;                        // without its samples; an image's size
    float highest = 0;
    Texture texture;
};

enum class AssetKind { mesh, image, vectors, heights, texture };

Asset grid_asset(Grid grid);

/// Keeps assets while a plan uses them, so that an edit reloads only the files that changed.
class AssetCache {
public:
    /// Throws InputError, naming the file.
    std::shared_ptr<const Asset> load(AssetKind kind, const std::string& file, const std::filesystem::path& directory);

private:
    std::map<std::tuple<AssetKind, std::filesystem::path, std::filesystem::file_time_type>, std::weak_ptr<const Asset>>
        loaded_;
};

}  // namespace mote
