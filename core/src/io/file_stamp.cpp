#include "io/file_stamp.hpp"

#include <chrono>

#ifndef _WIN32
#include <sys/stat.h>
#endif

namespace mote {

constexpr std::chrono::seconds settling_time{3};

#ifdef _WIN32

std::optional<FileStamp> settled_stamp(const std::filesystem::path& path) {
    std::error_code missing;
    const std::filesystem::file_time_type written = std::filesystem::last_write_time(path, missing);
    if (missing || written + settling_time > std::filesystem::file_time_type::clock::now()) {
        return std::nullopt;
    }
    return FileStamp{static_cast<std::uint64_t>(written.time_since_epoch().count()),
                     std::filesystem::file_size(path, missing)};
}

#else

// The inode and the time of its last change reveal a file that was moved or copied here with its old size and date.
std::optional<FileStamp> settled_stamp(const std::filesystem::path& path) {
    using Clock = std::chrono::system_clock;
    struct stat status {};
    if (stat(path.c_str(), &status) != 0 || Clock::from_time_t(status.st_ctime) + settling_time > Clock::now()) {
        return std::nullopt;
    }
    const auto word = [](auto value) { return static_cast<std::uint64_t>(value); };
    return FileStamp{word(status.st_mtime), word(status.st_size), word(status.st_ctime), word(status.st_dev),
                     word(status.st_ino)};
}

#endif

}  // namespace mote
