// The files that an effect names, as the words that the physics gathers from.
#pragma once

#include <map>
#include <memory>
#include <mote/effect.hpp>

#include "assets/textures.hpp"
#include "io/grids.hpp"

namespace mote {

struct Asset {
    std::vector<std::uint32_t> words;
    std::uint32_t element_count = 0;  // triangles or pixels; their thresholds come first in `words`
    Grid grid;                        // without its samples; an image's size
    float max_sample = 0;
    double max_magnitude = 0;                // the magnitude of a sample, or the distance of a vertex
    std::shared_ptr<const ReadFile> reader;  // kept so that no other takes its address
    Texture texture;
};

enum class AssetKind { mesh, image, vectors, heights, texture };

Asset grid_asset(Grid grid);

/// Shares an asset while anything in the process uses it, so that an edit or another system of the same effect reads
/// only the files that changed. Throws InputError, naming the file. `axes` are a vector field's.
std::shared_ptr<const Asset> load_asset(AssetKind kind, const std::string& file, const Origin& origin,
                                        Axes axes = Axes::mote);

}  // namespace mote
