#pragma once

#include <future>

#include "bake/frame.hpp"

namespace mote::baking {

/// The options with the grid, gutter and kind of output settled. Throws InputError.
BakeOptions resolve_options(BakeOptions options, const std::filesystem::path& path);

/// A bake's files. They are written in a folder beside their path, and moved out of it together.
class Flipbook {
public:
    /// Takes settled options. Throws Error if a file could not be written, or the atlas would not fit in memory.
    Flipbook(const BakeOptions& options, const std::filesystem::path& path, ToneMap tone_map);
    Flipbook(const Flipbook&) = delete;
    Flipbook& operator=(const Flipbook&) = delete;
    ~Flipbook();

    /// Encodes it while the next is drawn.
    void add(Frame frame);
    /// `loop` is how it loops, for the JSON. The progress may throw, up to the moment that the files appear.
    std::vector<std::filesystem::path> finish(std::string_view loop_kind, const Progress& progress);

    EncodeSettings settings;

private:
    struct Map {
        std::string_view kind;
        std::filesystem::path name;
        Image bytes;
        LinearImage floats;
    };

    [[nodiscard]] std::filesystem::path file_name(const Map& map, int frame) const;
    void write_cell(Map& map, const Raster& texels, int frame) const;
    void save(const Map& map, int frame) const;
    [[nodiscard]] std::string format_json(std::string_view loop_kind) const;

    BakeOptions options_;
    std::filesystem::path folder_;
    std::filesystem::path temp_folder_;
    std::filesystem::path json_name_;
    int rows_;
    int frames_added_ = 0;
    std::vector<Map> maps_;
    std::future<void> encoding_;
};

}  // namespace mote::baking
