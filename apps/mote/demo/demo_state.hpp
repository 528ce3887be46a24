// What the demo is doing, apart from how it is shown and steered.
#pragma once

#include <glm/vec2.hpp>

#include "arguments.hpp"
#include "demo/document.hpp"

namespace mote::app {

/// Something that would lose work, and waits for a yes.
struct Confirmation {
    std::string text;
    std::function<void()> on_confirm;
};

class DemoState {
public:
    DemoState(const Arguments& arguments, Effect effect, const Context& context);
    DemoState(const DemoState&) = delete;
    DemoState& operator=(const DemoState&) = delete;

    /// Runs an action. If it fails, its error is shown and the last good effect runs on.
    void try_action(const std::function<void()>& action);
    void report_error(const Error& failure);
    void answer(bool yes);
    /// Makes the running effect follow the document.
    void apply_edits();
    void open_preset(std::string_view name);
    void set_particles(std::optional<std::int64_t> count);
    void set_backend(BackendKind kind);
    void save(const std::string& path);
    void reload_if_changed();
    void ask_to_quit();
    /// Gives the mouse a well, or a stirrer in a fluid, if the effect has no use for the pointer itself.
    void ensure_mouse_force();

    /// Points at what lies under a place on the screen, from -1 to 1.
    void set_pointer(const View& view, glm::dvec2 ndc, double aspect, bool down);
    [[nodiscard]] std::span<System* const> scene() const { return scene_; }

    void toggle_pause() { system.set_paused(!system.paused()); }
    void single_step();
    /// Starts towards a time; advance() gets there over as many frames as it takes.
    void seek(double seconds);
    /// Simulates at most as much of this time as leaves the window responsive.
    void advance(double seconds, bool measure);
    [[nodiscard]] double displayed_time() const { return seek_target_.value_or(system.time()); }

    Document document;
    System system;
    std::vector<System> extra_systems;  // the other effects in the scene, which keep its time
    BackendStatus backend = system.backend();
    std::int64_t particle_count = 0;
    std::string error;
    std::string notice;
    std::optional<Confirmation> confirmation;
    bool quitting = false;

private:
    void confirm_if_edited(const std::string& prompt, const std::function<void()>& action);
    void set_running_effect(const Effect& effect);

    Arguments arguments_;
    Context context_;
    std::vector<System*> scene_;  // `system` and `companions`
    bool has_mouse_force_ = false;
    std::optional<double> seek_target_;
    double step_cost_ms_ = 0;  // in milliseconds
};

}  // namespace mote::app
