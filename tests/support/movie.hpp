// Bakes an effect with a motion map, and measures how well the map describes the frames.
#pragma once

#include "support/cells.hpp"

namespace mote::test {

// In a movie, one unit is 16 pixels through this camera.
inline const std::string wide_camera = "camera = { projection = 'orthographic', height = 4 }\n";

// A bake's colour and motion, at ten frames a second.
struct Movie {
    static constexpr int side = 64;

    std::vector<Cell> colors;
    std::vector<Cell> motions;
    double scale;

    [[nodiscard]] glm::dvec2 motion_at(std::size_t frame, int x, int y) const {
        return (glm::dvec2(motions[frame].at(x, y)) / 127.5 - 1.0) * scale;
    }

    // Returns how far the motion of any texel with this much alpha is from the expected, beyond 8-bit rounding. The
    // expected motion is in pixels with y up, and is a function of the offset from the cell's centre.
    [[nodiscard]] double max_error(std::size_t frame, double min_alpha,
                                   const std::function<glm::dvec2(glm::dvec2)>& expected) const {
        std::vector<double> errors;
        for (int i = 0; i < side * side; ++i) {
            if (const int x = i % side, y = i / side; colors[frame].at(x, y).a >= min_alpha) {
                const glm::dvec2 error =
                    glm::abs(motion_at(frame, x, y) * glm::dvec2(1, -1) - expected({x - 31.5, 31.5 - y}));
                errors.push_back(std::max(error.x, error.y) - scale / 255);
            }
        }
        return errors.empty() ? forever : std::ranges::max(errors);
    }

    // Warps the frames as a shader does at the two ends of a blend, and returns the differences that are left, as
    // shares of the difference without warping. Each frame is warped into the next in x, and the next back into it in
    // y. Only the second can be exact, since the first reads the motion where it ends and not where it starts.
    [[nodiscard]] glm::dvec2 warp_residues(bool loops = false) const {
        glm::dvec2 left(0);
        double unwarped = 0;
        for (std::size_t k = 0; k + (loops ? 0 : 1) < colors.size(); ++k) {
            const auto difference = [&](const Cell& warped, double sign, const Cell& target) {
                return target.mean([&](int x, int y) {
                    const glm::dvec2 from = glm::dvec2(x, y) + sign * motion_at(k, x, y);
                    return glm::distance(warped.bilinear(from.x, from.y), target.premultiplied_at(x, y));
                });
            };
            const Cell& next = colors[(k + 1) % colors.size()];
            left += glm::dvec2(difference(colors[k], -1, next), difference(next, 1, colors[k]));
            unwarped += mean_distance(colors[k], next);
        }
        return left / unwarped;
    }

    [[nodiscard]] double warp_residue(bool loops = false) const {
        const glm::dvec2 both = warp_residues(loops);
        return std::max(both.x, both.y);
    }
};

inline Movie bake_movie(const std::string& toml, BackendKind backend, BakeOptions options = {.frames = 3}) {
    const TempFolder folder;
    options.width = options.height = Movie::side;
    options.gutter = 0;
    options.fps = 10;
    options.own_camera = options.motion = true;
    options.system.backend = backend;
    const double scale = bake(parse_effect(toml), options, folder / "a.png", shared_context()).motion_scale;
    return {load_cells(folder / "a.png", Movie::side, options.frames),
            load_cells(folder / "a_motion.png", Movie::side, options.frames), scale};
}

}  // namespace mote::test
