#include "numbers.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <cmath>
#include <string>

namespace mote::app {
namespace {

bool is_digit(char character) { return character >= '0' && character <= '9'; }

std::optional<double> parse_decimal(std::string_view text) {
    text = trim(text);
    text.remove_prefix(text.starts_with('+') && !text.starts_with("+-") ? 1 : 0);
    std::string digits;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] != '_' || i == 0 || i + 1 == text.size() || !is_digit(text[i - 1]) || !is_digit(text[i + 1])) {
            digits += text[i];
        }
    }
    double value = 0;
    const auto [end, error] = fast_float::from_chars(digits.data(), digits.data() + digits.size(), value);
    return error == std::errc() && end == digits.data() + digits.size() ? std::optional(value) : std::nullopt;
}

// Returns whether the text is digits with a comma before each group of three, as in "1,500,000".
bool has_thousands_separators(std::string_view text) {
    for (std::size_t i = 0; i < text.size(); ++i) {
        if ((text.size() - i) % 4 == 0 ? text[i] != ',' || i == 0 : !is_digit(text[i])) {
            return false;
        }
    }
    return true;
}

}  // namespace

std::string_view trim(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    return text.substr(0, text.find_last_not_of(' ') + 1);
}

std::optional<double> parse_number(std::string_view text) {
    const std::size_t slash = text.find('/');
    const std::optional<double> above = parse_decimal(text.substr(0, slash));
    const std::optional<double> below = slash == std::string_view::npos ? 1 : parse_decimal(text.substr(slash + 1));
    if (!above || !below || *below == 0 || std::isnan(*above / *below)) {
        return std::nullopt;
    }
    return *above / *below;
}

std::optional<double> parse_whole_number(std::string_view text) {
    std::string digits(trim(text));
    if (has_thousands_separators(digits)) {
        std::erase(digits, ',');
    }
    const double scale = digits.ends_with('k') || digits.ends_with('K')   ? 1e3
                         : digits.ends_with('M') || digits.ends_with('m') ? 1e6
                                                                          : 1;
    digits.resize(digits.size() - (scale == 1 ? 0 : 1));
    const std::optional<double> value = parse_number(digits);
    if (!value || !(std::abs(*value * scale - std::round(*value * scale)) <= 1e-6)) {
        return std::nullopt;
    }
    return std::round(*value * scale);
}

}  // namespace mote::app
