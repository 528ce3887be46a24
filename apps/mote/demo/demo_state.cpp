#include "demo/demo_state.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "demo/orbit.hpp"
#include "setup.hpp"
#include "terminal.hpp"

namespace mote::app {
namespace {

// The longest that a frame spends simulating. A frame may always take one step, even if that takes longer.
constexpr double step_budget_ms = 20;

Effect with_requested_count(const Effect& effect, const Arguments& arguments) {
    return arguments.particles ? scale_effect(effect, *arguments.particles) : effect;
}

}  // namespace

DemoState::DemoState(const Arguments& arguments, Effect effect, const Context& context)
    : document(arguments.effect, std::move(effect)),
      system(start_system(with_requested_count(document.effect, arguments), arguments, context)),
      extra_systems(start_extra_systems(arguments, context)),
      particle_count(steady_particle_count(system.effect())),
      arguments_(arguments),
      context_(context),
      scene_(make_scene(system, extra_systems)),
      seek_target_(arguments.time) {}

void DemoState::try_action(const std::function<void()>& action) {
    try {
        action();
        error.clear();
    } catch (const Error& failure) {
        report_error(failure);
    }
}

void DemoState::report_error(const Error& failure) {
    if (error != failure.what()) {
        error = failure.what();
        fmt::print(stderr, "mote: {}\n", error);
    }
}

void DemoState::answer(bool yes) {
    const std::optional<Confirmation> pending = std::exchange(confirmation, std::nullopt);
    if (yes) {
        pending->on_confirm();
    }
}

void DemoState::set_running_effect(const Effect& effect) {
    Effect running = with_requested_count(effect, arguments_);
    if (has_mouse_force_ && running.fluid) {
        running.fluid->sources.push_back({.position = Vector("pointer"),
                                          .radius = std::max(running.fluid->size.x, running.fluid->size.y) / 10,
                                          .ease = Scalar("30 * pointer_down"),
                                          .velocity = Vector("pointer_velocity")});
    } else if (has_mouse_force_) {
        const double radius = std::min(view_half_height(system.view()), 500.0);
        running.forces.push_back(
            {.type = Well{Scalar(fmt::format("pointer_down ? {} : 0", radius * radius * radius)), radius / 5},
             .position = Vector("pointer")});
    }
    system.set_effect(std::move(running));
    particle_count = steady_particle_count(system.effect());
}

void DemoState::apply_edits() {
    // After an edit the file's line numbers may be wrong, so errors must not cite them.
    document.effect.origin.lines = nullptr;
    try_action([&] { set_running_effect(document.effect); });
}

void DemoState::ensure_mouse_force() {
    if (!has_mouse_force_ && format_effect(system.effect()).find("pointer") == std::string::npos && error.empty()) {
        has_mouse_force_ = true;
        try_action([&] { set_running_effect(document.effect); });
    }
}

// The pointer lies in the plane of a 2D fluid, or else in the plane through the view's target that faces the camera.
// Each system receives the point relative to its own position in the scene.
void DemoState::set_pointer(const View& view, glm::dvec2 ndc, double aspect, bool down) {
    for (std::size_t i = 0; i <= extra_systems.size(); ++i) {
        System& each = i == 0 ? system : extra_systems[i - 1];
        const Vec3& origin = i == 0 ? arguments_.position : arguments_.extra_effects[i - 1].position;
        const std::optional<Fluid>& fluid = each.effect().fluid;
        const Vec3 at = unproject(view, ndc, aspect,
                                  fluid && fluid->size.z == 0 ? std::optional(each.fluid_transform()) : std::nullopt);
        const auto local = [](double x, double from) { return std::clamp(x - from, -1e9, 1e9); };
        each.set_pointer({local(at.x, origin.x), local(at.y, origin.y), local(at.z, origin.z)}, down);
    }
}

void DemoState::confirm_if_edited(const std::string& prompt, const std::function<void()>& action) {
    if (document.has_edits()) {
        confirmation = {fmt::format("{} has unsaved edits. {}", document.name(), prompt), action};
    } else {
        action();
    }
}

void DemoState::open_preset(std::string_view name) {
    confirm_if_edited("Discard them?", [this, preset = std::string(name)] {
        try_action([&] {
            Effect effect = load_preset(preset);
            system = create_system(effect, arguments_.system, context_);
            particle_count = steady_particle_count(effect);
            document = Document(preset, std::move(effect));
            extra_systems.clear();
            scene_ = {&system};
            arguments_.extra_effects.clear();
            arguments_.position = {};
            arguments_.particles.reset();
            arguments_.parameters.clear();
            seek_target_.reset();
            has_mouse_force_ = false;
        });
    });
}

void DemoState::set_particles(std::optional<std::int64_t> count) {
    const std::optional<std::int64_t> before = std::exchange(arguments_.particles, count);
    try_action([&] { set_running_effect(document.effect); });
    arguments_.particles = error.empty() ? count : before;
}

void DemoState::set_backend(BackendKind kind) {
    try_action([&] {
        SystemOptions options = arguments_.system;
        options.backend = kind;
        std::ranges::for_each(scene(), [&](System* each) { switch_backend(*each, options, context_); });
        arguments_.system = options;
        backend = system.backend();
        notice = backend.note;
    });
}

void DemoState::save(const std::string& path) {
    const auto write = [this, path] {
        try_action([&] {
            check_effect(document.effect);
            document.save(text_path(path));
            notice = "Saved " + path;
        });
    };
    if (const std::string warning = document.overwrite_warning(text_path(path)); !warning.empty()) {
        confirmation = {warning, write};
    } else {
        write();
    }
}

void DemoState::reload_if_changed() {
    if (confirmation || !document.poll_file_change()) {
        return;
    }
    confirm_if_edited("Its file has changed: reload it, and discard them?", [this] {
        try_action([&] {
            Effect effect = with_flag_overrides(load_effect(text_path(document.name())), arguments_);
            has_mouse_force_ = false;
            set_running_effect(effect);
            document.replace(std::move(effect));
            notice = "Reloaded " + document.name();
        });
    });
}

void DemoState::ask_to_quit() {
    confirm_if_edited("Quit without saving?", [this] { quitting = true; });
}

void DemoState::single_step() {
    system.set_paused(true);
    seek(displayed_time() + 1 / system.effect().step_rate);
}

void DemoState::seek(double seconds) { seek_target_ = seconds; }

void DemoState::advance(double seconds, bool measure) {
    const double rate = system.effect().step_rate;
    const double max_seconds = std::clamp(std::floor(step_budget_ms / (step_cost_ms_ + 1e-3)), 1.0, 2000.0) / rate;
    // The simulation only runs forwards, so a seek to an earlier time restarts from 0.
    if (seek_target_ && *seek_target_ < system.time() - 0.5 / rate) {
        system.seek(0);
    }
    const double before = system.time();
    Stopwatch watch;
    if (seek_target_) {
        system.seek(std::min(*seek_target_, before + max_seconds));
        seek_target_ = system.time() >= *seek_target_ - 0.5 / rate ? std::nullopt : seek_target_;
    } else {
        system.advance(std::min(seconds, max_seconds));
    }
    // Bring the other systems to the same time: advance over a small gap, and seek over a large or backward one.
    for (System& extra : extra_systems) {
        const double lag = system.time() - extra.time();
        const bool small_gap = (std::abs(lag) < 0.2) && (lag > -0.5 / rate);
        small_gap ? extra.advance(std::max(lag, 0.0)) : extra.seek(system.time());
    }
    // A GPU runs steps asynchronously, so the stopwatch sees their cost only after a wait.
    if (measure || seek_target_) {
        system.wait();
    }
    if (const double steps = std::floor(system.time() * rate + 1e-6) - std::floor(before * rate + 1e-6); steps > 0) {
        step_cost_ms_ += (watch.lap() / steps - step_cost_ms_) / 2;
    }
}

}  // namespace mote::app
