// Sprite textures, which are decoded from PNG files or generated so that an effect needs no files.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace mote {

/// The coarsest mipmap level in use. A flipbook's cells are padded to a whole number of its texels.
inline constexpr int max_mip_level = 5;

/// Texels in linear, premultiplied RGBA, in rows from the top.
struct Texture {
    std::size_t width = 0;
    std::size_t height = 0;
    std::int64_t columns = 1;  ///< The columns and rows of frames in a built-in flipbook.
    std::int64_t rows = 1;
    std::vector<std::array<std::uint16_t, 4>> texels;
};

/// Converts an sRGB PNG file with straight alpha. Throws InputError if it is not valid.
Texture decode_texture(std::string_view png);
/// Generates a built-in texture, such as "mote:smoke". Throws InputError if none has this name.
Texture generate_texture(std::string_view name);

}  // namespace mote
