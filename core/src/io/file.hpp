// File helpers for the library's own use. The public ones are in <mote/files.hpp>.
#pragma once

#include <mote/files.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace mote {

/// An effect names a file that is built into the library as "mote:name".
inline constexpr std::string_view built_in_prefix = "mote:";
inline bool is_built_in(std::string_view file) { return file.starts_with(built_in_prefix); }

/// Removes the placeholder that numbered_path() would fill, if there is one, and any separators left at the name's end.
std::filesystem::path unnumbered_path(const std::filesystem::path& pattern);
/// Returns the number that `path` has where numbered_path() would put one. The rest of the name is not compared.
std::optional<std::int64_t> number_in_path(const std::filesystem::path& pattern, const std::filesystem::path& path);

/// The "Software" text of the PNG files that Mote writes, and the "software" attribute of its EXR files.
inline constexpr std::string_view picture_mark = "Mote";

/// Writes several files of one folder so that they appear together. They are first written to a hidden folder inside
/// it, which the destructor removes.
class OutputFolder {
public:
    /// Throws Error if nothing can be created in `folder`.
    explicit OutputFolder(std::filesystem::path folder);
    OutputFolder(const OutputFolder&) = delete;
    OutputFolder& operator=(const OutputFolder&) = delete;
    ~OutputFolder();

    /// Returns the path at which to write the file that will be called `name`.
    [[nodiscard]] std::filesystem::path draft(const std::filesystem::path& name) const;
    /// Moves the named drafts into place, in order. Throws Error, before moving any, if one may not be written.
    void commit(std::span<const std::filesystem::path> names) const;

private:
    std::filesystem::path folder_;
    std::unique_ptr<Draft> draft_;
};

/// Returns a file's bytes. Throws InputError if the file cannot be read or is longer than `limit` bytes.
std::string read_file(const std::filesystem::path& path, std::size_t limit);

}  // namespace mote
