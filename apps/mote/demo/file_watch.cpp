#include "demo/file_watch.hpp"

#include <utility>

namespace mote::app {

namespace fs = std::filesystem;

FileStamp stamp_of(const fs::path& path) {
    std::error_code missing;
    return {fs::last_write_time(path, missing), fs::file_size(path, missing)};
}

void FileWatch::watch(std::span<const fs::path> paths) {
    std::map<fs::path, Versions> files;
    for (const fs::path& path : paths) {
        const FileStamp now = stamp_of(path);
        files[path] = files_.contains(path) ? files_.at(path) : Versions{now, now};
    }
    files_ = std::move(files);
}

// A program may truncate a file before writing it, so a change counts only once two polls in a row agree.
bool FileWatch::poll() {
    bool changed = false;
    for (auto& [path, versions] : files_) {
        const FileStamp now = stamp_of(path);
        changed =
            (std::exchange(versions.polled, now) == now && std::exchange(versions.reported, now) != now) || changed;
    }
    return changed;
}

}  // namespace mote::app
