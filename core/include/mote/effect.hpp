// An effect's description, and the functions that read, write, check and scale one.
// Lengths are in your own unit ("units"). A Scalar or Vector may be an expression. Numbers must lie within -1e9 to 1e9
// unless their comment gives another range.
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

/// The effect's own camera. Mote's renderer uses it, and a ViewCollider follows its edges.
struct Camera {
    Vector position{0, 0, 4};  ///< The eye, in units. It must differ from `target`.
    Vector target;             ///< The point looked at, in units.
    Vector up{0, 1, 0};        ///< The direction that is up on screen; not zero.
    Projection projection = Projection::perspective;
    Scalar fov = 40;    ///< The vertical angle in perspective: 0.01 to 179 degrees.
    Scalar height = 2;  ///< The orthographic view's height in units; 1e-6 or more.
    bool operator==(const Camera&) const = default;
};

/// How a splat is spread over pixels. Bilinear splats do not shimmer, and nearest ones are faster.
enum class Filter { nearest, bilinear };
/// `soft` rolls bright light off to white, and `none` clips it.
enum class ToneMap { soft, none };

/// How Mote's renderer makes a finished picture, and the light on terrain and water.
struct RenderSettings {
    double exposure = 1;        ///< Multiplies the particles' light before tone mapping; 0 to 1e6.
    Color background{0, 0, 0};  ///< The colour behind the particles; each channel 0 to 1.
    Filter filter = Filter::bilinear;
    double trails = 0;  ///< Seconds in which a trail fades to 1/e; 0 (none) to 10.
    double blur = 0;    ///< A Gaussian's sigma in pixels, at a height of 720; 0 to 16.
    double bloom = 0;   ///< The fraction of light that is spread into a glow; 0 to 1.
    ToneMap tone_map = ToneMap::soft;
    bool dither = true;            ///< Hides the steps between 8-bit levels.
    Vec3 sun{-1, 0.6, -0.6};       ///< Points towards the sun that lights terrain and water; not zero.
    Color sunlight{1, 0.9, 0.75};  ///< The sun's colour; 0 to 1e6.
    Color sky{0.25, 0.4, 0.65};    ///< The sky's colour, in shadows and reflections; 0 to 1e6.
    double haze = 0;               ///< How fast terrain and water fade with distance, in 1/units; 0 or more.
    bool operator==(const RenderSettings&) const = default;
};

/// Supplies the bytes of a file that an effect names, or returns nothing if there is no such file. `name` is as the
/// effect spells it; built-in "mote:" files are never requested.
/// The callback may run in any call that checks, scales, creates or edits a system from the effect or a copy of it, on
/// that call's thread, so what it captures must outlive them all. It may call Mote, though not to change or destroy the
/// system that is being edited. A file is not requested again while a system still holds its contents.
using ReadFile = std::function<std::optional<std::string>(const std::string& name)>;

/// Where an effect came from. It locates errors and files, and is ignored when effects are compared.
struct Origin {
    /// Begins each error message about the effect; usually the file's path.
    std::string name;
    /// The files that the effect names are relative to this folder. Empty means the working directory.
    std::filesystem::path directory;
    /// Maps a key's path, such as "emitter[0].rate", to its line in the file. May be null.
    std::shared_ptr<const std::map<std::string, int>> lines;
    /// If this is not null, files come from it instead of from `directory`.
    std::shared_ptr<const ReadFile> read_file;
    bool operator==(const Origin& /*other*/) const { return true; }
};

/// The value of a named parameter: a `float` or a `vec3` in expressions.
using Parameter = std::variant<double, Vec3>;

/// A plain description of an effect, with the same fields as an effect file. A system validates and copies it. It needs
/// at least one emitter, a fluid or a terrain.
struct Effect {
    std::int64_t seed = 1;                        ///< Seeds the random numbers and the noise; 0 to 4294967295.
    double step_rate = 60;                        ///< Simulation steps per second; 1 to 10000.
    double prewarm = 0;                           ///< Seconds that are simulated before time 0; 0 to 3600.
    bool planar = false;                          ///< Keeps every particle in the plane z = 0.
    std::map<std::string, Parameter> parameters;  ///< Values that expressions use by name; at most 1000.
    std::vector<Emitter> emitters;                ///< At most 10000.
    std::vector<Force> forces;                    ///< At most 1000.
    std::vector<Collider> colliders;              ///< At most 1000.
    Camera camera;
    RenderSettings render;
    Origin origin;
    std::optional<Fluid> fluid;
    bool operator==(const Effect&) const = default;
};

/// Parses and validates TOML text, which need not outlive the call. `name` appears in error messages, and the files
/// that the effect names are relative to `directory`. Throws InputError with the name, line and cause. Expressions and
/// files are checked later, by check_effect() or when a system is created.
Effect parse_effect(std::string_view text, const std::string& name = "effect",
                    const std::filesystem::path& directory = {});
/// Reads an effect file of at most 16 MiB, as parse_effect() does. Throws InputError if the file cannot be read.
Effect load_effect(const std::filesystem::path& path);

/// Returns TOML that parses back to an equal effect, omitting keys that have their default values. Throws InputError if
/// the effect is not valid.
std::string format_effect(const Effect& effect);
/// Writes format_effect()'s text atomically, with relative paths rewritten to lead to the same files from the new
/// folder. Throws Error if the file cannot be written.
void save_effect(const Effect& effect, const std::filesystem::path& path);

/// Returns the files on disk that the effect reads: its textures, meshes, images and fields, each once, whether or not
/// they exist. The list omits the effect's own file, and is empty if `origin.read_file` supplies the files. Creating a
/// system, or calling System::set_effect(), loads again whichever of them have changed.
std::vector<std::filesystem::path> effect_files(const Effect& effect);

/// Mote keeps the most recently used files in memory, decoded, so that creating an effect again is quick: up to 512 MiB
/// of them, and 64 MiB of terrain. This frees those that no system or PreparedEffect is using.
void clear_asset_cache();

/// Returns whether any of the effect's expressions reads `pointer`, `pointer_velocity` or `pointer_down`, and so
/// whether System::set_pointer() can matter. Throws InputError if an expression is not valid.
bool uses_pointer(const Effect& effect);

/// Changes the value of a declared parameter. Throws InputError if the effect has no parameter of that name and type,
/// or if the value is out of range.
void set_parameter(Effect& effect, const std::string& name, const Parameter& value);

/// An effect that is built into the library. Its strings are valid for as long as the library is loaded.
struct Preset {
    std::string_view name;
    std::string_view summary;  ///< A one-line description.
    std::string_view text;     ///< The effect's TOML.
};

/// Returns all the presets. The library owns the list.
const std::vector<Preset>& presets();
/// Throws InputError, suggesting any close name, if there is no such preset.
const Preset& find_preset(std::string_view name);
/// Parses the preset that find_preset() finds.
Effect load_preset(std::string_view name);

/// An emitter's expected population and memory.
struct EmitterNeeds {
    std::int64_t particles = 0;  ///< Particles alive at once: the mean in a steady state, or a burst's peak.
    std::int64_t capacity = 0;   ///< The slots that the emitter starts with.
    std::int64_t bytes = 0;      ///< The particles' memory on `cpu` and `cuda`; `gl` takes twice as much.
};

/// Checks the effect, its expressions and the files that it names, without allocating particles. Returns one entry per
/// emitter, or throws InputError. estimate_memory(), in <mote/memory.hpp>, also counts what files and drawing take.
std::vector<EmitterNeeds> check_effect(const Effect& effect);

/// Returns the bytes that the effect's fluid needs, or 0 if the effect has no fluid.
std::int64_t fluid_bytes(const Effect& effect);

/// Scales every emitter so that about `particles` (1 to 1e9) are alive. Additive particles are dimmed and the others
/// shrunk, to keep the picture as bright as it was. Throws InputError if there is no count, rate or burst to scale.
Effect scale_effect(Effect effect, std::int64_t particles);

}  // namespace mote
