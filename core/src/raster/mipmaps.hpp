// Mip chains in which no texel mixes two cells of a flipbook. GL and the CPU's canvas sample the same ones.
#pragma once

#include <glm/vec2.hpp>
#include <glm/vec4.hpp>

#include "assets/textures.hpp"

namespace mote {

/// Where a texture's cells lie in its mip chain. Each cell is padded with copies of its edge, up to a whole number of
/// the coarsest level's texels. A texture that is no flipbook is one cell. Sizes are in the finest level's texels.
struct CellGrid {
    CellGrid(const Texture& texture, std::int64_t columns, std::int64_t rows);

    /// Returns the size of the whole grid.
    [[nodiscard]] glm::ivec2 extent() const { return counts * stride; }

    glm::ivec2 counts;  ///< The number of columns and rows.
    glm::ivec2 cell;    ///< The size of a cell, without its padding.
    int max_level;      ///< The coarsest mip level.
    glm::ivec2 stride;  ///< The size of a cell, with its padding.
};

/// Returns the finest mip level of a texture, laid out as the grid says.
Texture pad_cells(const Texture& texture, const CellGrid& grid);
/// Returns the next mip level. Both sides of `fine` must be even.
Texture halve(const Texture& fine);

/// A texture's mip chain, in floats.
struct Mipmaps {
    Mipmaps(const Texture& texture, std::int64_t columns, std::int64_t rows);

    CellGrid grid;
    /// Each level is followed by a spare row and texel, which bilinear sampling may read and give no weight to.
    std::vector<std::vector<glm::vec4>> levels;
};

}  // namespace mote
