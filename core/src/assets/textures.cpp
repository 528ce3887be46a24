#include "assets/textures.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <mote/values.hpp>

#include "base/diagnostics.hpp"
#include "base/workers.hpp"
#include "io/picture.hpp"
#include "portable/scalar.hpp"

namespace mote {
namespace {

using scalar::dot_profile;
using scalar::saturate;
using scalar::smooth_ramp;

struct Texel {
    float shade;
    float alpha;
};

// Returns fractal noise (fBm). The sample point goes round a circle as `phase` goes from 0 to 1, so a flipbook loops.
float looping_fbm(float x, float y, float phase, int octaves) {
    float sum = 0;
    float scale = 1;
    for (int octave = 0; octave < octaves; ++octave, scale *= 2.1F) {
        const float turns = phase + 0.37F * static_cast<float>(octave);
        sum += scalar::scalar_noise({x * scale + 7.3F * scale, y * scale + 0.3F * scalar::cos_turns(turns),
                                     0.3F * scalar::sin_turns(turns) + 3.1F * scale}) /
               scale;
    }
    return sum;
}

// Each texel function takes x and y from -1 to 1, with y up, and the frame's phase in the flipbook from 0 to 1.
Texel dot_texel(float x, float y, float /*phase*/) { return {1, dot_profile(x * x + y * y)}; }
Texel disc_texel(float x, float y, float /*phase*/) { return {1, smooth_ramp((1 - std::hypot(x, y)) * 16)}; }
Texel ring_texel(float x, float y, float /*phase*/) {
    return {1, dot_profile(std::pow((std::hypot(x, y) - 0.8F) / 0.18F, 2.0F))};
}

Texel spark_texel(float x, float y, float /*phase*/) {
    const float squared = x * x + y * y;
    const float rays = dot_profile(x * x + y * y * 150) + dot_profile(x * x * 150 + y * y);
    return {1, saturate(dot_profile(squared) * (0.6F * rays + 1 / (1 + 60 * squared)))};
}

Texel smoke_texel(float x, float y, float phase) {
    const float noise = looping_fbm(x * 1.1F, y * 1.1F, phase, 4);
    const float radius = std::hypot(x, y);
    const float body = smooth_ramp((0.82F - radius + 0.5F * noise) * 1.15F) * smooth_ramp((1 - radius) * 4);
    return {saturate(0.78F + 0.3F * noise), body};
}

// A flame is a soft body with thin bright sheets where the noise crosses zero.
Texel flame_texel(float x, float y, float phase) {
    const float warp = looping_fbm(x * 0.7F + 5, y * 0.45F, phase, 2);
    const float folds = looping_fbm(x * 1.0F + 0.5F * warp, y * 0.55F + 0.3F * warp, phase, 3);
    const float radius = std::hypot(x * (1.25F + 0.35F * y) + 0.35F * warp, y);
    const float body = smooth_ramp((0.85F - radius + 0.45F * folds) * 1.9F) * smooth_ramp((1 - std::hypot(x, y)) * 5);
    return {1, body * (0.3F + 0.7F * std::exp(-7 * std::abs(folds)))};
}

struct BuiltInTexture {
    std::string_view name;
    std::size_t cells;      // The number of frames along each side of the flipbook.
    std::size_t cell_size;  // The side of a frame, in texels.
    Texel (*texel_at)(float, float, float);
};

constexpr std::array<BuiltInTexture, 6> built_in_textures{{{"mote:dot", 1, 64, dot_texel},
                                                           {"mote:disc", 1, 128, disc_texel},
                                                           {"mote:ring", 1, 128, ring_texel},
                                                           {"mote:spark", 1, 128, spark_texel},
                                                           {"mote:smoke", 4, 128, smoke_texel},
                                                           {"mote:flame", 4, 128, flame_texel}}};

std::uint16_t to_unorm16(double x) { return static_cast<std::uint16_t>(std::lround(x * 65535)); }

}  // namespace

Texture decode_texture(std::string_view bytes) {
    const Image16 image = decode_picture(bytes);
    Texture texture{image.width, image.height};
    texture.texels.reserve(image.width * image.height);
    for (std::size_t i = 0; i < image.rgba.size(); i += 4) {
        const auto channel = [&](std::size_t c) {
            return to_unorm16(linear_from_srgb(image.rgba[i + c] / 65535.0) * image.rgba[i + 3] / 65535);
        };
        texture.texels.push_back({channel(0), channel(1), channel(2), image.rgba[i + 3]});
    }
    return texture;
}

Texture generate_texture(std::string_view name) {
    const auto built_in = std::ranges::find(built_in_textures, name, &BuiltInTexture::name);
    if (built_in == built_in_textures.end()) {
        std::vector<std::string_view> names;
        std::ranges::transform(built_in_textures, std::back_inserter(names), &BuiltInTexture::name);
        throw InputError(
            fmt::format("the built-in textures are {}{}", fmt::join(names, ", "), suggestion(name, names)));
    }
    const std::size_t cell = built_in->cell_size;
    const std::size_t side = built_in->cells * cell;
    const auto cells = static_cast<std::int64_t>(built_in->cells);
    Texture texture{side, side, cells, cells, std::vector<std::array<std::uint16_t, 4>>(side * side)};
    const auto centred = [&](std::size_t texel) {
        return (static_cast<float>(texel % cell) + 0.5F) * 2 / static_cast<float>(cell) - 1;
    };
    const auto generate_row = [&](std::size_t y) {
        for (std::size_t x = 0; x < side; ++x) {
            const std::size_t frame = y / cell * built_in->cells + x / cell;
            const Texel texel = built_in->texel_at(centred(x), -centred(y),
                                                   static_cast<float>(frame) / static_cast<float>(cells * cells));
            const std::uint16_t grey = to_unorm16(texel.shade * texel.alpha);
            texture.texels[y * side + x] = {grey, grey, grey, to_unorm16(texel.alpha)};
        }
    };
    // A task is a row of cells, which keeps small textures on this thread. Nearly every effect loads the dot, which is
    // not worth waking other threads for.
    parallel_for(built_in->cells, [&](std::size_t cell_row) {
        for (std::size_t y = cell_row * cell; y < (cell_row + 1) * cell; ++y) {
            generate_row(y);
        }
    });
    return texture;
}

}  // namespace mote
