#include "bake/surface_motion.hpp"

#include <algorithm>
#include <glm/glm.hpp>

namespace mote::baking {
namespace {

// Maps light to about how bright it looks, so that a few glints do not outweigh all else.
Raster compressed(Raster light) {
    for (glm::vec4& pixel : light.pixels) {
        pixel = glm::max(pixel, 0.0F);
        pixel = glm::sqrt(pixel / (1.0F + pixel));
    }
    return light;
}

// Improves an estimate of the motion, by the method of Lucas and Kanade: it fits one vector to the gradients around
// each pixel. Where there is no gradient to go by, the estimate stays.
void refine_flow(const Raster& from, const Raster& to, bool wraps, Raster& flow) {
    constexpr int window_radius = 2;
    constexpr float damping = 1e-6F;
    Raster products(from.width, from.height);
    Raster targets(from.width, from.height);
    for (int y = 0; y < from.height; ++y) {
        for (int x = 0; x < from.width; ++x) {
            const glm::vec2 guess = flow.at(x, y);
            const glm::vec4 dx = 0.5F * (from.fetch(x + 1, y, wraps) - from.fetch(x - 1, y, wraps));
            const glm::vec4 dy = 0.5F * (from.fetch(x, y + 1, wraps) - from.fetch(x, y - 1, wraps));
            const glm::vec4 change =
                dx * guess.x + dy * guess.y + from.at(x, y) - to.sample(glm::vec2(x, y) + guess, wraps);
            products.at(x, y) = {glm::dot(dx, dx), glm::dot(dx, dy), glm::dot(dy, dy), 0};
            targets.at(x, y) = {glm::dot(dx, change), glm::dot(dy, change), 0, 0};
        }
    }
    products = blurred(products, window_radius, wraps);
    targets = blurred(targets, window_radius, wraps);
    for (std::size_t i = 0; i < flow.pixels.size(); ++i) {
        const glm::vec4& p = products.pixels[i];
        const glm::vec2 guess = flow.pixels[i];
        const float stay = damping + 0.01F * (p.x + p.z);
        const glm::vec2 fitted =
            glm::inverse(glm::mat2(p.x + stay, p.y, p.y, p.z + stay)) * (glm::vec2(targets.pixels[i]) + stay * guess);
        // The gradients say nothing about what lies more than a pixel away.
        flow.pixels[i] = glm::vec4(glm::clamp(fitted, guess - 1.0F, guess + 1.0F), 0, 0);
    }
}

// Estimates the motion between two pictures, in x and y, starting from that between smaller copies of them.
Raster optical_flow(const Raster& from, const Raster& to, bool wraps) {
    constexpr int min_side = 32;
    constexpr int max_halvings = 2;
    std::vector<std::pair<Raster, Raster>> levels{{from, to}};
    while (levels.size() <= max_halvings &&
           std::min(levels.back().first.width, levels.back().first.height) >= min_side) {
        levels.emplace_back(halved(levels.back().first), halved(levels.back().second));
    }
    Raster flow(1, 1);
    for (; !levels.empty(); levels.pop_back()) {
        const auto& [first, second] = levels.back();
        Raster finer(first.width, first.height);
        add_upsampled(flow, 2, wraps, finer);
        flow = std::move(finer);
        for (int i = 0; i < 3; ++i) {
            refine_flow(first, second, wraps, flow);
        }
    }
    return flow;
}

// Returns in x how badly a motion takes the surroundings of each pixel of one picture to the other.
Raster warp_error(const Raster& from, const Raster& to, const Raster& motion, bool wraps) {
    Raster error(from.width, from.height);
    for (int y = 0; y < from.height; ++y) {
        for (int x = 0; x < from.width; ++x) {
            error.at(x, y).x =
                glm::distance(from.at(x, y), to.sample(glm::vec2(x, y) + glm::vec2(motion.at(x, y)), wraps));
        }
    }
    return blurred(error, 1, wraps);
}

}  // namespace

void add_surface_motion(Frame& frame, const Raster& next, bool water, bool wraps) {
    const Raster from = compressed(frame.light);
    const Raster to = compressed(next);
    Raster best = normalize_and_fill(frame.motion);
    Raster least_error = warp_error(from, to, best, wraps);
    const auto try_motion = [&](const Raster& motion) {
        const Raster error = warp_error(from, to, motion, wraps);
        for (std::size_t i = 0; i < best.pixels.size(); ++i) {
            if (error.pixels[i].x <= least_error.pixels[i].x) {
                best.pixels[i] = motion.pixels[i];
                least_error.pixels[i] = error.pixels[i];
            }
        }
    };
    if (water) {
        try_motion(optical_flow(from, to, wraps));
    }
    try_motion(Raster(from.width, from.height));
    std::ranges::transform(best.pixels, frame.motion.pixels.begin(),
                           [](const glm::vec4& pixel) { return glm::vec4(pixel.x, pixel.y, 0, 1); });
}

}  // namespace mote::baking
