// Writes OpenEXR files with tinyexr.
#include <fmt/format.h>
#include <tinyexr.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <memory>
#include <mote/error.hpp>
#include <mote/image.hpp>

#include "base/memory.hpp"
#include "io/file.hpp"

namespace mote {

void save_exr(const LinearImage& image, const std::filesystem::path& path) {
    if (image.width < 1 || image.height < 1 || std::ssize(image.rgba) != std::int64_t{4} * image.width * image.height) {
        throw InputError("an image must hold four samples for each of its pixels");
    }
    // EXR stores each channel as a separate plane, in alphabetical order.
    constexpr std::string_view names = "ABGR";
    std::array<std::vector<float>, 4> planes;
    std::array<unsigned char*, 4> pointers{};
    std::array<EXRChannelInfo, 4> channels{};
    for (std::size_t c = 0; c < 4; ++c) {
        resize_on_huge_pages(planes.at(c), image.rgba.size() / 4);
        for (std::size_t i = 0; i < planes.at(c).size(); ++i) {
            planes.at(c)[i] = image.rgba[4 * i + 3 - c];
        }
        pointers.at(c) = reinterpret_cast<unsigned char*>(planes.at(c).data());
        channels.at(c).name[0] = names[c];
    }
    constexpr float largest_half = 65504;
    const bool fits_half = std::ranges::none_of(image.rgba, [](float x) { return std::abs(x) > largest_half; });
    std::array<int, 4> input_types{};
    std::array<int, 4> stored_types{};
    input_types.fill(TINYEXR_PIXELTYPE_FLOAT);
    stored_types.fill(fits_half ? TINYEXR_PIXELTYPE_HALF : TINYEXR_PIXELTYPE_FLOAT);
    EXRHeader header;
    InitEXRHeader(&header);
    header.num_channels = 4;
    header.channels = channels.data();
    header.pixel_types = input_types.data();
    header.requested_pixel_types = stored_types.data();
    header.compression_type = TINYEXR_COMPRESSIONTYPE_ZIP;
    std::string mark(picture_mark);
    EXRAttribute software{"software", "string", reinterpret_cast<unsigned char*>(mark.data()),
                          static_cast<int>(mark.size()), 0};
    header.custom_attributes = &software;
    header.num_custom_attributes = 1;
    EXRImage exr_image;
    InitEXRImage(&exr_image);
    exr_image.num_channels = 4;
    exr_image.images = pointers.data();
    exr_image.width = image.width;
    exr_image.height = image.height;
    unsigned char* memory = nullptr;
    const std::size_t size = SaveEXRImageToMemory(&exr_image, &header, &memory, nullptr);
    const std::unique_ptr<void, decltype(&std::free)> bytes(memory, std::free);
    if (size == 0) {
        throw Error(fmt::format("cannot write {}: the EXR encoder failed", path_text(path)));
    }
    OutputFile file(path);
    file.write({static_cast<const char*>(bytes.get()), size});
    file.commit();
}

}  // namespace mote
