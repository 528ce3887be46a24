// Checks that an output would replace neither an input nor a file that its user did not name.
#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <mote/error.hpp>
#include <set>

#include "base/limits.hpp"
#include "io/file.hpp"
#include "io/png.hpp"

namespace mote {

namespace fs = std::filesystem;
using namespace std::string_view_literals;

namespace {

// Removes a PNG chunk from the front of `bytes` if it is of this type, and returns its data.
std::optional<std::string_view> take_chunk(std::string_view& bytes, std::string_view type) {
    if (bytes.size() < 8 || bytes.substr(4, 4) != type) {
        return std::nullopt;
    }
    std::size_t length = 0;
    for (const char byte : bytes.substr(0, 4)) {
        length = length << 8U | static_cast<unsigned char>(byte);
    }
    const std::string_view data = bytes.substr(8, length);
    bytes.remove_prefix(std::min(data.size() + 12, bytes.size()));
    return data;
}

// Earlier versions of Mote wrote no mark. Such a file is known by encoding its pixels again, which gives the same
// bytes.
bool is_unmarked_mote_png(const fs::path& path, bool srgb) {
    try {
        Image image = load_png(path);
        image.srgb = srgb;
        return encode_png(image, "") == read_file(path, limits::asset_bytes);
    } catch (const Error&) {
        return false;
    }
}

// An editor may keep the mark when it saves a picture, so the chunks before the pixels must also be those that Mote
// writes, and the pixels must start with the header of zlib's fastest mode.
bool is_mote_png(const fs::path& path, std::string_view chunks) {
    const bool has_header = take_chunk(chunks, "IHDR").has_value();
    const bool srgb = take_chunk(chunks, "sRGB").has_value();
    const std::optional<std::string_view> text = take_chunk(chunks, "tEXt");
    const std::optional<std::string_view> pixels = take_chunk(chunks, "IDAT");
    return has_header && pixels && pixels->starts_with("\x78\x01") &&
           (text ? *text == fmt::format("Software{}{}", '\0', picture_mark) : is_unmarked_mote_png(path, srgb));
}

// An EXR attribute is a name, a type, a little-endian length and a value.
bool is_mote_exr(std::string_view header) {
    const std::string attribute = fmt::format("{}{}{}{}", "software\0string\0"sv,
                                              static_cast<char>(picture_mark.size()), "\0\0\0"sv, picture_mark);
    return header.find(attribute) != std::string_view::npos;
}

}  // namespace

bool is_mote_picture(const fs::path& path) {
    if (std::error_code error; !fs::is_regular_file(path, error)) {
        return false;
    }
    std::string start(1024, '\0');
    std::ifstream(path, std::ios::binary).read(start.data(), static_cast<std::streamsize>(start.size()));
    constexpr std::string_view png = "\x89PNG\r\n\x1a\n";
    constexpr std::string_view exr = "\x76\x2f\x31\x01";
    return start.starts_with(png) ? is_mote_png(path, std::string_view(start).substr(png.size()))
                                  : start.starts_with(exr) && is_mote_exr(start);
}

void check_output(const fs::path& path, std::span<const fs::path> inputs, const MayReplace& may_replace) {
    std::error_code error;
    for (const fs::path& input : inputs) {
        if (fs::equivalent(path, input, error)) {
            throw InputError(fmt::format("cannot write {}: that would replace the input {}; choose another name",
                                         path_text(path), path_text(input)));
        }
    }
    if (may_replace && fs::exists(path, error) && !may_replace(path)) {
        throw InputError(fmt::format(
            "cannot write {}: it exists, and Mote did not write it; move it, or choose another name", path_text(path)));
    }
    check_writable(path);
}

// The folder is listed, because a sequence may have far more frames than the folder has files.
void check_numbered_outputs(const fs::path& pattern, std::int64_t count, std::span<const fs::path> inputs,
                            const MayReplace& may_replace) {
    std::set<std::int64_t> numbers{0};
    std::error_code error;
    for (fs::directory_iterator entry(pattern.has_parent_path() ? pattern.parent_path() : ".", error), end;
         !error && entry != end; entry.increment(error)) {
        if (const std::optional<std::int64_t> number = number_in_path(pattern, entry->path());
            number && *number < count) {
            numbers.insert(*number);
        }
    }
    for (const std::int64_t number : numbers) {
        check_output(numbered_path(pattern, number), inputs, may_replace);
    }
}

}  // namespace mote
