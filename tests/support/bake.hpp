// A fixture that bakes effects and reads their cells back.
#pragma once

#include <nlohmann/json.hpp>

#include "support/cells.hpp"

namespace mote::test {

using Json = nlohmann::ordered_json;

inline const std::string front_camera = "camera = { projection = 'orthographic', height = 2 }\nrender.dither = false\n";
inline const std::string drifting_fire =
    R"(force = [{ type = 'curl', drift = 1, frequency = 2 }, { type = 'drag', rate = 1 }]
    emitter = [{ rate = 400, lifetime = [1.5, 2.5], speed = 1, spread = 20, size = 0.25, alpha = [[0, 0], [0.2, 0.3], [1, 0]], color = '#f82', blend = 'alpha' }]
    )";

class Bake : public GlTest {
protected:
    // Bakes an effect into the test's folder. Cells are square, and 64 pixels wide unless `wanted` sets a width.
    BakeReport run(const std::string& toml, BakeOptions wanted, const std::string& name = "a.png") {
        options = wanted;
        options.width = options.height = wanted.width == BakeOptions{}.width ? 64 : wanted.width;
        return bake(parse_effect(toml), options, folder / name, shared_context());
    }

    [[nodiscard]] std::vector<Cell> cells(const std::string& name = "a.png") const {
        return load_cells(folder / name, options.width, options.frames);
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
