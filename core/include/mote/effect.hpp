#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mote/emitter.hpp>
#include <mote/error.hpp>
#include <mote/fluid.hpp>
#include <mote/forces.hpp>
#include <string_view>

namespace mote {

enum class Projection { perspective, orthographic };

struct Camera {
    Vector position{0, 0, 4};
    Vector target;
    Vector up{0, 1, 0};
    Projection projection = Projection::perspective;
    Scalar fov = 40;
    Scalar height = 2;
    bool operator==(const Camera&) const = default;
};

enum class Filter { nearest, bilinear };
enum class ToneMap { soft, none };

struct RenderSettings {
    double exposure = 1;
    Color background{0, 0, 0};
    Filter filter = Filter::bilinear;
    double trails = 0;
    double blur = 0;
    double bloom = 0;
    ToneMap tone_map = ToneMap::soft;
    bool dither = true;
    Vec3 sun{-1, 0.6, -0.6};
    Color sunlight{1, 0.9, 0.75};
    Color sky{0.25, 0.4, 0.65};
    double haze = 0;
    bool operator==(const RenderSettings&) const = default;
};

/// The bytes of a file that an effect names, or nothing if there is no such file.
using ReadFile = std::function<std::optional<std::string>(const std::string& name)>;

/// Where an effect came from. It locates errors and files, and takes no part in comparing effects.
struct Origin {
    std::string name;
    std::filesystem::path directory;  ///< files that the effect names are relative to this
    std::shared_ptr<const std::map<std::string, int>> lines;
    std::shared_ptr<const ReadFile> read_file;  ///< if set, files come from this instead
    bool operator==(const Origin& /*other*/) const { return true; }
};

using Parameter = std::variant<double, Vec3>;

/// A plain description, field for field an effect file. It is checked when a system is made from it.
struct Effect {
    std::int64_t seed = 1;
    double step_rate = 60;
    double prewarm = 0;
    bool planar = false;
    std::map<std::string, Parameter> parameters;
    std::vector<Emitter> emitters;
    std::vector<Force> forces;
    std::vector<Collider> colliders;
    Camera camera;
    RenderSettings render;
    Origin origin;
    std::optional<Fluid> fluid;
    bool operator==(const Effect&) const = default;
};

/// Reads TOML. Throws InputError with the name, line and cause.
Effect parse_effect(std::string_view text, const std::string& name = "effect",
                    const std::filesystem::path& directory = {});
Effect load_effect(const std::filesystem::path& path);

/// TOML that reads back as an equal effect. Keys at their defaults are left out.
std::string format_effect(const Effect& effect);
/// The file appears whole or not at all. Relative paths in it are rewritten to lead to the same files.
void save_effect(const Effect& effect, const std::filesystem::path& path);

/// Gives a declared parameter another value. Throws InputError if there is none of that name and type.
void set_parameter(Effect& effect, const std::string& name, const Parameter& value);

struct Preset {
    std::string_view name;
    std::string_view summary;
    std::string_view text;
};

const std::vector<Preset>& presets();
/// Throws InputError, with the nearest name, if there is no such preset.
const Preset& find_preset(std::string_view name);
Effect load_preset(std::string_view name);

struct EmitterNeeds {
    std::int64_t particles = 0;  ///< alive at once: the mean in a steady state, or a burst's peak
    std::int64_t capacity = 0;
    std::int64_t bytes = 0;  ///< on `cpu` and `cuda`; `gl` takes twice as much
};

/// Checks the effect and the files that it names, allocating no particles. One entry per emitter.
std::vector<EmitterNeeds> check_effect(const Effect& effect);

/// The memory that its fluid takes; 0 if it has none.
std::int64_t fluid_bytes(const Effect& effect);

/// Scales every emitter so that about `particles` are alive, keeping the picture as bright as it was.
Effect scale_effect(Effect effect, std::int64_t particles);

}  // namespace mote
