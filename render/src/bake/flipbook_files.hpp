// Names a bake's files, checks that they would destroy nothing, and moves them into place together.
#pragma once

#include <mote/bake.hpp>

#include "io/file.hpp"

namespace mote::baking {

/// Returns the files that an effect was read from: its own, and those that it names.
std::vector<std::filesystem::path> input_files(const Effect& effect);

class FlipbookFiles {
public:
    /// `options` must come from resolve_options(). Throws InputError if a file would replace one of `inputs`, or if one
    /// other than `path` itself would replace a file that Mote did not write. Throws Error if one is not writable.
    FlipbookFiles(const BakeOptions& options, std::filesystem::path path, std::vector<std::filesystem::path> inputs);

    /// Returns the kinds of map that the options ask for: "color", and then any of "normal" and "motion".
    [[nodiscard]] const std::vector<std::string_view>& kinds() const { return kinds_; }
    /// Returns the name of a map's file. `frame` matters only in a sequence.
    [[nodiscard]] std::filesystem::path name(std::string_view kind, int frame) const;
    [[nodiscard]] std::filesystem::path json_name() const;

    /// Calls `work` with the hidden path at which to write the file that will be called `name`. If it throws an Error,
    /// the message is made to name the file's destination, since that is the path that the user knows.
    void write(const std::filesystem::path& name, const std::function<void(const std::filesystem::path&)>& work) const;
    /// Moves all the files into place, and returns their paths as BakeReport::files lists them.
    [[nodiscard]] std::vector<std::filesystem::path> commit() const;

private:
    [[nodiscard]] std::filesystem::path pattern(std::string_view kind) const;
    [[nodiscard]] bool is_unmarked_map(std::string_view kind, const std::filesystem::path& file) const;
    void check() const;

    std::filesystem::path path_;
    std::vector<std::filesystem::path> inputs_;
    std::vector<std::string_view> kinds_;
    bool sequence_;
    int files_per_map_;
    std::optional<OutputFolder> drafts_;
};

}  // namespace mote::baking
