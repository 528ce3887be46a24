#include "io/picture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mote/error.hpp>
#include <mote/image.hpp>

#include "base/diagnostics.hpp"
#include "base/limits.hpp"
#include "io/file.hpp"
#include "io/png.hpp"

namespace mote {

Image16::Image16(std::size_t columns, std::size_t rows) : width(columns), height(rows) {
    if (width * height > limits::asset_samples) {
        throw InputError(fmt::format("it is {} x {}, and the limit is {} pixels; scale it down", width, height,
                                     limits::asset_samples));
    }
    rgba.resize(4 * width * height);
}

// A TGA file has no signature, so it comes last.
Image16 decode_picture(std::string_view bytes) {
    return bytes.starts_with("\x89PNG")    ? decode_png(bytes)
           : bytes.starts_with("\xff\xd8") ? decode_jpeg(bytes)
                                           : decode_tga(bytes);
}

Image load_png(const std::filesystem::path& path) {
    const std::string bytes = read_file(path, limits::asset_bytes);
    const Image16 deep = naming_file(path_text(path), [&] { return decode_picture(bytes); });
    Image image{static_cast<int>(deep.width), static_cast<int>(deep.height),
                std::vector<std::uint8_t>(deep.rgba.size())};
    std::ranges::transform(deep.rgba, image.rgba.begin(),
                           [](std::uint16_t x) { return static_cast<std::uint8_t>((x + 128) / 257); });
    return image;
}

}  // namespace mote
