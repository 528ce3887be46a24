// Encodes and decodes PNG files in memory. The functions that take paths are declared in <mote/image.hpp>.
#pragma once

#include <cstdint>
#include <mote/image.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace mote {

/// A PNG's samples, widened to 16-bit RGBA with no colour conversion, in rows from the top.
struct Image16 {
    std::size_t width = 0;
    std::size_t height = 0;
    std::vector<std::uint16_t> rgba;
};

/// Throws InputError for a damaged or oversized picture.
Image16 decode_png(std::string_view bytes);

/// Returns a PNG file that names `software` as its writer, unless that is empty. Throws Error for an invalid picture.
std::string encode_png(const Image& image, std::string software);

}  // namespace mote
