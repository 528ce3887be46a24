#pragma once

#include "demo/demo_state.hpp"
#include "demo/window.hpp"

namespace mote::app {

/// A ring buffer of one timing's values over the most recent frames, in milliseconds.
struct TimingHistory {
    std::array<float, 120> samples{};
    std::size_t next = 0;

    void add(double milliseconds) { samples.at(next++ % samples.size()) = static_cast<float>(milliseconds); }
};

/// The demo's control panel. It owns the Dear ImGui context.
class Panel {
public:
    explicit Panel(Window& window);
    Panel(const Panel&) = delete;
    Panel& operator=(const Panel&) = delete;
    ~Panel();

    /// Starts an ImGui frame, lays out the controls, and applies the user's changes to `state`. Unless `has_picture`
    /// is set, the panel also covers the rest of the window in black.
    void update(DemoState& state, bool has_picture);
    /// Returns whether a text box has the keyboard.
    [[nodiscard]] bool typing() const;
    /// Runs the action once whatever is being typed has been applied, which is at once or in the next update(). If the
    /// text is refused, the action is not run.
    void after_typing(std::function<void()> action);
    void draw() const;
    /// Returns the path in the panel's file box, where the effect is saved.
    [[nodiscard]] const std::string& path() const { return path_; }

    bool visible = true;
    bool shows_timing = false;
    bool wants_screenshot = false;
    float wheel = 0;  ///< How many notches the mouse wheel turned during this frame.
    TimingHistory step_times;
    TimingHistory draw_times;

private:
    void show_controls(DemoState& state);
    void show_playback(DemoState& state);
    void show_timing();

    std::function<void()> after_typing_;
    std::string refusal_;   // Why typed text was refused, which is shown until the next click.
    bool refused_ = false;  // Whether the last update() refused typed text.
    std::string path_;
    std::string document_name_;
    double time_range_ = 10;  // The upper end of the time slider, in seconds.
};

}  // namespace mote::app
