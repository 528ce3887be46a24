#include "io/file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <mote/error.hpp>
#include <random>

namespace mote {

namespace fs = std::filesystem;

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
    // A pipe has no size, and is read until it passes the limit.
    std::error_code no_size;
    const std::uintmax_t size = fs::file_size(path, no_size);
    bool too_long = !no_size && size > limit;
    std::string bytes;
    bytes.reserve(no_size || too_long ? 0 : size);
    std::array<char, 65536> piece{};
    while (stream && !too_long) {
        stream.read(piece.data(), piece.size());
        bytes.append(piece.data(), static_cast<std::size_t>(stream.gcount()));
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
    // Through a symbolic link, the file that it leads to is replaced.
    target_ = fs::weakly_canonical(fs::absolute(path, error), error);
    if (error) {
        fail(error.message());
    }
    if (fs::exists(target_, error) && !fs::is_regular_file(target_, error)) {
        fail("it is not a regular file");
    }
    draft_ = target_.parent_path() / fmt::format(".mote-{:08x}.part", std::random_device()());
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

void OutputFile::commit() {
    stream_.close();
    check_stream();
    std::error_code error;
    if (const fs::file_status earlier = fs::status(target_, error); !error) {
        fs::permissions(draft_, earlier.permissions(), error);
    }
    fs::rename(draft_, target_, error);
    if (error) {
        fail(error.message());
    }
}

void check_writable(const fs::path& path) { const OutputFile trial(path); }

}  // namespace mote
