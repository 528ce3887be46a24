// From arguments to a running system.
#pragma once

#include "arguments.hpp"

namespace mote::app {

/// Whether EFFECT means a file: one that exists, or anything that looks like a path. Otherwise it is a preset.
bool names_file(const std::string& effect);
/// Whether there is such a preset or file.
bool names_effect(const std::string& effect);
/// As it is written.
Effect read_effect(const std::string& effect);
/// With the seed, parameters and filter that the flags give, but at its own size. In a scene of several effects, each
/// takes the parameters that it has.
Effect with_flags(Effect effect, const Arguments& arguments);
Effect prepare_effect(const Arguments& arguments);

/// A context with no display, if the backend needs one or would gain by it; or if drawing the scene would.
std::optional<Context> simulating_context(const Arguments& arguments);
std::optional<Context> drawing_context(const Effect& first, const Arguments& arguments);

/// At time 0, with any particles loaded. It tells the user of a slow path.
System start_system(Effect effect, const Arguments& arguments, const std::optional<Context>& context);

/// The further effects of a scene, at time 0. `-n` and `--load` are for the first effect alone.
std::vector<System> start_companions(const Arguments& arguments, const std::optional<Context>& context);
std::vector<System*> scene_of(System& first, std::vector<System>& companions);

/// How many particles are alive in a steady state.
std::int64_t population_of(const Effect& effect);
/// "1,000,000"
std::string grouped(std::int64_t number);

}  // namespace mote::app
