#pragma once

#include <mote/mote.hpp>

namespace mote::app {

/// The effect being edited, and the file that it came from.
class Document {
public:
    /// `name` is the preset's name or the file's path that `opened` was loaded from.
    Document(const std::string& name, Effect opened);

    Effect effect;

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] bool has_edits() const { return effect != saved_; }
    /// Returns the effect's file, or NAME.toml for a preset.
    [[nodiscard]] std::string suggested_path() const;
    /// Returns a question that warns of what saving to `path` would destroy, or an empty string if nothing would be
    /// lost.
    [[nodiscard]] std::string overwrite_warning(const std::filesystem::path& path) const;
    void save(const std::filesystem::path& path);
    /// Adopts an effect reloaded from the file, discarding any unsaved edits.
    void replace(Effect reloaded);
    /// Returns true once for each change that another program makes to the file. Call it periodically.
    bool poll_file_change();

private:
    /// A file's modification time and size, which together identify a version of it.
    using FileStamp = std::pair<std::filesystem::file_time_type, std::uintmax_t>;
    [[nodiscard]] FileStamp stamp() const;

    std::string name_;
    std::filesystem::path path_;  // Empty for a preset.
    Effect saved_;                // The effect as it was last loaded or saved.
    FileStamp handled_stamp_;     // The newest version that was opened, saved, or reported as a change.
    FileStamp polled_stamp_;      // The version found by the previous poll.
    FileStamp saved_stamp_;       // The version that `saved_` corresponds to.
};

}  // namespace mote::app
