#include "setup.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "terminal.hpp"

namespace mote::app {
namespace {

// Creates a headless context, or throws an Error whose message starts with `why`.
Context required_context(std::string_view why) {
    try {
        return Context::headless();
    } catch (const Error& error) {
        throw Error(fmt::format("{}: {}", why, error.what()));
    }
}

std::optional<Context> optional_context(Context::Driver driver) {
    try {
        return Context::headless(driver);
    } catch (const Error&) {
        return std::nullopt;
    }
}

}  // namespace

bool refers_to_file(const std::string& effect) {
    std::error_code ignored;
    const bool preset = std::ranges::count(presets(), effect, &Preset::name) != 0;
    return !preset &&
           (effect.find_first_of("./\\") != std::string::npos || std::filesystem::exists(text_path(effect), ignored));
}

bool effect_exists(const std::string& effect) {
    std::error_code ignored;
    return std::ranges::count(presets(), effect, &Preset::name) != 0 ||
           std::filesystem::exists(text_path(effect), ignored);
}

Effect read_effect(const std::string& effect) {
    return refers_to_file(effect) ? load_effect(text_path(effect)) : load_preset(effect);
}

Effect with_flag_overrides(Effect effect, const Arguments& arguments) {
    effect.seed = arguments.seed.value_or(effect.seed);
    effect.render.filter = arguments.filter.value_or(effect.render.filter);
    for (const auto& [name, value] : arguments.parameters) {
        const auto has_parameter = [&, key = name](const PlacedEffect& other) {
            return read_effect(other.effect).parameters.contains(key);
        };
        if (effect.parameters.contains(name) || std::ranges::none_of(arguments.extra_effects, has_parameter)) {
            set_parameter(effect, name, value);
        }
    }
    return effect;
}

Effect prepare_effect(const Arguments& arguments) {
    const Effect effect = with_flag_overrides(read_effect(arguments.effect), arguments);
    return arguments.particles ? scale_effect(effect, *arguments.particles) : effect;
}

std::optional<Context> context_for_simulation(const Arguments& arguments) {
    const BackendKind backend = arguments.system.backend;
    return backend == BackendKind::gl          ? required_context("the gl backend cannot run")
           : backend == BackendKind::automatic ? optional_context(Context::Driver::hardware)
                                               : std::nullopt;
}

std::optional<Context> context_for_drawing(const Effect& first, const Arguments& arguments) {
    const auto needed_on = [&](BackendKind backend) {
        return needs_gl(first, arguments.picture.renderer, backend) ||
               std::ranges::any_of(arguments.extra_effects, [&](const PlacedEffect& placed) {
                   return needs_gl(read_effect(placed.effect), arguments.picture.renderer, backend);
               });
    };
    const BackendKind backend = arguments.system.backend;
    if (backend != BackendKind::gl && (needed_on(backend == BackendKind::cuda ? backend : BackendKind::cpu) ||
                                       (backend == BackendKind::cuda && !arguments.extra_effects.empty()))) {
        return required_context("this picture needs OpenGL; --renderer splat draws its particles without it");
    }
    if (backend == BackendKind::automatic &&
        (needed_on(backend) || !arguments.extra_effects.empty() || arguments.bake.loop)) {
        return optional_context(Context::Driver::any);
    }
    return backend == BackendKind::cuda
               ? optional_context(arguments.bake.loop ? Context::Driver::any : Context::Driver::hardware)
               : context_for_simulation(arguments);
}

System start_system(Effect effect, const Arguments& arguments, const std::optional<Context>& context) {
    const Particles particles = arguments.load.empty() ? Particles{} : load_particles(text_path(arguments.load));
    System system = create_system(std::move(effect), arguments.system, context);
    if (const std::string note = system.backend().note; !note.empty()) {
        fmt::print(stderr, "mote: {}\n", note);
    }
    system.teleport({arguments.position});
    ProgressBar bar("Prewarming");
    system.seek(0, bar);
    if (!arguments.load.empty()) {
        try {
            system.load(particles);
        } catch (const InputError& error) {
            throw InputError(fmt::format("{}: {}", arguments.load, error.what()));
        }
    }
    return system;
}

std::vector<System> start_extra_systems(const Arguments& arguments, const std::optional<Context>& context) {
    std::vector<System> systems;
    for (const PlacedEffect& placed : arguments.extra_effects) {
        Arguments extra_arguments = arguments;
        // List the first effect too, so that with_flag_overrides() skips a parameter that only the first declares.
        extra_arguments.extra_effects.push_back({arguments.effect, {}});
        extra_arguments.position = placed.position;
        extra_arguments.load.clear();
        systems.push_back(
            start_system(with_flag_overrides(read_effect(placed.effect), extra_arguments), extra_arguments, context));
    }
    return systems;
}

std::vector<System*> make_scene(System& first, std::vector<System>& extra_systems) {
    std::vector<System*> scene{&first};
    std::ranges::transform(extra_systems, std::back_inserter(scene), [](System& system) { return &system; });
    return scene;
}

std::string format_count(std::int64_t number) {
    std::string text = std::to_string(number);
    for (std::size_t at = text.size(); at > 3; at -= 3) {
        text.insert(at - 3, ",");
    }
    return text;
}

std::int64_t steady_particle_count(const Effect& effect) {
    std::int64_t particles = 0;
    for (const EmitterNeeds& needs : check_effect(effect)) {
        particles += needs.particles;
    }
    return particles;
}

}  // namespace mote::app
