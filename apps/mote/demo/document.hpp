#pragma once

#include <mote/mote.hpp>

#include "demo/file_watch.hpp"

namespace mote::app {

/// The effect being edited, and the file that it came from.
class Document {
public:
    /// `name` is the preset's name or the file's path. `stored` is the effect as it is there, and `shown` is the same
    /// with the command line's flags applied.
    Document(const std::string& name, Effect stored, Effect shown);

    Effect effect;

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] bool has_edits() const { return effect != saved_; }
    /// Returns the effect's file, or NAME.toml for a preset.
    [[nodiscard]] std::string suggested_path() const;
    /// Returns a question that warns of what saving to `path` would destroy, or an empty string if nothing would be
    /// lost.
    [[nodiscard]] std::string overwrite_warning(const std::filesystem::path& path) const;
    /// Writes the effect. A key that a flag has set keeps its stored value, unless the user has edited it.
    void save(const std::filesystem::path& path);
    /// Adopts an effect reloaded from this version of the file, discarding any unsaved edits.
    void replace(Effect stored, Effect shown, const FileStamp& version);
    /// Returns true once for each change that another program makes to the file. Call it periodically.
    bool poll_file_change() { return watch_.poll(); }

private:
    /// Takes the file's present version as the one being edited.
    void adopt_file();

    std::string name_;
    std::filesystem::path path_;  // Empty for a preset.
    Effect stored_;               // The effect as it is in the file.
    Effect saved_;                // The effect as it was shown when it was last loaded or saved.
    FileStamp saved_stamp_;       // The version of the file that `stored_` corresponds to.
    FileWatch watch_;
};

}  // namespace mote::app
