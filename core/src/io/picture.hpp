// Decodes pictures at their full precision. The 8-bit functions are declared in <mote/image.hpp>.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace mote {

/// A picture's samples, widened to 16-bit RGBA with no colour conversion, in rows from the top.
struct Image16 {
    /// Makes a clear picture. Throws InputError if it would have more pixels than the limit.
    Image16(std::size_t columns, std::size_t rows);

    std::size_t width;
    std::size_t height;
    std::vector<std::uint16_t> rgba;
};

/// Decodes a PNG, JPEG or TGA file, which it knows by its contents. Throws InputError for any other file, and for a
/// damaged or oversized one.
Image16 decode_picture(std::string_view bytes);

/// Turns the picture upright, as its Exif orientation says.
Image16 decode_jpeg(std::string_view bytes);
Image16 decode_tga(std::string_view bytes);

}  // namespace mote
