#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace mote {

/// A PNG's samples as they are stored, widened to 16-bit RGBA, in rows from the top.
struct DeepImage {
    std::size_t width = 0;
    std::size_t height = 0;
    std::vector<std::uint16_t> rgba;
};

/// Throws InputError for a damaged or oversized picture.
DeepImage decode_png(std::string_view bytes);

}  // namespace mote
