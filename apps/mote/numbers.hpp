// Reads numbers as people type them, on the command line and in the window's panel.
#pragma once

#include <optional>
#include <string_view>

namespace mote::app {

/// Removes the spaces at both ends.
std::string_view trim(std::string_view text);

/// Parses a number such as "-1.5e3", "+2", "10_000", "inf" or "30000/1001". Returns nothing if any of the text is left
/// over, so "3,5" and "3 5" are not numbers.
std::optional<double> parse_number(std::string_view text);
/// Parses a whole number, which may end in k for thousands or M for millions, or have commas between its thousands.
std::optional<double> parse_whole_number(std::string_view text);

}  // namespace mote::app
