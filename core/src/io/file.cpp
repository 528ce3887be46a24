#include "io/file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <fstream>
#include <locale>
#include <mote/error.hpp>

#include "base/memory.hpp"

namespace mote {

namespace fs = std::filesystem;

namespace {

// The characters of a name that stand for a number, such as "%04d" or "####".
struct Placeholder {
    std::size_t at;
    std::size_t length;
    std::size_t digits;  // The number is padded with zeros to this many digits.
};

// Finds the first placeholder. A percent sign or a hash that reads as part of the text is not one, as in "50%dark",
// "my%20dog" and "fire #2".
std::optional<Placeholder> find_placeholder(const std::string& name) {
    const auto digit_at = [&](std::size_t at) { return name[at] >= '0' && name[at] <= '9'; };
    const auto letter_at = [&](std::size_t at) { return std::isalpha(name[at], std::locale::classic()); };
    for (std::size_t at = name.find('%'); at != std::string::npos; at = name.find('%', at + 1)) {
        const std::size_t end = std::min(name.find_first_not_of("0123456789", at + 1), name.size());
        if (name[end] == 'd' && end - at <= 3 && (name[at + 1] == '0' || !letter_at(end + 1))) {
            return Placeholder{at, end + 1 - at, end == at + 1 ? 0 : std::stoul(name.substr(at + 1))};
        }
    }
    for (std::size_t at = name.find('#'), end = 0; at != std::string::npos; at = name.find('#', end)) {
        end = std::min(name.find_first_not_of('#', at), name.size());
        const bool ends_word = end == name.size() || name[end] == '_' || name[end] == '-' || name[end] == '.';
        if (end - at == 1 ? ends_word : !digit_at(end)) {
            return Placeholder{at, end - at, end - at};
        }
    }
    return std::nullopt;
}

// Returns the pattern's stem and its placeholder. A stem that has none gets "_####" added.
std::pair<std::string, Placeholder> numbered_stem(const fs::path& pattern) {
    const std::string stem = path_text(pattern.stem());
    const std::optional<Placeholder> found = find_placeholder(stem);
    return {found ? stem : stem + "_####", found.value_or(Placeholder{stem.size() + 1, 4, 4})};
}

}  // namespace

std::string path_text(const fs::path& path) {
    const std::u8string text = path.generic_u8string();
    return {text.begin(), text.end()};
}

fs::path text_path(std::string_view text) { return std::u8string(text.begin(), text.end()); }

std::string extension_of(const fs::path& path) {
    std::string extension = path_text(path.extension());
    std::ranges::transform(extension, extension.begin(),
                           [](char c) { return std::tolower(c, std::locale::classic()); });
    return extension;
}

std::string read_file(const fs::path& path, std::size_t limit) {
    const auto failure = [&](const std::string& reason) {
        return InputError(fmt::format("cannot read {}: {}", path_text(path), reason));
    };
    std::ifstream stream(path, std::ios::binary);
    if (!stream) {
        throw failure(std::generic_category().message(errno));
    }
    // A pipe has no size, so it is read until it ends or exceeds the limit.
    std::error_code no_size;
    const std::uintmax_t size = fs::file_size(path, no_size);
    bool too_long = !no_size && size > limit;
    std::string bytes;
    bytes.reserve(no_size || too_long ? 0 : size);
    prefer_huge_pages(bytes.data(), bytes.capacity());
    std::array<char, 65536> chunk{};
    while (stream && !too_long) {
        stream.read(chunk.data(), chunk.size());
        bytes.append(chunk.data(), static_cast<std::size_t>(stream.gcount()));
        too_long = bytes.size() > limit;
    }
    if (too_long) {
        throw failure(fmt::format("it is larger than the limit of {} MiB", limit >> 20U));
    }
    if (stream.bad()) {
        throw failure(std::generic_category().message(errno));
    }
    return bytes;
}

bool has_number_placeholder(const fs::path& path) { return find_placeholder(path_text(path.stem())).has_value(); }

fs::path numbered_path(const fs::path& pattern, std::int64_t number) {
    auto [stem, placeholder] = numbered_stem(pattern);
    stem.replace(placeholder.at, placeholder.length, fmt::format("{:0{}}", number, placeholder.digits));
    return pattern.parent_path() / text_path(stem + path_text(pattern.extension()));
}

std::optional<std::int64_t> number_in_path(const fs::path& pattern, const fs::path& path) {
    const auto [stem, placeholder] = numbered_stem(pattern);
    const std::string name = path_text(path.stem());
    const std::size_t fixed_length = stem.size() - placeholder.length;
    if (name.size() <= fixed_length) {
        return std::nullopt;
    }
    const char* const first = name.data() + placeholder.at;
    const char* const last = first + (name.size() - fixed_length);
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(first, last, number);
    return error == std::errc() && end == last && number >= 0 ? std::optional(number) : std::nullopt;
}

fs::path unnumbered_path(const fs::path& pattern) {
    std::string name = path_text(pattern.stem());
    const std::optional<Placeholder> placeholder = find_placeholder(name);
    if (!placeholder) {
        return pattern;
    }
    name.erase(placeholder->at, placeholder->length);
    name.erase(name.find_last_not_of("_-. ") + 1);
    return pattern.parent_path() / text_path((name.empty() ? "frames" : name) + path_text(pattern.extension()));
}

}  // namespace mote
