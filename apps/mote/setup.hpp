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
/// Loads the first effect and applies the flags to it, including --particles.
Effect prepare_effect(const Arguments& arguments);

/// Creates a headless OpenGL context if the backend needs one or would run faster with one. Throws Error if a context
/// is needed and cannot be created.
std::optional<Context> context_for_simulation(const Arguments& arguments);
/// Like context_for_simulation(), but also creates a context if drawing the scene needs one or benefits from one.
std::optional<Context> context_for_drawing(const Effect& first, const Arguments& arguments);

/// Creates a system, prewarms it to time 0, and loads the particles from --load. If the backend has a note, such as
/// that it fell back to a slower path, the note is printed.
System start_system(Effect effect, const Arguments& arguments, const std::optional<Context>& context);

/// Starts a system at time 0 for each effect after the first. --particles and --load do not apply to these.
std::vector<System> start_extra_systems(const Arguments& arguments, const std::optional<Context>& context);
std::vector<System*> make_scene(System& first, std::vector<System>& extra_systems);

/// Returns how many particles are alive once the effect has reached a steady state.
std::int64_t steady_particle_count(const Effect& effect);
/// Formats a number with thousands separators, such as "1,000,000".
std::string format_count(std::int64_t number);

}  // namespace mote::app
