// The subcommands that write files: render, bake and dump.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <future>

#include "commands.hpp"
#include "dropped_births.hpp"
#include "setup.hpp"
#include "terminal.hpp"
#include "video.hpp"

namespace mote::app {
namespace {

namespace fs = std::filesystem;

// Encodes and writes one picture on another thread while the next is drawn.
class AsyncImageWriter {
public:
    void save(Renderer& renderer, const fs::path& path) {
        finish();
        saving_ = renderer.options().keep_light ? std::async(std::launch::async, save_exr, renderer.light(), path)
                                                : std::async(std::launch::async, save_png, renderer.image(), path);
    }

    // Waits for the picture being written, and rethrows any error from writing it.
    void finish() {
        if (saving_.valid()) {
            saving_.get();
        }
    }

private:
    std::future<void> saving_;
};

// Advances the scene by one output frame and draws it. Trails and ribbons build up from earlier draws, so a scene that
// has them is drawn at least once per step, as in a window, however low the output frame rate is.
void advance_frame(std::span<System* const> scene, Renderer& renderer, double seconds) {
    int draws = 1;
    for (const System* system : scene) {
        const Effect& effect = system->effect();
        draws = picture_memory(effect) > 0
                    ? std::max(draws, static_cast<int>(std::ceil(seconds * effect.step_rate - 1e-6)))
                    : draws;
    }
    for (int i = 0; i < draws; ++i) {
        advance_all(scene, seconds / draws);
        renderer.draw(scene);
    }
}

fs::path required_output_path(const Arguments& arguments, std::string_view example) {
    if (arguments.output.empty()) {
        throw InputError(fmt::format("'{}' needs a file to write, such as -o {}", arguments.command, example));
    }
    return text_path(arguments.output);
}

}  // namespace

void render_command(const Arguments& arguments) {
    // Check the output first, so that a bad path or format fails before any time is spent simulating.
    const fs::path path = required_output_path(arguments, "out.png");
    const std::string extension = extension_of(path);
    const bool is_video = VideoWriter::supports(extension);
    if (!is_video && extension != ".png" && extension != ".exr") {
        throw InputError(fmt::format(
            "cannot write {}: a picture ends in .png or .exr, and a video in .mp4, .mkv, .mov, .webm or .gif",
            arguments.output));
    }
    if (is_video && !arguments.duration) {
        throw InputError("a video needs a length in seconds, such as --duration 5");
    }
    const std::vector<Effect> effects = prepare_effects(arguments);
    const std::int64_t frames = std::max(std::llround(arguments.duration.value_or(0) * arguments.fps), 1LL);
    const bool numbered = arguments.duration && !is_video;
    numbered ? check_numbered_outputs(path, frames, input_files(arguments, effects), is_mote_picture)
             : check_output(path, input_files(arguments, effects));
    std::optional<VideoWriter> video;
    if (is_video) {
        video.emplace(path, arguments.picture, arguments.fps);
    }

    const std::optional<Context> context = context_for_drawing(effects, arguments);
    // Set the cap on one advance() to a whole frame, so that a low frame rate loses no simulated time.
    Arguments uncapped = arguments;
    uncapped.system.max_advance = 1 / arguments.fps;
    uncapped.picture.keep_light = extension == ".exr";
    Renderer renderer(uncapped.picture, context);
    std::vector<System> systems = start_systems(effects, uncapped, context);
    const std::vector<System*> scene = make_scene(systems);
    {
        ProgressBar bar("Simulating");
        renderer.draw_at(scene, arguments.time.value_or(arguments.duration || !arguments.load.empty() ? 0 : 2), bar);
    }
    ProgressBar bar("Rendering");
    AsyncImageWriter image_writer;
    for (std::int64_t frame = 0; frame < frames; ++frame) {
        if (frame != 0) {
            advance_frame(scene, renderer, 1 / arguments.fps);
        }
        bar.update(static_cast<double>(frame) / static_cast<double>(frames));
        video ? video->add(renderer.image())
              : image_writer.save(renderer, numbered ? numbered_path(path, frame) : path);
    }
    video ? video->finish() : image_writer.finish();
    erase_progress_bar();
    report_dropped_births(arguments, scene);
}

void bake_command(const Arguments& arguments) {
    const fs::path path = required_output_path(arguments, "atlas.png");
    const std::vector<Effect> effects = prepare_effects(arguments);
    const Effect& effect = effects[0];
    BakeOptions options = arguments.bake;
    options.system = arguments.system;
    options.renderer = arguments.picture.renderer;
    const std::optional<Context> context = context_for_drawing(effects, arguments);
    const BakeReport report = [&] {
        ProgressBar bar("Baking");
        return bake(effect, options, path, context, bar);
    }();
    report_dropped_births(arguments.effects[0].name, effect, report.dropped);
    for (const fs::path& file : report.files) {
        fmt::print("Wrote {}\n", path_text(file));
    }
}

void dump_command(const Arguments& arguments) {
    const fs::path path = required_output_path(arguments, "out.csv");
    const bool to_stdout = path == "-";
    const DumpFormat format = to_stdout ? DumpFormat::csv : dump_format(path);
    const std::vector<Effect> effects = prepare_effects(arguments);
    if (arguments.grid && (!effects[0].fluid || format != DumpFormat::npy)) {
        throw InputError("--grid needs an effect with a [fluid], and a file that ends in .npy");
    }
    if (!to_stdout) {
        check_output(path, input_files(arguments, effects));
    }
    std::vector<System> systems = start_systems(effects, arguments, context_for_simulation(arguments));
    System& system = systems[0];
    {
        ProgressBar bar("Simulating");
        system.seek(arguments.time.value_or(0), bar);
    }
    report_dropped_births(arguments, make_scene(systems));
    if (arguments.grid) {
        save_grid(system.read_fluid(), path);
        return;
    }
    const Particles particles = system.read({.styles = arguments.styles, .looks = format == DumpFormat::ply});
    ProgressBar bar("Writing");
    to_stdout ? write_particles(particles, format, write_to_stdout) : save_particles(particles, path, bar);
}

}  // namespace mote::app
