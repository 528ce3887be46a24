#include "io/png.hpp"

#include <fmt/format.h>
#include <spng.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <mote/error.hpp>
#include <mote/image.hpp>

#include "io/file.hpp"

namespace mote {
namespace {

using Codec = std::unique_ptr<spng_ctx, decltype(&spng_ctx_free)>;

void check_decoding(int status) {
    if (status != 0) {
        throw InputError(fmt::format("it is not a readable PNG ({})", spng_strerror(status)));
    }
}

}  // namespace

Image16 decode_png(std::string_view bytes) {
    const Codec codec(spng_ctx_new(0), spng_ctx_free);
    check_decoding(spng_set_png_buffer(codec.get(), bytes.data(), bytes.size()));
    spng_ihdr header{};
    check_decoding(spng_get_ihdr(codec.get(), &header));
    Image16 image(header.width, header.height);
    check_decoding(
        spng_decode_image(codec.get(), image.rgba.data(), 2 * image.rgba.size(), SPNG_FMT_RGBA16, SPNG_DECODE_TRNS));
    return image;
}

std::string encode_png(const Image& image, std::string software) {
    const Codec codec(spng_ctx_new(SPNG_CTX_ENCODER), spng_ctx_free);
    spng_ihdr header{};
    header.width = static_cast<std::uint32_t>(image.width);
    header.height = static_cast<std::uint32_t>(image.height);
    header.bit_depth = 8;
    header.color_type = SPNG_COLOR_TYPE_TRUECOLOR_ALPHA;
    spng_set_option(codec.get(), SPNG_ENCODE_TO_BUFFER, 1);
    // Use zlib's Z_RLE. Pictures of particles are noisy, so searching for matches takes ten times as long and gains
    // little.
    constexpr int run_length_strategy = 3;
    spng_set_option(codec.get(), SPNG_IMG_COMPRESSION_STRATEGY, run_length_strategy);
    spng_set_option(codec.get(), SPNG_FILTER_CHOICE, SPNG_FILTER_CHOICE_SUB);
    int status = spng_set_ihdr(codec.get(), &header);
    if (status == 0) {
        if (image.srgb) {
            spng_set_srgb(codec.get(), 0);
        }
        // The encoder keeps a pointer to the text, and reads it while it encodes the image.
        spng_text text{};
        std::ranges::copy("Software", std::begin(text.keyword));
        text.type = SPNG_TEXT;
        text.length = software.size();
        text.text = software.data();
        if (!software.empty()) {
            spng_set_text(codec.get(), &text, 1);
        }
        status =
            spng_encode_image(codec.get(), image.rgba.data(), image.rgba.size(), SPNG_FMT_PNG, SPNG_ENCODE_FINALIZE);
    }
    std::size_t size = 0;
    const std::unique_ptr<void, decltype(&std::free)> bytes(
        status == 0 ? spng_get_png_buffer(codec.get(), &size, &status) : nullptr, std::free);
    if (status != 0) {
        throw Error(spng_strerror(status));
    }
    return {static_cast<const char*>(bytes.get()), size};
}

void save_png(const Image& image, const std::filesystem::path& path) {
    std::string bytes;
    try {
        bytes = encode_png(image, std::string(picture_mark));
    } catch (const Error& error) {
        throw Error(fmt::format("cannot write {}: {}", path_text(path), error.what()));
    }
    OutputFile file(path);
    file.write(bytes);
    file.commit();
}

}  // namespace mote
