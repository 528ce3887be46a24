// Validates a bake's options, and writes its images and JSON description.
#pragma once

#include <future>

#include "bake/flipbook_files.hpp"
#include "bake/motion_store.hpp"

namespace mote::baking {

/// Returns the options with `columns`, `gutter`, `sequence` and `premultiplied` resolved for this path. Throws
/// InputError if the options or the extension are invalid.
BakeOptions resolve_options(BakeOptions options, const std::filesystem::path& path);

/// Writes a bake's files. The images go to a temporary folder beside their destination, and are moved into place
/// together by finish().
class Flipbook {
public:
    /// `options` must come from resolve_options(). Throws as FlipbookFiles does, or if the atlas would not fit in
    /// memory.
    Flipbook(const BakeOptions& options, const std::filesystem::path& path, ToneMap tone_map,
             std::vector<std::filesystem::path> inputs);
    Flipbook(const Flipbook&) = delete;
    Flipbook& operator=(const Flipbook&) = delete;
    ~Flipbook();

    /// Appends a frame. It is encoded on another thread while the caller draws the next one.
    void add(Frame frame);
    /// Returns whether the colour map would store nothing of the frames that have been added.
    [[nodiscard]] bool is_clear();
    /// Moves the files into place and returns their paths, as BakeReport::files lists them. `loop_kind` is the value of
    /// "loop" in the JSON. `progress` is called with 1 just before the files appear, and may throw to cancel.
    std::vector<std::filesystem::path> finish(std::string_view loop_kind, const Progress& progress);

    /// These settings may be changed only before the first add(). finish() sets the motion's scale.
    EncodeSettings settings;

private:
    // One output texture. Its image holds the whole atlas, or the current frame of a sequence.
    struct Map {
        std::string_view kind;  // "color", "normal" or "motion"
        Image bytes;            // for a PNG
        LinearImage floats;     // for an EXR
    };

    void wait_for_encoding();
    void store(Map& map, const Raster& texels, int frame) const;
    void write_cell(Map& map, const Raster& texels, int frame) const;
    void save(const Map& map, int frame) const;

    BakeOptions options_;
    FlipbookFiles files_;
    int rows_;
    int frames_added_ = 0;
    bool clear_ = true;
    std::vector<Map> maps_;
    std::optional<MotionStore> motion_;
    std::future<void> encoding_;
};

}  // namespace mote::baking
