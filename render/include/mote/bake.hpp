// Effects as animated textures. docs/baking.md says what each option does.
#pragma once

#include <mote/renderer.hpp>

namespace mote {

struct BakeOptions {
    int frames = 64;
    int width = 256;  ///< of one cell, with its gutter
    int height = 256;
    int columns = 0;            ///< 0 is the squarest grid with no empty cell, or else near square
    std::optional<int> gutter;  ///< on each side; else 2, or 0 in a tile or a sequence
    bool sequence = false;      ///< numbered frames, which a "###" or "%03d" in the name asks for too
    bool premultiplied = false;
    double fps = 30;
    std::optional<double> start;  ///< else 0, or when a blended loop is steady
    int supersample = 2;
    double motion_blur = 0;  ///< the share of a frame that the shutter is open
    bool own_camera = false;
    bool loop = false;
    bool tile = false;
    bool normals = false;
    double normal_strength = 1;
    bool flip_green = false;
    bool motion = false;
    RendererKind renderer = RendererKind::automatic;
    SystemOptions system;
};

struct BakeReport {
    std::vector<std::filesystem::path> files;  ///< of a sequence, the first of each kind; the JSON is last
    View view;
    double motion_scale = 0;
    /// Where the time went, in seconds. The rest was spent on files.
    double framing = 0;
    double simulating = 0;
    double drawing = 0;
};

/// Writes a .png or .exr, any normal and motion maps, and a .json beside it. They appear together once all are whole.
/// Bad options are an InputError, and a path that cannot be written an Error, before anything is simulated.
BakeReport bake(const Effect& effect, const BakeOptions& options, const std::filesystem::path& path,
                const std::optional<Context>& context = {}, const Progress& progress = {});

/// Writes a transparent Renderer's light() pictures in the same way, with no gutter. Of the options, only `columns`,
/// `sequence`, `premultiplied` and `fps` count.
void save_flipbook(std::span<const LinearImage> frames, ToneMap tone_map, const BakeOptions& options,
                   const std::filesystem::path& path);

}  // namespace mote
