// What the readers of text formats share.
#pragma once

#include <optional>
#include <string_view>

namespace mote {

/// Returns a text file's bytes without any UTF-8 byte order mark. Throws InputError if they are UTF-16 or UTF-32.
std::string_view utf8_text(std::string_view bytes);

/// Returns the number that is the whole of `word`, whatever the locale, or nothing if it is not one.
std::optional<double> parse_number(std::string_view word);

}  // namespace mote
