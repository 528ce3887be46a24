#include "bake/frame.hpp"

#include <algorithm>
#include <glm/glm.hpp>
#include <numeric>

#include "portable/scalar.hpp"

namespace mote::baking {
namespace {

float max_component(const glm::vec3& v) { return std::max({v.x, v.y, v.z}); }

const Raster& surface_of(const Frame& frame) { return frame.surface.pixels.empty() ? frame.light : frame.surface; }

// Returns the tone-mapped linear colour of `light` over a grey background.
glm::vec3 tone_map_over(const glm::vec4& light, const glm::vec4& surface, float background, ToneMap tone_map) {
    const scalar::Real3 color =
        scalar::tone_map({light.r, light.g, light.b}, {surface.r, surface.g, surface.b}, scalar::saturate(light.a),
                         scalar::one3() * background, tone_map == ToneMap::soft);
    return {color.x, color.y, color.z};
}

double sum_squared_slopes(const Raster& slopes) {
    return std::accumulate(slopes.pixels.begin(), slopes.pixels.end(), 0.0,
                           [](double sum, const glm::vec4& p) { return sum + p.x * p.x + p.y * p.y; });
}

// Returns a factor that rises from 0 at either end of `extent` to 1 at `share` of the way in.
float edge_fade(int at, int extent, double share) {
    const float t =
        share > 0 ? scalar::smooth_ramp(static_cast<float>(std::min(at, extent - 1 - at) / (share * extent))) : 1;
    return t * t;
}

}  // namespace

void add_picture(const LinearImage& picture, int factor, int margin, float weight, Frame& frame) {
    add_downsampled(picture, factor, margin, weight, frame.light);
    if (!picture.surface.empty()) {
        if (frame.surface.pixels.empty()) {
            frame.surface = {frame.light.width, frame.light.height};
        }
        add_downsampled(picture, factor, margin, weight, frame.surface, &LinearImage::surface);
    }
}

void compute_slopes(Frame& frame, double height_scale, bool wraps) {
    // Store the opacity-weighted height in x, and the opacity in y and z. Bright additive light counts as opaque.
    Raster& relief = frame.relief;
    for (std::size_t i = 0; i < relief.pixels.size(); ++i) {
        glm::vec4& pixel = relief.pixels[i];
        const glm::vec4& light = frame.light.pixels[i];
        const float opacity =
            std::max(scalar::saturate(light.a),
                     max_component(tone_map_over(light, surface_of(frame).pixels[i], 0, ToneMap::soft)));
        pixel = pixel.z > 0 ? glm::vec4((pixel.x / pixel.z - 0.5F) * opacity, opacity, opacity, 0)
                            : glm::vec4(0, 0, opacity, 0);
    }
    const int side = std::max(relief.width, relief.height);
    // Blur both. The heights come from single particles, so they need more smoothing than the opacity does.
    Raster smooth = blurred(relief, std::max(side / 128, 1), wraps);
    const Raster heights = blurred(relief, std::max(side / 50, 2), wraps);
    for (std::size_t i = 0; i < smooth.pixels.size(); ++i) {
        smooth.pixels[i].x = heights.pixels[i].x / std::max(heights.pixels[i].y, 1e-4F);
    }
    // Take central differences. Opaque areas stand out from transparent ones by `thickness` pixels.
    const float thickness = static_cast<float>(side) / 16;
    for (int y = 0; y < relief.height; ++y) {
        for (int x = 0; x < relief.width; ++x) {
            const auto slope = [&](const glm::vec4& to, const glm::vec4& from) {
                return ((to.x - from.x) * static_cast<float>(height_scale) * std::min(to.y, from.y) +
                        (to.z - from.z) * thickness) /
                       2;
            };
            relief.at(x, y) = {slope(smooth.fetch(x + 1, y, wraps), smooth.fetch(x - 1, y, wraps)),
                               slope(smooth.fetch(x, y - 1, wraps), smooth.fetch(x, y + 1, wraps)), 0, 0};
        }
    }
}

void cross_fade(Frame& frame, const Frame& other, float share) {
    // Light above white counts for less. Otherwise a small share of it would still look white, and it would appear and
    // vanish in one frame.
    for (std::size_t i = 0; i < frame.light.pixels.size(); ++i) {
        const float kept = (1 - share) / std::max(max_component(frame.light.pixels[i]), 1.0F);
        const float added = share / std::max(max_component(other.light.pixels[i]), 1.0F);
        const float mix = added / (kept + added);
        frame.light.pixels[i] = glm::mix(frame.light.pixels[i], other.light.pixels[i], mix);
        if (!frame.surface.pixels.empty()) {
            frame.surface.pixels[i] = glm::mix(frame.surface.pixels[i], surface_of(other).pixels[i], mix);
        }
    }
    // Averaging different slopes partly cancels them, so the result is scaled back up to their original strength.
    const double power = std::lerp(sum_squared_slopes(frame.relief), sum_squared_slopes(other.relief), double{share});
    for (Raster Frame::*map : {&Frame::relief, &Frame::motion}) {
        std::vector<glm::vec4>& pixels = (frame.*map).pixels;
        std::ranges::transform(pixels, (other.*map).pixels, pixels.begin(),
                               [&](const glm::vec4& a, const glm::vec4& b) { return glm::mix(a, b, share); });
    }
    const auto gain = static_cast<float>(std::min(std::sqrt(power / (sum_squared_slopes(frame.relief) + 1e-30)), 1.5));
    std::ranges::for_each(frame.relief.pixels, [&](glm::vec4& pixel) { pixel *= gain; });
}

Raster color_texels(const Frame& frame, const BakeOptions& options, const EncodeSettings& settings) {
    // Fade the edges and, for a PNG, tone-map the colour and choose the alpha.
    const Raster& light = frame.light;
    Raster texels = light;
    for (int y = 0; y < light.height; ++y) {
        for (int x = 0; x < light.width; ++x) {
            glm::vec4& texel = texels.at(x, y);
            const float fade = edge_fade(x, light.width, settings.fade) * edge_fade(y, light.height, settings.fade);
            const glm::vec4 surface = surface_of(frame).at(x, y) * fade;
            texel *= fade;
            texel.a = scalar::saturate(texel.a);
            if (settings.exr || texel == glm::vec4(0)) {
                continue;
            }
            // Alpha is the share of a white background that is hidden, in the channel where the background shows most.
            // Straight alpha cannot add light, so there a glow gets the lowest alpha that can show it.
            const glm::vec3 color = tone_map_over(texel, surface, 0, settings.tone_map);
            const float alpha = 1 - max_component(tone_map_over(texel, surface, 1, settings.tone_map) - color);
            texel = glm::vec4(color,
                              scalar::saturate(options.premultiplied ? alpha : std::max(alpha, max_component(color))));
        }
    }
    // Encode a PNG as sRGB. With straight alpha, transparent texels take the colour of nearby ones, so that filtering
    // leaves no dark fringe.
    const Raster extended = settings.exr || options.premultiplied ? Raster() : normalize_and_fill(texels);
    for (std::size_t i = 0; i < texels.pixels.size() && !settings.exr; ++i) {
        glm::vec4& texel = texels.pixels[i];
        if (!options.premultiplied) {
            // Divide by the alpha as it will be stored in 8 bits. That alpha is rounded up where needed, so that no
            // visible light is clipped.
            constexpr float invisible_excess = 0.04F;
            const float alpha = std::max(std::round(255 * texel.a),
                                         std::ceil(255 * std::min(max_component(texel), 1.0F) - invisible_excess)) /
                                255;
            texel = glm::vec4(alpha > 0 ? glm::vec3(texel) / alpha : glm::vec3(extended.pixels[i]), alpha);
        }
        texel = {scalar::encode_srgb(texel.r), scalar::encode_srgb(texel.g), scalar::encode_srgb(texel.b), texel.a};
    }
    return texels;
}

bool shows_anything(const Raster& texels, const BakeOptions& options, const EncodeSettings& settings) {
    constexpr float smallest_half_float = 0x1p-24F;
    const float least = settings.exr ? smallest_half_float : 0.5F / 255;
    return std::ranges::any_of(texels.pixels, [&](const glm::vec4& texel) {
        return texel.a >= least || (options.premultiplied && max_component(texel) >= least);
    });
}

Raster normal_texels(const Raster& slopes, const BakeOptions& options) {
    const auto strength = static_cast<float>(options.normal_strength);
    Raster texels = slopes;
    for (glm::vec4& texel : texels.pixels) {
        texel = glm::vec4(
            glm::normalize(glm::vec3(-texel.x * strength, (options.flip_green ? texel.y : -texel.y) * strength, 1)) *
                    0.5F +
                0.5F,
            1);
    }
    return texels;
}

Raster motion_texels(const Raster& motion, const EncodeSettings& settings) {
    Raster texels = motion;
    for (glm::vec4& texel : texels.pixels) {
        texel = glm::vec4(
            glm::clamp(glm::vec2(texel) / static_cast<float>(2 * settings.motion_scale) + 0.5F, 0.0F, 1.0F), 0, 1);
    }
    return texels;
}

}  // namespace mote::baking
