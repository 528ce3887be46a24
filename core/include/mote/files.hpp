// Atomic file output, checks that an output destroys nothing, and helpers for paths.
#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

namespace mote {

class Draft;

/// Writes a file atomically. The bytes go to a temporary file in the same folder, which commit() renames. If the object
/// is destroyed first, the temporary file is removed and any existing file is left as it was.
class OutputFile {
public:
    /// Throws Error, as write(), close() and commit() do, if the file cannot be written. The folder must exist, and
    /// an existing file must not be read-only. If `path` is a symbolic link, the file that it leads to is replaced or
    /// created.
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
    [[nodiscard]] const std::filesystem::path& draft() const;

private:
    std::filesystem::path path_;
    std::unique_ptr<Draft> draft_;
};

/// Removes the temporary files of every save and bake that is in progress in this process, and makes those and all
/// later ones fail. It is for a program that is about to end without unwinding, such as after Ctrl-C. Any thread may
/// call it, but a signal handler may not.
void abandon_outputs();

/// Throws Error if a file cannot be written at this path. Call it before long work, to fail early.
void check_writable(const std::filesystem::path& path);

/// Decides whether an existing file may be replaced, when the program and not its user chose the file's name.
using MayReplace = std::function<bool(const std::filesystem::path&)>;

/// Checks that writing `path` would destroy nothing, and then calls check_writable(). Throws InputError if it is one of
/// `inputs`, through any link or spelling, or if it exists and `may_replace` is given and returns false.
void check_output(const std::filesystem::path& path, std::span<const std::filesystem::path> inputs,
                  const MayReplace& may_replace = {});
/// Checks the first `count` numbered_path()s of `pattern`, from 0, as check_output() does.
void check_numbered_outputs(const std::filesystem::path& pattern, std::int64_t count,
                            std::span<const std::filesystem::path> inputs, const MayReplace& may_replace = {});
/// Returns whether the file is one that save_png() or save_exr() wrote.
bool is_mote_picture(const std::filesystem::path& path);

/// Converts a path to UTF-8 with forward slashes, as effects and messages hold paths.
std::string path_text(const std::filesystem::path& path);
/// Converts UTF-8 text to a path.
std::filesystem::path text_path(std::string_view text);

/// Returns whether the file's name has a placeholder for a number, such as "%04d" or "####". A percent sign or a hash
/// that reads as part of the text is not one, as in "50%dark.png" and "fire #2.png".
bool has_number_placeholder(const std::filesystem::path& path);
/// Replaces a placeholder such as "%04d" or "####" in the file's name with `number`. Without a placeholder, the number
/// is appended, as in "name_0007.png".
std::filesystem::path numbered_path(const std::filesystem::path& pattern, std::int64_t number);

/// Returns the extension in lower case with its dot, or an empty string if there is none.
std::string extension_of(const std::filesystem::path& path);

}  // namespace mote
