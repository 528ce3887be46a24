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
            return read_effect(other.name).parameters.contains(key);
        };
        if (effect.parameters.contains(name) || std::ranges::none_of(arguments.effects, has_parameter)) {
            set_parameter(effect, name, value);
        }
    }
    return effect;
}

std::vector<Effect> read_effects(const Arguments& arguments) {
    std::vector<Effect> effects;
    for (const PlacedEffect& placed : arguments.effects) {
        effects.push_back(with_flag_overrides(read_effect(placed.name), arguments));
    }
    return effects;
}

std::size_t effect_to_scale(std::span<const Effect> effects) {
    for (std::size_t i = 0; i < effects.size() && effects.size() > 1; ++i) {
        if (steady_particle_count(effects[i]) != 0) {
            return i;
        }
    }
    return 0;
}

std::vector<Effect> with_requested_count(std::vector<Effect> effects, const Arguments& arguments) {
    if (arguments.particles) {
        Effect& effect = effects[effect_to_scale(effects)];
        effect = scale_effect(effect, *arguments.particles);
    }
    return effects;
}

std::vector<Effect> prepare_effects(const Arguments& arguments) {
    return with_requested_count(read_effects(arguments), arguments);
}

std::vector<std::filesystem::path> input_files(const Arguments& arguments, std::span<const Effect> effects) {
    std::vector<std::filesystem::path> files;
    for (const PlacedEffect& placed : arguments.effects) {
        if (refers_to_file(placed.name)) {
            files.push_back(text_path(placed.name));
        }
    }
    for (const Effect& effect : effects) {
        std::ranges::copy(effect_files(effect), std::back_inserter(files));
    }
    if (!arguments.load.empty()) {
        files.push_back(text_path(arguments.load));
    }
    return files;
}

std::optional<Context> context_for_simulation(const Arguments& arguments) {
    const BackendKind backend = arguments.system.backend;
    return backend == BackendKind::gl          ? required_context("the gl backend cannot run")
           : backend == BackendKind::automatic ? optional_context(Context::Driver::hardware)
                                               : std::nullopt;
}

std::optional<Context> context_for_drawing(std::span<const Effect> effects, const Arguments& arguments) {
    const auto needed_on = [&](BackendKind backend) {
        return std::ranges::any_of(
            effects, [&](const Effect& effect) { return needs_gl(effect, arguments.picture.renderer, backend); });
    };
    const BackendKind backend = arguments.system.backend;
    if (backend != BackendKind::gl && (needed_on(backend == BackendKind::cuda ? backend : BackendKind::cpu) ||
                                       (backend == BackendKind::cuda && effects.size() > 1))) {
        return required_context("this picture needs OpenGL; --renderer splat draws its particles without it");
    }
    if (backend == BackendKind::automatic && (needed_on(backend) || effects.size() > 1 || arguments.bake.loop)) {
        return optional_context(Context::Driver::any);
    }
    return backend == BackendKind::cuda
               ? optional_context(arguments.bake.loop ? Context::Driver::any : Context::Driver::hardware)
               : context_for_simulation(arguments);
}

std::vector<System> create_systems(std::span<const Effect> effects, const Arguments& arguments,
                                   const std::optional<Context>& context) {
    std::vector<System> systems;
    for (std::size_t i = 0; i < effects.size(); ++i) {
        System& system = systems.emplace_back(create_system(effects[i], arguments.system, context));
        if (const std::string note = system.backend().note; !note.empty()) {
            fmt::print(stderr, "mote: {}\n", note);
        }
        system.teleport({arguments.effects[i].position});
    }
    return systems;
}

std::function<void(System&)> particle_loader(const Arguments& arguments) {
    if (arguments.load.empty()) {
        return {};
    }
    return [name = arguments.load, particles = load_particles(text_path(arguments.load))](System& system) {
        try {
            system.load(particles);
        } catch (const InputError& error) {
            throw InputError(fmt::format("{}: {}", name, error.what()));
        }
    };
}

std::vector<System> start_systems(std::span<const Effect> effects, const Arguments& arguments,
                                  const std::optional<Context>& context) {
    const std::function<void(System&)> load = particle_loader(arguments);
    std::vector<System> systems = create_systems(effects, arguments, context);
    for (System& system : systems) {
        ProgressBar bar("Prewarming");
        system.seek(0, bar);
    }
    if (load) {
        load(systems[0]);
    }
    return systems;
}

std::vector<System*> make_scene(std::vector<System>& systems) {
    std::vector<System*> scene;
    std::ranges::transform(systems, std::back_inserter(scene), [](System& system) { return &system; });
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
