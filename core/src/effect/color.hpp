// Conversion between linear colours and sRGB hex strings.
#pragma once

#include <mote/values.hpp>
#include <optional>
#include <string_view>

namespace mote {

/// Parses "#rrggbb" or "#rgb" to a linear colour. Returns nothing for any other text.
std::optional<Color> parse_hex_color(std::string_view text);
/// Returns "#rrggbb", or nothing if no such string parses back to exactly this colour.
std::optional<std::string> format_hex_color(const Color& color);

}  // namespace mote
