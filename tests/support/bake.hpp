// A fixture that bakes effects and reads their cells back.
#pragma once

#include <nlohmann/json.hpp>

#include "support/support.hpp"

namespace mote::test {

using Json = nlohmann::ordered_json;

inline const std::string front_camera = "camera = { projection = 'orthographic', height = 2 }\nrender.dither = false\n";
inline const std::string drifting_fire =
    R"(force = [{ type = 'curl', drift = 1, frequency = 2 }, { type = 'drag', rate = 1 }]
    emitter = [{ rate = 400, lifetime = [1.5, 2.5], speed = 1, spread = 20, size = 0.25, alpha = [[0, 0], [0.2, 0.3], [1, 0]], color = '#f82', blend = 'alpha' }]
    )";

// One square cell of an atlas, with channel values from 0 to 255.
struct Cell {
    int side;
    std::vector<glm::dvec4> texels;

    [[nodiscard]] glm::dvec4 at(int x, int y) const {
        const int index = std::clamp(y, 0, side - 1) * side + std::clamp(x, 0, side - 1);
        return texels.at(static_cast<std::size_t>(index));
    }
    [[nodiscard]] glm::dvec4 premultiplied_at(int x, int y) const {
        return glm::dvec4(dvec3(at(x, y)) * at(x, y).a / 255.0, at(x, y).a);
    }
    [[nodiscard]] glm::dvec4 bilinear(double x, double y) const {
        const auto left = static_cast<int>(std::floor(x));
        const auto top = static_cast<int>(std::floor(y));
        return glm::mix(glm::mix(premultiplied_at(left, top), premultiplied_at(left + 1, top), x - left),
                        glm::mix(premultiplied_at(left, top + 1), premultiplied_at(left + 1, top + 1), x - left),
                        y - top);
    }
    [[nodiscard]] double mean(const std::function<double(int, int)>& value) const {
        double sum = 0;
        for (int i = 0; i < side * side; ++i) {
            sum += value(i % side, i / side);
        }
        return sum / side / side;
    }
};

// Returns the mean distance between two cells' premultiplied texels.
inline double mean_distance(const Cell& a, const Cell& b) {
    return a.mean([&](int x, int y) { return glm::distance(a.premultiplied_at(x, y), b.premultiplied_at(x, y)); });
}

class Bake : public GlTest {
protected:
    // Bakes an effect into the test's folder. Cells are square, and 64 pixels wide unless `wanted` sets a width.
    BakeReport run(const std::string& toml, BakeOptions wanted, const std::string& name = "a.png") {
        options = wanted;
        options.width = options.height = wanted.width == BakeOptions{}.width ? 64 : wanted.width;
        return bake(parse_effect(toml), options, folder / name, shared_context());
    }

    [[nodiscard]] std::vector<Cell> cells(const std::string& name = "a.png") const {
        const Image atlas = load_png(folder / name);
        const int side = options.width;
        const int columns = atlas.width / side;
        std::vector<Cell> all;
        for (int frame = 0; frame < options.frames; ++frame) {
            Cell& cell = all.emplace_back(Cell{side});
            for (int i = 0; i < side * side; ++i) {
                const int pixel = (frame / columns * side + i / side) * atlas.width + frame % columns * side + i % side;
                const std::uint8_t* bytes = &atlas.rgba.at(4 * static_cast<std::size_t>(pixel));
                cell.texels.emplace_back(bytes[0], bytes[1], bytes[2], bytes[3]);
            }
        }
        return all;
    }

    [[nodiscard]] Json read_json(const std::string& name = "a.json") const { return Json::parse(folder.read(name)); }

    // Expects the picture to move, and to change no more from the last frame to the first than between other frames.
    void expect_seamless_loop(const std::string& name = "a.png") const {
        const std::vector<Cell> all = cells(name);
        double largest_step = 0;
        for (std::size_t i = 1; i < all.size(); ++i) {
            largest_step = std::max(largest_step, mean_distance(all[i - 1], all[i]));
        }
        EXPECT_GT(largest_step, 0.1);
        EXPECT_LE(mean_distance(all.back(), all.front()), largest_step) << name;
    }

    TempFolder folder;
    BakeOptions options;
};

}  // namespace mote::test
