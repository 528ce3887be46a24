// Loads the files that an effect names, and converts them to the words that the physics reads.
#pragma once

#include <map>
#include <memory>
#include <mote/effect.hpp>

#include "assets/textures.hpp"
#include "io/grids.hpp"

namespace mote {

/// One loaded file or generated grid. Which members are set depends on its AssetKind.
struct Asset {
    /// The data that the physics reads. A mesh or image has one sampling threshold per element, and then the elements.
    std::vector<std::uint32_t> words;
    std::uint32_t element_count = 0;  ///< The number of a mesh's triangles, or of an image's visible pixels.
    Grid grid;                        ///< A grid's or an image's dimensions. The samples have been moved to `words`.
    float max_sample = 0;             ///< A grid's highest sample.
    double max_magnitude = 0;         ///< A grid's largest absolute sample, or a mesh's radius about the origin.
    Texture texture;

    /// Returns the memory that its data takes.
    [[nodiscard]] std::size_t bytes() const {
        return words.size() * sizeof(words[0]) + texture.texels.size() * sizeof(texture.texels[0]);
    }
};

enum class AssetKind { mesh, image, vectors, heights, texture };

/// Moves a grid's samples into an asset, and records their extremes.
Asset grid_asset(Grid grid);

/// Loads a file, or shares the asset if it is still in memory and the file has not changed. An edit, or another system
/// of the same effect, therefore decodes only the files that have changed. `axes` applies only to a vector field.
/// Throws an InputError that names the file.
std::shared_ptr<const Asset> load_asset(AssetKind kind, const std::string& file, const Origin& origin,
                                        Axes axes = Axes::mote);

}  // namespace mote
