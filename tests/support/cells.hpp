// Reads the cells of a baked atlas.
#pragma once

#include "support/support.hpp"

namespace mote::test {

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

// Returns the first `frames` cells of an atlas, which are `side` pixels square.
inline std::vector<Cell> load_cells(const fs::path& path, int side, int frames) {
    const Image atlas = load_png(path);
    const int columns = atlas.width / side;
    std::vector<Cell> all;
    for (int frame = 0; frame < frames; ++frame) {
        Cell& cell = all.emplace_back(Cell{side});
        for (int i = 0; i < side * side; ++i) {
            const int pixel = (frame / columns * side + i / side) * atlas.width + frame % columns * side + i % side;
            const std::uint8_t* bytes = &atlas.rgba.at(4 * static_cast<std::size_t>(pixel));
            cell.texels.emplace_back(bytes[0], bytes[1], bytes[2], bytes[3]);
        }
    }
    return all;
}

}  // namespace mote::test
