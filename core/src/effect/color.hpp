// Colours as people write them.
#pragma once

#include <mote/values.hpp>
#include <optional>
#include <string_view>

namespace mote {

/// Reads "#rrggbb" or "#rgb".
std::optional<Color> parse_hex_color(std::string_view text);
/// "#rrggbb", if that reads back as exactly this colour.
std::optional<std::string> format_hex_color(const Color& color);

}  // namespace mote
