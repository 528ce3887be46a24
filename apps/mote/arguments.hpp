// The options of the `mote` program, and the parser that reads them from the command line.
#pragma once

#include <mote/mote.hpp>

namespace mote::app {

/// An EFFECT or EFFECT@x,y,z argument: a preset's name or a file's path, and its position in the scene.
struct PlacedEffect {
    std::string name;
    Vec3 position;
};

/// The parsed command line. An empty optional means that its flag was not given.
struct Arguments {
    std::string command;                ///< The subcommand, which is "run" if none was given.
    std::vector<PlacedEffect> effects;  ///< The effects of the scene. There is always at least one.
    std::optional<std::int64_t> particles;
    std::optional<std::int64_t> seed;
    std::vector<std::pair<std::string, Parameter>> parameters;
    std::optional<Filter> filter;
    std::string load;
    SystemOptions system{.cuda_from = 0};  ///< The automatic backend may use CUDA for an effect of any size.
    RendererOptions picture;
    std::string output;
    std::optional<double> time;      ///< In seconds.
    std::optional<double> duration;  ///< In seconds.
    double fps = 60;
    std::optional<std::int64_t> frames;
    bool benchmark = false;
    bool styles = false;
    bool grid = false;
    BakeOptions bake;
};

/// Parses the command line, or prints the help or the version and returns nothing. Throws InputError for bad usage.
std::optional<Arguments> parse_arguments(int argc, const char* const* argv);

/// The values of --backend, indexed by BackendKind.
inline constexpr std::array<std::string_view, 4> backend_names{"auto", "cuda", "gl", "cpu"};

}  // namespace mote::app
