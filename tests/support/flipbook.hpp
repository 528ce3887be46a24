// A flipbook with no gutter, for the tests that no cell bleeds into another.
#pragma once

#include <fmt/format.h>

#include <mote/image.hpp>

namespace mote::test {

/// Returns an opaque flipbook of 3 x 3 cells. A texel is green if it lies wholly in the middle cell, and otherwise red.
inline Image green_cell_among_red(int width, int height) {
    Image image{width, height, {}};
    const auto inside = [](int texel, int side) {
        return side < 6 ? texel == side / 2 : 3 * texel >= side && 3 * (texel + 1) <= 2 * side;
    };
    for (int i = 0; i < width * height; ++i) {
        const std::uint8_t green = inside(i % width, width) && inside(i / width, height) ? 255 : 0;
        image.rgba.insert(image.rgba.end(), {static_cast<std::uint8_t>(255 - green), green, 0, 255});
    }
    return image;
}

/// The time at which shrinking_sprites() shows the middle cell alone.
inline constexpr double middle_cell_seconds = 0.5;

/// Returns the TOML for turned sprites of that flipbook, from a unit wide down to a fiftieth.
inline std::string shrinking_sprites(std::string_view texture) {
    return fmt::format(
        "[[emitter]]\nburst = 12\nlifetime = 1\nangle = [0, 360]\nshape.type = 'box'\nbirth.size = 'pow(0.7, id)'\n"
        "sprite = {{ texture = '{}', columns = 3, rows = 3 }}\n",
        texture);
}

}  // namespace mote::test
