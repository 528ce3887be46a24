// The subcommands that print a report: check, list and info.
#include <fmt/format.h>

#include <algorithm>
#include <mote/memory.hpp>

#include "commands.hpp"
#include "setup.hpp"

namespace mote::app {
namespace {

// Returns the memory of the program's own code and of the OpenGL driver, as measured with Mesa's llvmpipe. The driver
// takes some to be loaded, more to draw at all, and up to a limit for the shapes that it has queued.
double program_bytes(const Effect& effect, const Arguments& arguments, std::int64_t particles) {
    const BackendKind backend = arguments.system.backend;
    const auto needed_on = [&](BackendKind kind) { return needs_gl(effect, arguments.picture.renderer, kind); };
    constexpr double code = 14e6;
    if (backend == BackendKind::gl || needed_on(backend == BackendKind::automatic ? BackendKind::cpu : backend)) {
        return code + 105e6 + std::min(300 * static_cast<double>(particles), 120e6);
    }
    return code + (needed_on(backend) ? 60e6 : 0);
}

}  // namespace

void check_command(const Arguments& arguments) {
    const Effect effect = prepare_effects(arguments)[0];
    const BackendKind backend = arguments.system.backend;
    const MemoryNeeds memory = estimate_memory(effect, backend, arguments.picture);
    const std::vector<EmitterNeeds>& emitter_needs = memory.emitters;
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
    for (const auto& [name, bytes] :
         {std::pair("fluid", memory.fluid), std::pair("files", memory.files), std::pair("drawing", memory.drawing)}) {
        if (bytes >= 50'000) {
            fmt::print("{:<50} {:>10.1f} MB\n", name, static_cast<double>(bytes) / 1e6);
        }
    }
    total.bytes = memory.total() - memory.picture;
    print("total", total);
    const double program = program_bytes(effect, arguments, total.particles);
    fmt::print(
        "With the program and a {}x{} picture, that is about {:.0f} MB on {}.\n", arguments.picture.width,
        arguments.picture.height, (static_cast<double>(memory.total()) + program) / 1e6,
        backend_names.at(static_cast<std::size_t>(backend == BackendKind::automatic ? BackendKind::cpu : backend)));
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
