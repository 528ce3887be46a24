// The demo's state and the actions on it, kept apart from the window, the panel and input handling.
#pragma once

#include "demo/document.hpp"
#include "demo/live_scene.hpp"
#include "demo/recorder.hpp"

namespace mote::app {

/// A yes-or-no question that the user must answer before an action that would lose work.
struct Confirmation {
    std::string text;
    std::function<void()> on_confirm;
};

/// Owns the effect being edited, the systems that are running, and the recording.
class DemoState {
public:
    /// `effects` are those of read_effects().
    DemoState(const Arguments& arguments, const std::vector<Effect>& effects, const Context& context);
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
    /// Scales the first effect that has particles to a particle count, as --particles does. The document is not
    /// changed.
    void set_particles(std::optional<std::int64_t> count);
    void set_backend(BackendKind kind);
    void save(const std::string& path);
    /// Reloads any effect whose file, or a file that it names, another program has changed. It asks before discarding
    /// unsaved edits.
    void reload_if_changed();
    /// Starts or stops recording. It asks before a new recording replaces one that has not been saved.
    void toggle_recording(const RendererOptions& picture);
    /// Shows the result of saving a recording, if that has finished. With `wait`, it first waits for it to finish.
    void poll_recording(bool wait);
    /// Sets `quitting`, after asking about any unsaved edits or recording.
    void ask_to_quit();
    /// Makes the mouse act on an effect that does not use the pointer itself, by adding a gravity well, or a source
    /// that stirs the fluid if there is one. The document is not changed.
    void ensure_mouse_force();

    /// Returns the steady-state count of the system that set_particles() scales.
    [[nodiscard]] std::int64_t particle_count() const { return scene.particle_count(scaled_); }
    /// Returns the command line, with the changes that the panel has made to it.
    [[nodiscard]] const Arguments& arguments() const { return arguments_; }

    Document document;
    LiveScene scene;
    FlipbookRecorder recorder;
    BackendStatus backend = scene.first().backend();
    std::string error;   ///< The error being shown, or empty.
    std::string notice;  ///< The panel's status line, such as "Saved fire.toml".
    std::optional<Confirmation> confirmation;
    bool quitting = false;

private:
    /// One of the scene's effects after the first, which the panel does not edit.
    struct OtherEffect {
        Effect effect;  // As it was last read, with the flags applied.
        FileWatch files;
    };

    /// Runs an action and shows any Error that it throws, but does not clear an earlier error.
    void show_errors_of(const std::function<void()>& action);
    /// Runs the action at once if there are no unsaved edits, and otherwise asks the user first.
    void confirm_if_edited(const std::string& prompt, const std::function<void()>& action);
    /// Gives a system this effect, scaled to the requested count and with the mouse force, where those apply to it.
    void set_running_effect(std::size_t index, const Effect& effect);
    void reload_document();
    /// Brings the lists of watched files up to date with the effects.
    void watch_files();

    Arguments arguments_;
    Context context_;
    std::size_t scaled_;  // The index of the effect that --particles applies to.
    std::vector<OtherEffect> others_;
    FileWatch named_files_;  // The textures, meshes and fields of the document.
    // If the document's file could not be reloaded, this holds the files that it names, one of which may be the cause.
    std::optional<std::vector<std::filesystem::path>> failed_reload_;
    bool has_mouse_force_ = false;
};

}  // namespace mote::app
