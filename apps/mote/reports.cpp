// The subcommands that print a report: check, list and info.
#include <fmt/format.h>

#include "commands.hpp"
#include "setup.hpp"

namespace mote::app {

void check_command(const Arguments& arguments) {
    const Effect effect = prepare_effects(arguments)[0];
    const std::vector<EmitterNeeds> emitter_needs = check_effect(effect);
    const auto print = [](std::string_view name, const EmitterNeeds& needs) {
        fmt::print("{:<20} {:>14} {:>14} {:>10.1f} MB\n", name, format_count(needs.particles),
                   format_count(needs.capacity), static_cast<double>(needs.bytes) / 1e6);
    };
    fmt::print("{} is valid.\n{:<20} {:>14} {:>14} {:>13}\n", arguments.effects[0].name, "emitter", "particles",
               "capacity", "memory");
    EmitterNeeds total;
    for (std::size_t i = 0; i < emitter_needs.size(); ++i) {
        print(effect.emitters[i].name.empty() ? std::to_string(i) : effect.emitters[i].name, emitter_needs[i]);
        total = {total.particles + emitter_needs[i].particles, total.capacity + emitter_needs[i].capacity,
                 total.bytes + emitter_needs[i].bytes};
    }
    if (const std::int64_t bytes = fluid_bytes(effect); bytes != 0) {
        fmt::print("{:<50} {:>10.1f} MB\n", "fluid", static_cast<double>(bytes) / 1e6);
    }
    const std::int64_t particle_bytes = std::exchange(total.bytes, total.bytes + fluid_bytes(effect));
    print("total", total);
    // The gl backend double-buffers the particles, so it needs their memory twice.
    fmt::print("That is {} bytes on cpu and cuda, and {} on gl.\n", format_count(total.bytes),
               format_count(total.bytes + particle_bytes));
}

void list_command() {
    for (const Preset& preset : presets()) {
        fmt::print("{:<14}{}\n", preset.name, preset.summary);
    }
}

void info_command(const Arguments& arguments) {
    std::optional<Context> context;
    std::string gl_error;
    try {
        context = Context::headless();
    } catch (const Error& error) {
        gl_error = error.what();
    }
    fmt::print("mote {}\n", version());
    SystemOptions options = arguments.system;
    for (const BackendKind kind : {BackendKind::cuda, BackendKind::gl, BackendKind::cpu}) {
        options.backend = kind;
        const std::string_view name = backend_names.at(static_cast<std::size_t>(kind));
        try {
            const BackendStatus status = probe_backend(options, context);
            fmt::print("{:<5} available: {} ({}){}{}\n", name, status.device, status.detail,
                       status.note.empty() ? "" : "; ", status.note);
        } catch (const Error& error) {
            // The message starts by naming the backend, which the line has already done.
            std::string_view reason = error.what();
            if (const std::string prefix = fmt::format("the {} backend cannot run: ", name);
                reason.starts_with(prefix)) {
                reason.remove_prefix(prefix.size());
            }
            fmt::print("{:<5} unavailable: {}\n", name, kind == BackendKind::gl && !context ? gl_error : reason);
        }
    }
    options.backend = BackendKind::automatic;
    fmt::print("auto  takes {}\n", probe_backend(options, context).name);
}

}  // namespace mote::app
