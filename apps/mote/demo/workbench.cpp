#include "demo/workbench.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "demo/orbit.hpp"
#include "setup.hpp"
#include "terminal.hpp"

namespace mote::app {
namespace {

// The most that a frame spends on steps, unless one alone takes longer.
constexpr double step_budget_ms = 20;

Effect sized(const Effect& effect, const Arguments& arguments) {
    return arguments.particles ? scale_effect(effect, *arguments.particles) : effect;
}

}  // namespace

Workbench::Workbench(const Arguments& arguments, Effect effect, const Context& context)
    : document(arguments.effect, std::move(effect)),
      system(start_system(sized(document.effect, arguments), arguments, context)),
      companions(start_companions(arguments, context)),
      population(population_of(system.effect())),
      arguments_(arguments),
      context_(context),
      scene_(scene_of(system, companions)),
      destination_(arguments.time) {}

void Workbench::attempt(const std::function<void()>& action) {
    try {
        action();
        error.clear();
    } catch (const Error& failure) {
        report(failure);
    }
}

void Workbench::report(const Error& failure) {
    if (error != failure.what()) {
        error = failure.what();
        fmt::print(stderr, "mote: {}\n", error);
    }
}

void Workbench::answer(bool yes) {
    const std::optional<Question> asked = std::exchange(question, std::nullopt);
    if (yes) {
        asked->if_yes();
    }
}

void Workbench::run(const Effect& effect) {
    Effect running = sized(effect, arguments_);
    if (mouse_well_ && running.fluid) {
        running.fluid->sources.push_back({.position = Vector("pointer"),
                                          .radius = std::max(running.fluid->size.x, running.fluid->size.y) / 10,
                                          .ease = Scalar("30 * pointer_down"),
                                          .velocity = Vector("pointer_velocity")});
    } else if (mouse_well_) {
        const double radius = std::min(view_radius(system.view()), 500.0);
        running.forces.push_back(
            {.type = Well{Scalar(fmt::format("pointer_down ? {} : 0", radius * radius * radius)), radius / 5},
             .position = Vector("pointer")});
    }
    system.set_effect(std::move(running));
    population = population_of(system.effect());
}

void Workbench::apply_edits() {
    // Its lines in the file no longer say where anything is.
    document.effect.origin.lines = nullptr;
    attempt([&] { run(document.effect); });
}

void Workbench::ensure_pointer_acts() {
    if (!mouse_well_ && format_effect(system.effect()).find("pointer") == std::string::npos && error.empty()) {
        mouse_well_ = true;
        attempt([&] { run(document.effect); });
    }
}

// The pointer lies in the plane of a 2D fluid, or else faces the camera.
void Workbench::point(const View& view, glm::dvec2 place, double aspect, bool down) {
    for (std::size_t i = 0; i <= companions.size(); ++i) {
        System& each = i == 0 ? system : companions[i - 1];
        const Vec3& origin = i == 0 ? arguments_.position : arguments_.companions[i - 1].position;
        const std::optional<Fluid>& fluid = each.effect().fluid;
        const Vec3 at = point_under(view, place, aspect,
                                    fluid && fluid->size.z == 0 ? std::optional(each.fluid_transform()) : std::nullopt);
        const auto local = [](double x, double from) { return std::clamp(x - from, -1e9, 1e9); };
        each.set_pointer({local(at.x, origin.x), local(at.y, origin.y), local(at.z, origin.z)}, down);
    }
}

void Workbench::unless_edited(const std::string& doing, const std::function<void()>& action) {
    if (document.has_edits()) {
        question = {fmt::format("{} has unsaved edits. {}", document.name(), doing), action};
    } else {
        action();
    }
}

void Workbench::open_preset(std::string_view name) {
    unless_edited("Discard them?", [this, preset = std::string(name)] {
        attempt([&] {
            Effect effect = load_preset(preset);
            system = create_system(effect, arguments_.system, context_);
            population = population_of(effect);
            document = Document(preset, std::move(effect));
            companions.clear();
            scene_ = {&system};
            arguments_.companions.clear();
            arguments_.position = {};
            arguments_.particles.reset();
            arguments_.parameters.clear();
            destination_.reset();
            mouse_well_ = false;
        });
    });
}

void Workbench::set_particles(std::optional<std::int64_t> count) {
    const std::optional<std::int64_t> before = std::exchange(arguments_.particles, count);
    attempt([&] { run(document.effect); });
    arguments_.particles = error.empty() ? count : before;
}

void Workbench::set_backend(BackendKind kind) {
    attempt([&] {
        SystemOptions options = arguments_.system;
        options.backend = kind;
        std::ranges::for_each(scene(), [&](System* each) { switch_backend(*each, options, context_); });
        arguments_.system = options;
        backend = system.backend();
        notice = backend.note;
    });
}

void Workbench::save(const std::string& path) {
    const auto write = [this, path] {
        attempt([&] {
            check_effect(document.effect);
            document.save(text_path(path));
            notice = "Saved " + path;
        });
    };
    if (const std::string loss = document.loss_from_saving(text_path(path)); !loss.empty()) {
        question = {loss, write};
    } else {
        write();
    }
}

void Workbench::watch_file() {
    if (question || !document.take_change()) {
        return;
    }
    unless_edited("Its file has changed: reload it, and discard them?", [this] {
        attempt([&] {
            Effect effect = with_flags(load_effect(text_path(document.name())), arguments_);
            mouse_well_ = false;
            run(effect);
            document.replace(std::move(effect));
            notice = "Reloaded " + document.name();
        });
    });
}

void Workbench::ask_to_quit() {
    unless_edited("Quit without saving?", [this] { quitting = true; });
}

void Workbench::single_step() {
    system.set_paused(true);
    seek(shown_time() + 1 / system.effect().step_rate);
}

void Workbench::seek(double seconds) { destination_ = seconds; }

void Workbench::advance(double seconds, bool measure) {
    const double rate = system.effect().step_rate;
    const double affordable = std::clamp(std::floor(step_budget_ms / (step_cost_ + 1e-3)), 1.0, 2000.0) / rate;
    if (destination_ && *destination_ < system.time() - 0.5 / rate) {
        system.seek(0);
    }
    const double before = system.time();
    Stopwatch watch;
    if (destination_) {
        system.seek(std::min(*destination_, before + affordable));
        destination_ = system.time() >= *destination_ - 0.5 / rate ? std::nullopt : destination_;
    } else {
        system.advance(std::min(seconds, affordable));
    }
    for (System& companion : companions) {
        const double behind = system.time() - companion.time();
        std::abs(behind)<0.2 && behind> - 0.5 / rate ? companion.advance(std::max(behind, 0.0))
                                                     : companion.seek(system.time());
    }
    // A GPU's steps have a cost only once they are waited for.
    if (measure || destination_) {
        system.wait();
    }
    if (const double steps = std::floor(system.time() * rate + 1e-6) - std::floor(before * rate + 1e-6); steps > 0) {
        step_cost_ += (watch.lap() / steps - step_cost_) / 2;
    }
}

}  // namespace mote::app
