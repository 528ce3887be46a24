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

    /// Starts an ImGui frame, lays out the controls, and applies the user's changes to `state`.
    void update(DemoState& state);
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

    std::string path_;
    std::string document_name_;
    double time_range_ = 10;  // The upper end of the time slider, in seconds.
};

}  // namespace mote::app
