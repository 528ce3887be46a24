#pragma once

#include <mote/mote.hpp>

namespace mote::app {

/// The effect being edited, and the file that it came from.
class Document {
public:
    /// `name` is a preset's or a file's.
    Document(const std::string& name, Effect opened);

    Effect effect;

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] bool has_edits() const { return effect != saved_; }
    /// Its file, or a name for one.
    [[nodiscard]] std::string suggested_path() const;
    /// What saving there would destroy, in words; empty if nothing.
    [[nodiscard]] std::string overwrite_warning(const std::filesystem::path& path) const;
    void save(const std::filesystem::path& path);
    /// Takes a new version of the file as both what is edited and what is saved.
    void replace(Effect reloaded);
    /// Whether another program has written the file since the last call.
    bool poll_file_change();

private:
    using FileStamp = std::pair<std::filesystem::file_time_type, std::uintmax_t>;
    [[nodiscard]] FileStamp stamp() const;

    std::string name_;
    std::filesystem::path path_;  // empty for a preset
    Effect saved_;
    FileStamp handled_stamp_;
    FileStamp polled_stamp_;
    FileStamp saved_stamp_;  // of the version that `saved_` is
};

}  // namespace mote::app
