// Turns command-line arguments into effects, OpenGL contexts and running systems.
#pragma once

#include "arguments.hpp"

namespace mote::app {

/// Returns whether an EFFECT argument refers to a file: it is not a preset's name, and it exists or looks like a path.
bool refers_to_file(const std::string& effect);
/// Returns whether a preset or a file has this name.
bool effect_exists(const std::string& effect);
/// Loads the preset or file that an EFFECT argument names, with no flags applied.
Effect read_effect(const std::string& effect);
/// Applies --seed, --filter and --set, but not --particles. In a scene of several effects, a parameter is set on each
/// effect that declares it, and is an error only if none does.
Effect with_flag_overrides(Effect effect, const Arguments& arguments);
/// Loads every effect of the scene, and applies with_flag_overrides() to each.
std::vector<Effect> read_effects(const Arguments& arguments);
/// Returns the index of the effect that --particles scales, which is the first that has particles.
std::size_t effect_to_scale(std::span<const Effect> effects);
/// Applies --particles, if it was given.
std::vector<Effect> with_requested_count(std::vector<Effect> effects, const Arguments& arguments);
/// Loads every effect of the scene and applies all the flags, including --particles.
std::vector<Effect> prepare_effects(const Arguments& arguments);
/// Returns the files that the command reads, which no output may replace.
std::vector<std::filesystem::path> input_files(const Arguments& arguments, std::span<const Effect> effects);

/// Creates a headless OpenGL context if the backend needs one or would run faster with one. Throws Error if a context
/// is needed and cannot be created.
std::optional<Context> context_for_simulation(const Arguments& arguments);
/// Like context_for_simulation(), but also creates a context if drawing the scene needs one or benefits from one.
std::optional<Context> context_for_drawing(std::span<const Effect> effects, const Arguments& arguments);

/// Creates a system for each effect and puts it in its place, without running any prewarm. If the backend has a note,
/// such as that it fell back to a slower path, the note is printed.
std::vector<System> create_systems(std::span<const Effect> effects, const Arguments& arguments,
                                   const std::optional<Context>& context);
/// Reads the file that --load names, if there is one, and returns a function that gives its particles to a system. The
/// function names the file in its errors, and is empty without --load.
std::function<void(System&)> particle_loader(const Arguments& arguments);
/// Creates the systems, prewarms them to time 0, and gives the first the particles from --load.
std::vector<System> start_systems(std::span<const Effect> effects, const Arguments& arguments,
                                  const std::optional<Context>& context);
std::vector<System*> make_scene(std::vector<System>& systems);

/// Returns how many particles are alive once the effect has reached a steady state.
std::int64_t steady_particle_count(const Effect& effect);
/// Formats a number with thousands separators, such as "1,000,000".
std::string format_count(std::int64_t number);

}  // namespace mote::app
