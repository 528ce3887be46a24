#include "effect/color.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace mote {

std::optional<Color> parse_hex_color(std::string_view text) {
    unsigned digits = 0;
    const char* end = text.data() + text.size();
    if ((text.size() != 4 && text.size() != 7) || text[0] != '#' ||
        std::from_chars(text.data() + 1, end, digits, 16).ptr != end) {
        return std::nullopt;
    }
    const unsigned bits = text.size() == 4 ? 4 : 8;
    const unsigned largest = (1U << bits) - 1;
    const auto channel = [&](unsigned i) {
        return linear_from_srgb(((digits >> (i * bits)) & largest) / double(largest));
    };
    return Color{channel(2), channel(1), channel(0)};
}

std::optional<std::string> format_hex_color(const Color& color) {
    const auto byte = [](double x) { return std::lround(srgb_from_linear(std::clamp(x, 0.0, 1.0)) * 255); };
    std::string text = fmt::format("#{:02x}{:02x}{:02x}", byte(color.r), byte(color.g), byte(color.b));
    return parse_hex_color(text) == color ? std::optional(std::move(text)) : std::nullopt;
}

}  // namespace mote
