// Atomic output: files are written under hidden names, and renamed once they are whole.
#include <fmt/format.h>

#include <atomic>
#include <cerrno>
#include <fstream>
#include <limits>
#include <mote/error.hpp>
#include <mutex>
#include <random>
#include <set>
#include <vector>

#include "io/file.hpp"

#ifndef _WIN32
#include <unistd.h>
#endif

namespace mote {

namespace fs = std::filesystem;

namespace {

// The drafts that exist in this process. The mutex is also held while drafts are renamed, so that abandon_outputs()
// comes either before or after all the files of one commit.
struct Registry {
    std::mutex mutex;
    std::set<Draft*> drafts;
    std::atomic<bool> abandoned = false;
};

// The registry is never destroyed, because another thread may use it while the program exits.
Registry& registry() {
    static Registry& instance = *new Registry;
    return instance;
}

[[noreturn]] void fail(const fs::path& path, const std::string& reason) {
    throw Error(fmt::format("cannot write {}: {}", path_text(path), reason));
}

void check_not_abandoned(const fs::path& path) {
    if (registry().abandoned) {
        fail(path, "the program is ending");
    }
}

// Follows symbolic links to the file that writing to `path` replaces or creates.
fs::path follow_links(const fs::path& path) {
    constexpr int max_links = 40;
    std::error_code error;
    fs::path target = fs::absolute(path, error);
    std::error_code missing;
    for (int links = 0; !error && fs::is_symlink(target, missing); ++links) {
        if (links == max_links) {
            fail(path, "its symbolic links form a loop");
        }
        target = target.parent_path() / fs::read_symlink(target, error);
    }
    if (error) {
        fail(path, error.message());
    }
    return target;
}

// A file that nobody may write counts as read-only even for the superuser, whom the system would let through.
bool is_read_only([[maybe_unused]] const fs::path& path, fs::perms permissions) {
#ifndef _WIN32
    if (access(path.c_str(), W_OK) != 0) {
        return true;
    }
#endif
    return (permissions & (fs::perms::owner_write | fs::perms::group_write | fs::perms::others_write)) ==
           fs::perms::none;
}

// Returns the file that writing to `path` replaces or creates, and throws if it may not be replaced. A rename asks only
// for the folder's permission, so the file's own is checked here.
fs::path checked_target(const fs::path& path) {
    fs::path target = follow_links(path);
    std::error_code error;
    const fs::file_status status = fs::status(target, error);
    if (status.type() == fs::file_type::not_found) {
        return target;
    }
    if (error) {
        fail(path, error.message());
    }
    if (!fs::is_regular_file(status)) {
        fail(path, "it is not a regular file; choose another path");
    }
    if (is_read_only(target, status.permissions())) {
        fail(path, "it is read-only; make it writable, or choose another path");
    }
    return target;
}

// A finished file, the file that it replaces, and the path by which the user knows that one.
struct Replacement {
    fs::path draft;
    fs::path target;
    fs::path path;
};

// Renames finished files to their targets. Each keeps the permissions of the file that it replaces.
void replace_files(std::span<const Replacement> replacements) {
    const std::scoped_lock lock(registry().mutex);
    for (const auto& [draft, target, path] : replacements) {
        std::error_code error;
        if (const fs::file_status existing = fs::status(target, error); !error) {
            fs::permissions(draft, existing.permissions(), error);
        }
        fs::rename(draft, target, error);
        if (error) {
            fail(path, error.message());
        }
    }
}

}  // namespace

// A hidden file or folder, which is removed by the destructor or by abandon_outputs(). Errors name `destination`.
class Draft {
public:
    enum class Kind { file, folder };

    Draft(Kind kind, const fs::path& folder, fs::path destination)
        : path(folder / fmt::format(".mote-{:08x}.part", std::random_device()())),
          destination_(std::move(destination)) {
        const std::scoped_lock lock(registry().mutex);
        check_not_abandoned(destination_);
        if (kind == Kind::file) {
            stream_.open(path, std::ios::binary);
            check_stream();
        } else if (std::error_code error; !fs::create_directory(path, error)) {
            fail(destination_, error.message());
        }
        registry().drafts.insert(this);
    }
    Draft(const Draft&) = delete;
    Draft& operator=(const Draft&) = delete;

    ~Draft() {
        const std::scoped_lock lock(registry().mutex);
        remove();
        registry().drafts.erase(this);
    }

    // The bytes are written in pieces, so that abandon_outputs() never waits long for the stream.
    void write(std::string_view bytes) {
        constexpr std::size_t piece_bytes = std::size_t{1} << 20U;
        for (std::size_t at = 0; at < bytes.size(); at += piece_bytes) {
            check_not_abandoned(destination_);
            const std::string_view piece = bytes.substr(at, piece_bytes);
            const std::scoped_lock lock(stream_mutex_);
            stream_.write(piece.data(), static_cast<std::streamsize>(piece.size()));
            check_stream();
        }
    }

    void close() {
        const std::scoped_lock lock(stream_mutex_);
        if (stream_.is_open()) {
            stream_.close();
        }
        check_stream();
    }

    // The stream is closed first, because Windows cannot remove an open file.
    void remove() {
        const std::scoped_lock lock(stream_mutex_);
        stream_.close();
        std::error_code ignored;
        fs::remove_all(path, ignored);
    }

    const fs::path path;

private:
    void check_stream() const {
        if (!stream_) {
            fail(destination_, std::generic_category().message(errno));
        }
    }

    fs::path destination_;
    std::mutex stream_mutex_;
    std::ofstream stream_;
};

OutputFile::OutputFile(const fs::path& path)
    : path_(path), draft_(std::make_unique<Draft>(Draft::Kind::file, checked_target(path).parent_path(), path)) {}
OutputFile::~OutputFile() = default;

void OutputFile::write(std::string_view bytes) { draft_->write(bytes); }
void OutputFile::close() { draft_->close(); }
const fs::path& OutputFile::draft() const { return draft_->path; }

void OutputFile::commit() {
    close();
    const Replacement replacement{draft(), checked_target(path_), path_};
    replace_files({&replacement, 1});
}

OutputFolder::OutputFolder(fs::path folder)
    : folder_(std::move(folder)),
      draft_(std::make_unique<Draft>(Draft::Kind::folder, folder_, folder_.empty() ? "." : folder_)) {}
OutputFolder::~OutputFolder() = default;

fs::path OutputFolder::draft(const fs::path& name) const { return draft_->path / name; }

void OutputFolder::commit(std::span<const fs::path> names) const {
    std::vector<Replacement> replacements;
    std::vector<std::unique_ptr<OutputFile>> copies;
    for (const fs::path& name : names) {
        const fs::path path = folder_ / name;
        replacements.push_back({draft(name), checked_target(path), path});
        // A link may lead to another file system, which a rename cannot reach, so its draft is copied there first.
        if (std::error_code error; fs::is_symlink(path, error)) {
            OutputFile& copy = *copies.emplace_back(std::make_unique<OutputFile>(path));
            copy.write(read_file(draft(name), std::numeric_limits<std::size_t>::max()));
            copy.close();
            replacements.back().draft = copy.draft();
        }
    }
    replace_files(replacements);
}

void abandon_outputs() {
    registry().abandoned = true;
    const std::scoped_lock lock(registry().mutex);
    for (Draft* draft : registry().drafts) {
        draft->remove();
    }
}

void check_writable(const fs::path& path) { const OutputFile trial(path); }

}  // namespace mote
