#include "io/text.hpp"

#include <fast_float/fast_float.h>

#include <mote/error.hpp>

namespace mote {

std::string_view utf8_text(std::string_view bytes) {
    // Without a byte order mark, wide text still shows itself by the zero beside its first letter.
    if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff") ||
        bytes.substr(0, 2).find('\0') != std::string_view::npos) {
        throw InputError("it is UTF-16 or UTF-32 text, or is not text at all; save it as UTF-8");
    }
    return bytes.substr(bytes.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

std::optional<double> parse_number(std::string_view word) {
    word.remove_prefix(word.starts_with('+') ? 1 : 0);
    double value = 0;
    const auto [end, error] = fast_float::from_chars(word.data(), word.data() + word.size(), value);
    return error == std::errc() && end == word.data() + word.size() ? std::optional(value) : std::nullopt;
}

}  // namespace mote
