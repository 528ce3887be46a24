// Pictures in memory, and in PNG and EXR files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace mote {

/// An 8-bit picture with straight alpha.
struct Image {
    int width = 0;
    int height = 0;
    std::vector<std::uint8_t> rgba;  ///< 4 x width x height bytes, in unpadded rows from the top.
    bool srgb = true;                ///< True for sRGB colour; false for data, such as a normal map.
};

/// A floating-point picture in linear light, with premultiplied alpha.
struct LinearImage {
    int width = 0;
    int height = 0;
    std::vector<float> rgba;  ///< 4 x width x height floats, in unpadded rows from the top.
    /// The part of `rgba` that is the colour of surfaces, such as smoke, in the same layout. Soft tone mapping leaves
    /// that part as it is, and compresses the rest. If this is empty, it is all the light up to each pixel's alpha.
    std::vector<float> surface{};
};

/// Writes a PNG file atomically. Throws Error if the picture cannot be encoded or the file cannot be written.
void save_png(const Image& image, const std::filesystem::path& path);
/// Writes an OpenEXR file atomically, of half floats, or of full floats if any value is above 65504. Throws InputError
/// if `rgba` does not match the size, and Error if the file cannot be written.
void save_exr(const LinearImage& image, const std::filesystem::path& path);
/// Reads any PNG, JPEG or TGA file as 8-bit RGBA. Throws InputError if the file cannot be read, is damaged, or has more
/// than 16,777,216 pixels.
Image load_png(const std::filesystem::path& path);

}  // namespace mote
