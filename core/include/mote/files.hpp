#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string_view>

namespace mote {

/// A file that appears whole or not at all: it is written beside its path, and renamed by commit().
class OutputFile {
public:
    /// Throws Error, as the other calls do, if the file cannot be written.
    explicit OutputFile(const std::filesystem::path& path);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;
    ~OutputFile();

    void write(std::string_view bytes);
    /// Ends the writing, so that commit() can no longer fail for want of room.
    void close();
    void commit();
    /// Where the bytes are until commit(), for another program to write.
    [[nodiscard]] const std::filesystem::path& draft() const { return draft_; }

private:
    [[noreturn]] void fail(const std::string& reason) const;
    void check_stream() const;

    std::filesystem::path path_;

    std::filesystem::path draft_;
    std::ofstream stream_;
};

/// Throws Error now if a file could not be written at this path later.
void check_writable(const std::filesystem::path& path);

/// Paths to and from UTF-8, as effects and messages hold them.
std::string path_text(const std::filesystem::path& path);
std::filesystem::path text_path(std::string_view text);

/// The number replaces "%04d" or "####" in the name, or else follows it.
std::filesystem::path numbered_path(const std::filesystem::path& pattern, std::int64_t number);

/// With its dot, in lower case.
std::string extension_of(const std::filesystem::path& path);

}  // namespace mote
