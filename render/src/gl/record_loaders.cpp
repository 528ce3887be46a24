#include "gl/record_loaders.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <locale>
#include <sstream>
#include <stdexcept>
#include <vector>

#include "portable/records.hpp"

namespace mote::gl {
namespace {

constexpr std::string_view scalar_loaders = R"(
#define load_uint(block, at) word_of(block, at)
#define load_int(block, at) int(word_of(block, at))
#define load_float(block, at) from_bits(word_of(block, at))
#define load_vec3(block, at) from_bits(uvec3(word_of(block, at), word_of(block, at + 1), word_of(block, at + 2)))
)";

[[noreturn]] void throw_parse_error(const std::string& problem) { throw std::logic_error("records.glsl: " + problem); }

std::vector<std::string> words_before_comment(const std::string& line) {
    std::istringstream words(line.substr(0, line.find("//")));
    return {std::istream_iterator<std::string>(words), {}};
}

// Returns whether the word is a plain name and its semicolon, with no array size or second name.
bool is_field_name(std::string_view word) {
    return word.ends_with(';') && std::ranges::all_of(word.substr(0, word.size() - 1), [](char c) {
               return std::isalnum(c, std::locale::classic()) || c == '_';
           });
}

}  // namespace

RecordSizes record_sizes() {
#define MOTE_RECORD(Name) {#Name, records::word_count<records::Name>},
    // The build lists the structs in this file.
    return {
#include "record_names.inc"
    };
#undef MOTE_RECORD
}

std::string record_loaders(std::string_view text, const RecordSizes& expected) {
    RecordSizes known{{"int", 1}, {"uint", 1}, {"float", 1}, {"vec3", 3}};
    std::string glsl(scalar_loaders);
    std::string record;  // The struct that is being read, if any.
    std::vector<std::string> fields;
    std::size_t size = 0;
    std::istringstream lines{std::string(text)};
    for (std::string line; std::getline(lines, line);) {
        const std::vector<std::string> words = words_before_comment(line);
        if (words.empty() || (record.empty() && words[0] == "CONSTANT")) {
            continue;
        }
        if (record.empty() && words.size() == 3 && words[0] == "struct" && words[2] == "{") {
            record = words[1];
            fields.clear();
            size = 0;
        } else if (!record.empty() && words.size() == 2 && known.contains(words[0]) && is_field_name(words[1])) {
            fields.push_back(fmt::format("load_{}(block, at + {})", words[0], size));
            size += known[words[0]];
        } else if (!record.empty() && words.size() == 1 && words[0] == "};") {
            if (!expected.contains(record) || expected.at(record) != size) {
                throw_parse_error(fmt::format("{} has {} words in GLSL, which is not its size in C++", record, size));
            }
            glsl += fmt::format("{0} load_{0}(int block, int at) {{ return {0}({1}); }}\n", record,
                                fmt::join(fields, ", "));
            known[record] = size;
            record.clear();
        } else {
            throw_parse_error(
                fmt::format("cannot read '{}'; keep each constant on one line, and write each field as 'type name;' "
                            "on a line of its own, with a type of int, uint, float, vec3 or an earlier struct",
                            line));
        }
    }
    for (const auto& entry : expected) {
        if (!known.contains(entry.first)) {
            throw_parse_error(fmt::format("C++ has the struct {}, but its GLSL was not found", entry.first));
        }
    }
    return glsl;
}

}  // namespace mote::gl
