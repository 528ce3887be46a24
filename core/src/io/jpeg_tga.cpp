// Decodes JPEG and TGA files with stb_image, whose code is compiled here and is private to this file.
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_JPEG
#define STBI_ONLY_TGA
#define STBI_NO_LINEAR
#define STBI_NO_SIMD
#define STBI_NO_STDIO
#define STBI_FAILURE_USERMSG
#include <fmt/format.h>
#include <stb_image.h>

#include <algorithm>
#include <memory>
#include <mote/error.hpp>

#include "io/picture.hpp"

namespace mote {
namespace {

// Supplies a file's bytes, and notices a read beyond their end, which stb_image would fill with black.
struct Source {
    static int read(void* user, char* data, int size) {
        Source& source = *static_cast<Source*>(user);
        const std::size_t count = source.rest.copy(data, static_cast<std::size_t>(size));
        source.rest.remove_prefix(count);
        // The first read fills the decoder's own buffer, for which it asks for more than it needs.
        source.buffer = source.buffer != nullptr ? source.buffer : data;
        source.truncated |= count < (data == source.buffer ? 1 : static_cast<std::size_t>(size));
        return static_cast<int>(count);
    }
    static void skip(void* user, int size) {
        std::string_view& rest = static_cast<Source*>(user)->rest;
        rest.remove_prefix(std::min(rest.size(), static_cast<std::size_t>(size)));
    }
    static int at_end(void* user) { return static_cast<Source*>(user)->rest.empty() ? 1 : 0; }

    std::string_view rest;
    const char* buffer = nullptr;
    bool truncated = false;
};

// `unknown` is the message for a file whose header makes no sense.
Image16 decode(std::string_view bytes, const char* unknown) {
    int width = 0;
    int height = 0;
    int channels = 0;
    if (stbi_info_from_memory(reinterpret_cast<const stbi_uc*>(bytes.data()), static_cast<int>(bytes.size()), &width,
                              &height, &channels) == 0) {
        throw InputError(unknown);
    }
    Image16 image(static_cast<std::size_t>(width), static_cast<std::size_t>(height));
    Source source{bytes};
    const stbi_io_callbacks callbacks{Source::read, Source::skip, Source::at_end};
    const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> pixels(
        stbi_load_from_callbacks(&callbacks, &source, &width, &height, &channels, 4), stbi_image_free);
    if (!pixels || source.truncated) {
        throw InputError(fmt::format("the picture is damaged ({}); save it again",
                                     source.truncated ? "it ends too soon" : stbi_failure_reason()));
    }
    std::transform(pixels.get(), pixels.get() + image.rgba.size(), image.rgba.begin(),
                   [](stbi_uc x) { return static_cast<std::uint16_t>(x * 257); });
    return image;
}

// Reads an unsigned number of `size` bytes. Bytes beyond the end are left out.
std::size_t number_at(std::string_view bytes, std::size_t at, std::size_t size, bool big_endian = true) {
    std::size_t value = 0;
    for (std::size_t i = 0; i < size && at + i < bytes.size(); ++i) {
        value |= std::size_t{static_cast<unsigned char>(bytes[at + i])} << 8 * (big_endian ? size - 1 - i : i);
    }
    return value;
}

// Returns the Exif orientation, from 1 to 8, with which a camera records how it was held.
std::size_t exif_orientation(std::string_view jpeg) {
    constexpr std::size_t exif_marker = 0xffe1;
    constexpr std::size_t orientation_tag = 0x112;
    for (std::size_t at = 2; number_at(jpeg, at, 2) >= 0xffe0; at += 2 + number_at(jpeg, at + 2, 2)) {
        if (number_at(jpeg, at, 2) == exif_marker && at + 10 < jpeg.size() && jpeg.substr(at + 4, 4) == "Exif") {
            const std::string_view tiff = jpeg.substr(at + 10);
            const bool big_endian = tiff.starts_with("MM");
            const std::size_t table = number_at(tiff, 4, 4, big_endian);
            for (std::size_t i = 0; i < number_at(tiff, table, 2, big_endian); ++i) {
                if (const std::size_t entry = table + 2 + 12 * i;
                    number_at(tiff, entry, 2, big_endian) == orientation_tag) {
                    const std::size_t orientation = number_at(tiff, entry + 8, 2, big_endian);
                    return orientation >= 1 && orientation <= 8 ? orientation : 1;
                }
            }
            break;
        }
    }
    return 1;
}

// Returns a picture as it is meant to be seen, given how it is stored as an Exif orientation.
Image16 upright(Image16 stored, std::size_t orientation) {
    if (orientation == 1) {
        return stored;
    }
    const bool transposed = orientation > 4;
    const bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
    const bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    Image16 image(transposed ? stored.height : stored.width, transposed ? stored.width : stored.height);
    for (std::size_t i = 0; i < image.width * image.height; ++i) {
        const std::size_t x = transposed ? i / image.width : i % image.width;
        const std::size_t y = transposed ? i % image.width : i / image.width;
        const std::size_t from =
            (from_bottom ? stored.height - 1 - y : y) * stored.width + (from_right ? stored.width - 1 - x : x);
        std::copy_n(&stored.rgba[4 * from], 4, &image.rgba[4 * i]);
    }
    return image;
}

}  // namespace

Image16 decode_jpeg(std::string_view bytes) {
    return upright(decode(bytes, "it is a damaged, 12-bit, lossless or arithmetic-coded JPEG; convert it to PNG"),
                   exif_orientation(bytes));
}

Image16 decode_tga(std::string_view bytes) {
    Image16 image = decode(bytes, "it is not a PNG, JPEG or TGA picture; convert it to one of those");
    // Some programs write a fourth byte of zeros, and say in the header's last byte that it has no bits of alpha.
    const std::size_t descriptor = number_at(bytes, 17, 1);
    bool unused_alpha = descriptor % 16 == 0;
    for (std::size_t i = 3; unused_alpha && i < image.rgba.size(); i += 4) {
        unused_alpha = image.rgba[i] == 0;
    }
    for (std::size_t i = 3; unused_alpha && i < image.rgba.size(); i += 4) {
        image.rgba[i] = 65535;
    }
    // stb_image honours the order of the rows, but not that of the columns.
    return upright(std::move(image), (descriptor & 16U) != 0 ? 2 : 1);
}

}  // namespace mote
