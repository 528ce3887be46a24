#include "raster/mipmaps.hpp"

#include <algorithm>
#include <bit>
#include <glm/glm.hpp>

namespace mote {
namespace {

// Returns the texture's column or row for each of the grid's. If the cells do not divide the texture evenly, the texels
// that straddle two cells are left out.
std::vector<std::size_t> source_texels(std::size_t texels, const CellGrid& grid, int axis) {
    const auto cells = static_cast<std::size_t>(grid.counts[axis]);
    const auto size = static_cast<std::size_t>(grid.cell[axis]);
    std::vector<std::size_t> sources;
    for (std::size_t cell = 0; cell < cells; ++cell) {
        const std::size_t first = (cell * texels + cells - 1) / cells;
        const std::size_t end = (cell + 1) * texels / cells;
        for (std::size_t i = 0; i < static_cast<std::size_t>(grid.stride[axis]); ++i) {
            sources.push_back(end > first ? first + (2 * std::min(i, size - 1) + 1) * (end - first) / (2 * size)
                                          : (2 * cell + 1) * texels / (2 * cells));
        }
    }
    return sources;
}

}  // namespace

CellGrid::CellGrid(const Texture& texture, std::int64_t columns, std::int64_t rows)
    : counts(columns, rows),
      cell(glm::max(glm::ivec2(texture.width, texture.height) / counts, 1)),
      max_level(std::min(static_cast<int>(std::bit_width(static_cast<unsigned>(std::max(cell.x, cell.y) - 1))),
                         max_mip_level)),
      stride((((cell - 1) >> max_level) + 1) << max_level) {}

Texture pad_cells(const Texture& texture, const CellGrid& grid) {
    const std::vector<std::size_t> columns = source_texels(texture.width, grid, 0);
    const std::vector<std::size_t> rows = source_texels(texture.height, grid, 1);
    Texture padded{columns.size(), rows.size()};
    padded.texels.reserve(columns.size() * rows.size());
    for (const std::size_t row : rows) {
        for (const std::size_t column : columns) {
            padded.texels.push_back(texture.texels[row * texture.width + column]);
        }
    }
    return padded;
}

Texture halve(const Texture& fine) {
    Texture coarse{fine.width / 2, fine.height / 2};
    coarse.texels.resize(coarse.width * coarse.height);
    for (std::size_t y = 0; y < coarse.height; ++y) {
        for (std::size_t x = 0; x < coarse.width; ++x) {
            const auto* const upper = &fine.texels[2 * (y * fine.width + x)];
            const auto* const lower = upper + fine.width;
            for (std::size_t c = 0; c < 4; ++c) {
                coarse.texels[y * coarse.width + x][c] =
                    static_cast<std::uint16_t>((upper[0][c] + upper[1][c] + lower[0][c] + lower[1][c] + 2) / 4);
            }
        }
    }
    return coarse;
}

Mipmaps::Mipmaps(const Texture& texture, std::int64_t columns, std::int64_t rows) : grid(texture, columns, rows) {
    Texture level;
    for (int i = 0; i <= grid.max_level; ++i) {
        level = i == 0 ? pad_cells(texture, grid) : halve(level);
        std::ranges::transform(level.texels, levels.emplace_back(level.texels.size() + level.width + 1).begin(),
                               [](const auto& t) { return glm::vec4(t[0], t[1], t[2], t[3]) / 65535.0F; });
    }
}

}  // namespace mote
