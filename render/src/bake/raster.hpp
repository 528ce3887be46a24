// A floating-point image type, and the filters that baking applies to it.
#pragma once

#include <glm/vec2.hpp>
#include <glm/vec4.hpp>
#include <mote/image.hpp>

namespace mote::baking {

/// An image with four floats per pixel, stored in rows from the top.
struct Raster {
    Raster() = default;
    Raster(int columns, int rows)
        : width(columns),
          height(rows),
          pixels(static_cast<std::size_t>(columns) * static_cast<std::size_t>(rows), glm::vec4(0)) {}

    [[nodiscard]] glm::vec4& at(int x, int y) { return pixels[index(x, y)]; }
    [[nodiscard]] const glm::vec4& at(int x, int y) const { return pixels[index(x, y)]; }
    /// Returns a pixel at any coordinates. They wrap around if `wraps` is set, and are clamped to the edge otherwise.
    [[nodiscard]] const glm::vec4& fetch(int x, int y, bool wraps) const;
    /// Interpolates between the pixels that fetch() returns. A pixel's centre has whole coordinates.
    [[nodiscard]] glm::vec4 sample(const glm::vec2& point, bool wraps) const;

    int width = 0;
    int height = 0;
    std::vector<glm::vec4> pixels;

private:
    [[nodiscard]] std::size_t index(int x, int y) const {
        return static_cast<std::size_t>(y) * static_cast<std::size_t>(width) + static_cast<std::size_t>(x);
    }
};

/// Averages blocks of `factor` x `factor` pixels, and adds `weight` times the result to `sum`. The picture has a margin
/// of `margin` blocks on every side, which is wrapped around to the opposite side of `sum`. `samples` says which of the
/// picture's two images is read.
void add_downsampled(const LinearImage& picture, int factor, int margin, float weight, Raster& sum,
                     std::vector<float> LinearImage::*samples = &LinearImage::rgba);

/// Removes a border of `margin` pixels from every side, and adds it to the opposite side.
Raster folded(const Raster& raster, int margin);

/// Returns an image of half the size, rounded up. Each pixel is a quarter of the sum of those that it covers.
Raster halved(const Raster& raster);
/// Enlarges `coarse` smoothly to the size of `sum`, and adds `weight` times the result to `sum`.
void add_upsampled(const Raster& coarse, float weight, bool wraps, Raster& sum);

/// Adds about `share` of each pixel to those around it, with a tail that reaches every pixel of the image.
Raster spread(Raster raster, float share, bool wraps);

/// Blurs with a tent filter that reaches twice `radius` pixels. Edges are handled as in Raster::fetch().
Raster blurred(const Raster& raster, int radius, bool wraps);

/// Divides each pixel by its weight in w. A pixel with no weight gets the mean of the nearest ones that have some.
Raster normalize_and_fill(const Raster& weighted);

}  // namespace mote::baking
