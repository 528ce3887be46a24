// Atomic file output, and helpers for paths.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string_view>

namespace mote {

/// Writes a file atomically. The bytes go to a temporary file in the same folder, which commit() renames. If the object
/// is destroyed first, the temporary file is removed and any existing file is left as it was.
class OutputFile {
public:
    /// Throws Error, as write(), close() and commit() do, if the file cannot be written. The folder must exist. If
    /// `path` is a symbolic link, the file that it leads to is replaced.
    explicit OutputFile(const std::filesystem::path& path);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    /// Appends bytes to the temporary file.
    void write(std::string_view bytes);
    /// Flushes and closes the temporary file, so that commit() can no longer fail because the disk is full.
    void close();
    /// Closes the temporary file and renames it to the final path. Call this at most once.
    void commit();
    /// Returns the temporary file's path, so that another program can write the file before commit().
    [[nodiscard]] const std::filesystem::path& draft() const { return draft_; }

private:
    [[noreturn]] void fail(const std::string& reason) const;
    void check_stream() const;

    std::filesystem::path path_;

    std::filesystem::path draft_;
    std::ofstream stream_;
};

/// Throws Error if a file cannot be written at this path. Call it before long work, to fail early.
void check_writable(const std::filesystem::path& path);

/// Converts a path to UTF-8 with forward slashes, as effects and messages hold paths.
std::string path_text(const std::filesystem::path& path);
/// Converts UTF-8 text to a path.
std::filesystem::path text_path(std::string_view text);

/// Replaces a placeholder such as "%04d" or "####" in the file's name with `number`. Without a placeholder, the number
/// is appended, as in "name_0007.png".
std::filesystem::path numbered_path(const std::filesystem::path& pattern, std::int64_t number);

/// Returns the extension in lower case with its dot, or an empty string if there is none.
std::string extension_of(const std::filesystem::path& path);

}  // namespace mote
