// Sprites' textures: from PNG files, or painted by Mote so that an effect needs no files.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace mote {

/// Beyond this mipmap level, a flipbook's cells would run together.
inline constexpr int last_mipmap = 5;

/// Linear, premultiplied RGBA in rows from the top.
struct Texture {
    std::size_t width = 0;
    std::size_t height = 0;
    std::int64_t columns = 1;  // of a built-in flipbook
    std::int64_t rows = 1;
    std::vector<std::array<std::uint16_t, 4>> texels;
};

/// Throws InputError.
Texture decode_texture(std::string_view png);
/// Throws InputError if no built-in texture has this name.
Texture generate_texture(std::string_view name);

}  // namespace mote
