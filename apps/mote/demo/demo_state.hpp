// The demo's state and the actions on it, kept apart from the window, the panel and input handling.
#pragma once

#include <glm/vec2.hpp>

#include "arguments.hpp"
#include "demo/document.hpp"

namespace mote::app {

/// A yes-or-no question that the user must answer before an action that would lose work.
struct Confirmation {
    std::string text;
    std::function<void()> on_confirm;
};

/// Owns the effect being edited and the systems that are running.
class DemoState {
public:
    DemoState(const Arguments& arguments, Effect effect, const Context& context);
    DemoState(const DemoState&) = delete;
    DemoState& operator=(const DemoState&) = delete;

    /// Runs an action. If the action throws an Error, the message is shown and the last valid effect keeps running.
    /// Otherwise any earlier error is cleared.
    void try_action(const std::function<void()>& action);
    /// Sets `error`, and prints the message unless it is already being shown.
    void report_error(const Error& failure);
    /// Answers the pending confirmation. There must be one.
    void answer(bool yes);
    /// Updates the running system after `document.effect` has been edited.
    void apply_edits();
    /// Replaces the whole scene with a preset, after asking about any unsaved edits.
    void open_preset(std::string_view name);
    /// Scales the running effect to a particle count, as --particles does. The document is not changed.
    void set_particles(std::optional<std::int64_t> count);
    void set_backend(BackendKind kind);
    void save(const std::string& path);
    /// Reloads the effect if another program has changed its file, after asking about any unsaved edits.
    void reload_if_changed();
    void ask_to_quit();
    /// Makes the mouse act on an effect that does not use the pointer itself, by adding a gravity well, or a source
    /// that stirs the fluid if there is one. The document is not changed.
    void ensure_mouse_force();

    /// Moves every system's pointer to the point under `ndc`, a screen position from -1 to 1 with y up.
    void set_pointer(const View& view, glm::dvec2 ndc, double aspect, bool down);
    [[nodiscard]] std::span<System* const> scene() const { return scene_; }

    void toggle_pause() { system.set_paused(!system.paused()); }
    void single_step();
    /// Starts seeking to a time. advance() spreads the work over as many frames as it needs.
    void seek(double seconds);
    /// Simulates up to `seconds`, or continues a seek, taking few enough steps to keep the window responsive. With
    /// `measure`, it waits for the backend, so that the time taken includes a GPU's work.
    void advance(double seconds, bool measure);
    [[nodiscard]] double displayed_time() const { return seek_target_.value_or(system.time()); }

    Document document;
    System system;
    std::vector<System> extra_systems;  ///< The scene's other systems, which follow the clock of `system`.
    BackendStatus backend = system.backend();
    std::int64_t particle_count = 0;  ///< The steady-state count of `system`.
    std::string error;                ///< The error being shown, or empty.
    std::string notice;               ///< The panel's status line, such as "Saved fire.toml".
    std::optional<Confirmation> confirmation;
    bool quitting = false;

private:
    /// Runs the action at once if there are no unsaved edits, and otherwise asks the user first.
    void confirm_if_edited(const std::string& prompt, const std::function<void()>& action);
    /// Gives `system` this effect, scaled to the requested count and with the mouse force if that is enabled.
    void set_running_effect(const Effect& effect);

    Arguments arguments_;
    Context context_;
    std::vector<System*> scene_;  // Points to `system` and each of `extra_systems`.
    bool has_mouse_force_ = false;
    std::optional<double> seek_target_;  // The time in seconds that a seek in progress is heading for.
    double step_cost_ms_ = 0;            // A moving average of the time that one step takes.
};

}  // namespace mote::app
