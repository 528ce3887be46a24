#include "bake/raster.hpp"

#include <algorithm>
#include <glm/gtc/type_ptr.hpp>

namespace mote::baking {
namespace {

int wrapped(int at, int extent) { return at >= 0 && at < extent ? at : (at % extent + extent) % extent; }

}  // namespace

const glm::vec4& Raster::fetch(int x, int y, bool wraps) const {
    return wraps ? at(wrapped(x, width), wrapped(y, height))
                 : at(std::clamp(x, 0, width - 1), std::clamp(y, 0, height - 1));
}

glm::vec4 Raster::sample(const glm::vec2& point, bool wraps) const {
    const glm::vec2 corner = glm::floor(point);
    const glm::vec2 share = point - corner;
    const glm::ivec2 first = glm::clamp(corner, -1e9F, 1e9F);
    const auto row = [&](int y) { return glm::mix(fetch(first.x, y, wraps), fetch(first.x + 1, y, wraps), share.x); };
    return glm::mix(row(first.y), row(first.y + 1), share.y);
}

void add_downsampled(const LinearImage& picture, int factor, int margin, float weight, Raster& sum,
                     std::vector<float> LinearImage::*samples) {
    const float share = weight / static_cast<float>(factor * factor);
    const float* sample = (picture.*samples).data();
    for (int y = 0; y < picture.height; ++y) {
        glm::vec4* const row = &sum.at(0, wrapped(y / factor - margin, sum.height));
        for (int x = 0; x < picture.width / factor; ++x) {
            glm::vec4 block(0);
            for (int i = 0; i < factor; ++i, sample += 4) {
                block += glm::make_vec4(sample);
            }
            row[wrapped(x - margin, sum.width)] += block * share;
        }
    }
}

Raster folded(const Raster& raster, int margin) {
    Raster sum(raster.width - 2 * margin, raster.height - 2 * margin);
    for (int y = 0; y < raster.height; ++y) {
        for (int x = 0; x < raster.width; ++x) {
            sum.at(wrapped(x - margin, sum.width), wrapped(y - margin, sum.height)) += raster.at(x, y);
        }
    }
    return sum;
}

Raster halved(const Raster& raster) {
    Raster coarse((raster.width + 1) / 2, (raster.height + 1) / 2);
    for (int y = 0; y < raster.height; ++y) {
        for (int x = 0; x < raster.width; ++x) {
            coarse.at(x / 2, y / 2) += 0.25F * raster.at(x, y);
        }
    }
    return coarse;
}

void add_upsampled(const Raster& coarse, float weight, bool wraps, Raster& sum) {
    for (int y = 0; y < sum.height; ++y) {
        for (int x = 0; x < sum.width; ++x) {
            sum.at(x, y) += weight * coarse.sample(0.5F * glm::vec2(x, y) - 0.25F, wraps);
        }
    }
}

Raster spread(Raster raster, float share, bool wraps) {
    if (raster.pixels.size() > 1) {
        add_upsampled(spread(halved(raster), 0.5F, wraps), share, wraps, raster);
    }
    return raster;
}

// Two box filters along each axis make a tent, and each box filter transposes the image for the next. The running sums
// are doubles, so that rounding leaves no residue in empty areas.
Raster blurred(const Raster& raster, int radius, bool wraps) {
    Raster from = raster;
    for (int pass = 0; pass < 4; ++pass) {
        Raster transposed(from.height, from.width);
        for (int y = 0; y < from.height; ++y) {
            glm::dvec4 sum(0);
            for (int x = -2 * radius; x < from.width; ++x) {
                sum += from.fetch(x + radius, y, wraps);
                if (x >= 0) {
                    transposed.at(y, x) = sum * (1.0 / (2 * radius + 1));
                    sum -= from.fetch(x - radius, y, wraps);
                }
            }
        }
        from = std::move(transposed);
    }
    return from;
}

// This is Gortler's pull-push algorithm: average into an image of half the size, recurse, and fill the holes from the
// result.
Raster normalize_and_fill(const Raster& weighted) {
    const Raster coarse = weighted.pixels.size() > 1 ? normalize_and_fill(halved(weighted)) : Raster(1, 1);
    Raster filled(weighted.width, weighted.height);
    for (int y = 0; y < weighted.height; ++y) {
        for (int x = 0; x < weighted.width; ++x) {
            const glm::vec4& pixel = weighted.at(x, y);
            filled.at(x, y) = pixel.w > 0 ? pixel / pixel.w : coarse.at(x / 2, y / 2);
        }
    }
    return filled;
}

}  // namespace mote::baking
