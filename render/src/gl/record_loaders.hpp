// GLSL cannot point a struct at memory, so each record needs a function that loads its fields one by one.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace mote::gl {

/// The size of each record in words, by its name.
using RecordSizes = std::map<std::string, std::size_t>;

/// Returns the sizes that the C++ compiler gives the structs of records.glsl.
RecordSizes record_sizes();

/// Returns GLSL that defines load_<Record>(block, at) for each struct in the text. Throws std::logic_error if a struct
/// has a line that is not a single field of a known type, or if the structs and their sizes differ from `expected`.
std::string record_loaders(std::string_view text, const RecordSizes& expected);

}  // namespace mote::gl
