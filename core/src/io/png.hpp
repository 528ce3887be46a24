// Encodes and decodes PNG files in memory. The functions that take paths are declared in <mote/image.hpp>.
#pragma once

#include <mote/image.hpp>
#include <string>
#include <string_view>

#include "io/picture.hpp"

namespace mote {

/// Throws InputError for a damaged or oversized picture.
Image16 decode_png(std::string_view bytes);

/// Returns a PNG file that names `software` as its writer, unless that is empty. Throws Error for an invalid picture.
std::string encode_png(const Image& image, std::string software);

}  // namespace mote
