// From arguments to a running system.
#pragma once

#include "arguments.hpp"

namespace mote::app {

/// Whether EFFECT means a file: one that exists, or anything that looks like a path. Otherwise it is a preset.
bool refers_to_file(const std::string& effect);
/// Whether there is such a preset or file.
bool effect_exists(const std::string& effect);
/// As it is written.
Effect read_effect(const std::string& effect);
/// With the seed, parameters and filter that the flags give, but at its own size. In a scene of several effects, each
/// takes the parameters that it has.
Effect with_flag_overrides(Effect effect, const Arguments& arguments);
Effect prepare_effect(const Arguments& arguments);

/// A context with no display, if the backend needs one or would gain by it; or if drawing the scene would.
std::optional<Context> context_for_simulation(const Arguments& arguments);
std::optional<Context> context_for_drawing(const Effect& first, const Arguments& arguments);

/// At time 0, with any particles loaded. It tells the user of a slow path.
System start_system(Effect effect, const Arguments& arguments, const std::optional<Context>& context);

/// The further effects of a scene, at time 0. `-n` and `--load` are for the first effect alone.
std::vector<System> start_extra_systems(const Arguments& arguments, const std::optional<Context>& context);
std::vector<System*> make_scene(System& first, std::vector<System>& extra_systems);

/// How many particles are alive in a steady state.
std::int64_t steady_particle_count(const Effect& effect);
/// "1,000,000"
std::string format_count(std::int64_t number);

}  // namespace mote::app
