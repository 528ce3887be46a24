// Notices when another program changes a file.
#pragma once

#include <filesystem>
#include <map>
#include <span>

namespace mote::app {

/// A file's modification time and size, which together identify a version of it. A missing file has a stamp too.
using FileStamp = std::pair<std::filesystem::file_time_type, std::uintmax_t>;
FileStamp stamp_of(const std::filesystem::path& path);

/// Watches a list of files that may change from one poll to the next.
class FileWatch {
public:
    /// Replaces the list. A file that is new to it is watched from its present version.
    void watch(std::span<const std::filesystem::path> paths);
    /// Returns true once for each change to the files. Call it periodically.
    bool poll();

private:
    struct Versions {
        FileStamp reported;  // The version that watching started from, or that was last reported as a change.
        FileStamp polled;    // The version that the previous poll found.
    };

    std::map<std::filesystem::path, Versions> files_;
};

}  // namespace mote::app
