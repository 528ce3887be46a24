#include "io/file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <mote/error.hpp>
#include <random>

#include "base/memory.hpp"

namespace mote {

namespace fs = std::filesystem;

namespace {

// Resolves symbolic links, so that writing to a link replaces the file that it leads to and not the link itself.
fs::path target_of(const fs::path& path, std::error_code& error) {
    return fs::weakly_canonical(fs::absolute(path, error), error);
}

// Finds a placeholder such as "%04d" or "####". Returns its offset, its length (0 if there is none) and its digit
// count.
std::array<std::size_t, 3> find_number_placeholder(const std::string& name) {
    if (const std::size_t percent = name.find('%'); percent != std::string::npos) {
        const std::size_t end = name.find_first_not_of("0123456789", percent + 1);
        if (end != std::string::npos && name[end] == 'd' && end - percent <= 3) {
            return {percent, end + 1 - percent, end == percent + 1 ? 0 : std::stoul(name.substr(percent + 1))};
        }
    }
    const std::size_t at = std::min(name.find('#'), name.size());
    const std::size_t length = std::min(name.find_first_not_of('#', at), name.size()) - at;
    return {at, length, length};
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

OutputFile::OutputFile(const fs::path& path) : path_(path) {
    std::error_code error;
    const fs::path target = target_of(path, error);
    if (error) {
        fail(error.message());
    }
    if (fs::exists(target, error) && !fs::is_regular_file(target, error)) {
        fail("it is not a regular file; choose another path");
    }
    draft_ = temporary_path_in(target.parent_path());
    stream_.open(draft_, std::ios::binary);
    check_stream();
}

OutputFile::~OutputFile() {
    stream_.close();
    std::error_code ignored;
    fs::remove(draft_, ignored);
}

void OutputFile::fail(const std::string& reason) const {
    throw Error(fmt::format("cannot write {}: {}", path_text(path_), reason));
}

void OutputFile::check_stream() const {
    if (!stream_) {
        fail(std::generic_category().message(errno));
    }
}

void OutputFile::write(std::string_view bytes) {
    stream_.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
    check_stream();
}

void OutputFile::close() {
    if (stream_.is_open()) {
        stream_.close();
    }
    check_stream();
}

void OutputFile::commit() {
    close();
    replace_file(draft_, path_);
}

fs::path temporary_path_in(const fs::path& folder) {
    return folder / fmt::format(".mote-{:08x}.part", std::random_device()());
}

void replace_file(const fs::path& draft, const fs::path& path) {
    std::error_code error;
    const fs::path target = target_of(path, error);
    if (const fs::file_status existing = fs::status(target, error); !error) {
        fs::permissions(draft, existing.permissions(), error);
    }
    fs::rename(draft, target, error);
    if (error) {
        throw Error(fmt::format("cannot write {}: {}", path_text(path), error.message()));
    }
}

fs::path numbered_path(const fs::path& pattern, std::int64_t number) {
    std::string name = path_text(pattern.stem());
    const auto [at, length, digits] = find_number_placeholder(name);
    name = length == 0 ? fmt::format("{}_{:04}", name, number)
                       : name.replace(at, length, fmt::format("{:0{}}", number, digits));
    return pattern.parent_path() / text_path(name + path_text(pattern.extension()));
}

fs::path unnumbered_path(const fs::path& pattern) {
    std::string name = path_text(pattern.stem());
    const auto [at, length, digits] = find_number_placeholder(name);
    if (length == 0) {
        return pattern;
    }
    name.erase(at, length).erase(name.find_last_not_of("_-. ") + 1);
    return pattern.parent_path() / text_path((name.empty() ? "frames" : name) + path_text(pattern.extension()));
}

void check_writable(const fs::path& path) { const OutputFile trial(path); }

}  // namespace mote
