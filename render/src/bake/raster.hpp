// Small pictures of four floats a pixel, in rows from the top, and what baking does to them.
#pragma once

#include <glm/vec4.hpp>
#include <mote/image.hpp>

namespace mote::baking {

struct Raster {
    Raster() = default;
    Raster(int columns, int rows)
        : width(columns),
          height(rows),
          pixels(static_cast<std::size_t>(columns) * static_cast<std::size_t>(rows), glm::vec4(0)) {}

    [[nodiscard]] glm::vec4& at(int x, int y) { return pixels[index(x, y)]; }
    [[nodiscard]] const glm::vec4& at(int x, int y) const { return pixels[index(x, y)]; }
    /// Beyond the edges it repeats them, or itself if it `wraps`.
    [[nodiscard]] const glm::vec4& fetch(int x, int y, bool wraps) const;

    int width = 0;
    int height = 0;
    std::vector<glm::vec4> pixels;

private:
    [[nodiscard]] std::size_t index(int x, int y) const {
        return static_cast<std::size_t>(y) * static_cast<std::size_t>(width) + static_cast<std::size_t>(x);
    }
};

/// Adds `weight` times the means of blocks `factor` a side. The picture has a margin of this many blocks all round,
/// which is folded in from the opposite side.
void add_downsampled(const LinearImage& picture, int factor, int margin, float weight, Raster& sum);

Raster blurred(const Raster& raster, int radius, bool wraps);

/// Divides by the weights in w, and gives pixels that have none the mean of the nearest that do.
Raster normalize_and_fill(const Raster& weighted);

}  // namespace mote::baking
