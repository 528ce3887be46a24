// Bakes an effect into a flipbook: an animated texture stored as a grid of frames (an atlas) or as numbered files.
// docs/baking.md describes the output and how to use it in an engine.
#pragma once

#include <mote/renderer.hpp>

namespace mote {

struct BakeOptions {
    /// The number of frames, from 1 to 1,000,000. An atlas may be at most 16384 pixels on a side.
    int frames = 64;
    /// The size of one cell in pixels, including its gutter.
    int width = 256;
    int height = 256;
    /// The number of columns in the atlas. 0 chooses the squarest grid with no empty cell, or a near-square grid if
    /// that one would be more than four times as wide as high.
    int columns = 0;
    /// The padding inside each side of a cell, in pixels. The default is 2, or 0 for a tile or a sequence.
    std::optional<int> gutter;
    /// Writes one numbered file per frame instead of an atlas. A "###" or "%03d" in the file name does the same.
    bool sequence = false;
    /// Stores premultiplied instead of straight alpha in a PNG. An EXR is always premultiplied.
    bool premultiplied = false;
    /// Frames per second of effect time, from 0.01 to 1000.
    double fps = 30;
    /// The effect time at which the bake starts, in seconds. The default is 0, except that a blended loop waits for a
    /// steady population.
    std::optional<double> start;
    /// Each pixel averages this many samples along each axis, from 1 to 8.
    int supersample = 2;
    /// The fraction of a frame for which the shutter is open, from 0 to 1.
    double motion_blur = 0;
    /// Keeps the effect's camera as it is at the start, instead of moving it to fit the particles.
    bool own_camera = false;
    /// Makes the last frame lead into the first. Particles loop exactly. Fluids, very long lives and animations that do
    /// not repeat in the loop's length are cross-faded.
    bool loop = false;
    /// Bakes a 2D fluid with periodic sides from above, so that the picture tiles.
    bool tile = false;
    /// Also writes a normal map, with "_normal" added to the file name.
    bool normals = false;
    /// Multiplies the normal map's slopes, from 0 to 1000.
    double normal_strength = 1;
    /// Makes the normal map's green channel point down instead of up.
    bool flip_green = false;
    /// Also writes a motion vector map, with "_motion" added to the file name.
    bool motion = false;
    /// Overrides each emitter's renderer, as RendererOptions::renderer does.
    RendererKind renderer = RendererKind::automatic;
    /// Options for the systems that the bake creates. The bake sets `aspect` and `max_advance` itself.
    SystemOptions system;
};

struct BakeReport {
    /// The files that were written: the colour map, any normal and motion maps, then the JSON. For a sequence, only the
    /// first frame of each map is listed.
    std::vector<std::filesystem::path> files;
    /// The camera that the frames were drawn from.
    View view;
    /// The motion, in pixels per frame, that a channel value of 1 stands for. It is 0 without a motion map.
    double motion_scale = 0;
    /// For each emitter, the births that were dropped because it was full.
    std::vector<std::uint64_t> dropped;
    /// Wall-clock seconds spent on fitting the camera, simulating and drawing. The rest of the time went on files.
    double framing = 0;
    double simulating = 0;
    double drawing = 0;
};

/// Bakes `effect` to `path`, which ends in .png or .exr, and writes any normal and motion maps and a .json beside it.
/// The files appear together once all are complete. Before simulating anything, it throws Error for a path that cannot
/// be written, and InputError for bad options or if it would replace one of the effect's files, or a file other than
/// `path` that Mote did not write. If every frame turns out clear, it writes nothing, and throws an InputError that
/// names the cause.
///
/// Points, water, terrain and textured sprites that do not face the camera need a `context`. `progress` is called on
/// the calling thread with the fraction done, from 0 to 1. It may throw to cancel the bake, which leaves existing files
/// as they were. No argument is kept after the call returns.
BakeReport bake(const Effect& effect, const BakeOptions& options, const std::filesystem::path& path,
                const std::optional<Context>& context = {}, const Progress& progress = {});

/// Writes frames that the caller has drawn as a flipbook with no gutter, and a .json beside it. The frames are light()
/// pictures from a transparent Renderer, all of one size. Only `columns`, `sequence`, `premultiplied` and `fps` are
/// read from `options`. It throws as bake() does.
void save_flipbook(std::span<const LinearImage> frames, ToneMap tone_map, const BakeOptions& options,
                   const std::filesystem::path& path);

}  // namespace mote
