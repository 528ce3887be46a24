#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace mote {

/// 8-bit sRGB with straight alpha, in rows from the top.
struct Image {
    int width = 0;
    int height = 0;
    std::vector<std::uint8_t> rgba;
    bool srgb = true;  ///< false for data, such as a normal map
};

/// Linear light, premultiplied, in rows from the top.
struct LinearImage {
    int width = 0;
    int height = 0;
    std::vector<float> rgba;
};

/// The file appears whole or not at all.
void save_png(const Image& image, const std::filesystem::path& path);
/// Half floats. The file appears whole or not at all.
void save_exr(const LinearImage& image, const std::filesystem::path& path);
Image load_png(const std::filesystem::path& path);

}  // namespace mote
