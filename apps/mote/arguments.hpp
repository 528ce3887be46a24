// The command line.
#pragma once

#include <mote/mote.hpp>

namespace mote::app {

/// An EFFECT, and where "@x,y,z" after it puts it.
struct PlacedEffect {
    std::string effect;
    Vec3 position;
};

struct Arguments {
    std::string command;
    std::string effect;
    Vec3 position;
    std::vector<PlacedEffect> extra_effects;  // further effects in the same scene
    std::optional<std::int64_t> particles;
    std::optional<std::int64_t> seed;
    std::vector<std::pair<std::string, Parameter>> parameters;
    std::optional<Filter> filter;
    std::string load;
    SystemOptions system{.cuda_from = 0};
    RendererOptions picture;
    std::string output;
    std::optional<double> time;
    std::optional<double> duration;
    double fps = 60;
    std::optional<std::int64_t> frames;
    bool benchmark = false;
    bool styles = false;
    bool grid = false;
    BakeOptions bake;
};

/// Empty once it has printed help or the version. Throws InputError for bad usage.
std::optional<Arguments> parse_arguments(int argc, const char* const* argv);

inline constexpr std::array<std::string_view, 4> backend_names{"auto", "cuda", "gl", "cpu"};

}  // namespace mote::app
