#pragma once

#include "demo/demo_state.hpp"
#include "demo/window.hpp"

namespace mote::app {

/// The last few seconds of a time in milliseconds.
struct TimingHistory {
    std::array<float, 120> samples{};
    std::size_t next = 0;

    void add(double milliseconds) { samples.at(next++ % samples.size()) = static_cast<float>(milliseconds); }
};

/// Dear ImGui, for as long as it lives, and the controls drawn with it.
class Panel {
public:
    explicit Panel(Window& window);
    Panel(const Panel&) = delete;
    Panel& operator=(const Panel&) = delete;
    ~Panel();

    /// Starts a frame, and lays out the controls, acting on what the user has done to them.
    void update(DemoState& state);
    void draw() const;
    /// Where saving writes.
    [[nodiscard]] const std::string& path() const { return path_; }

    bool visible = true;
    bool shows_timing = false;
    bool wants_screenshot = false;
    float wheel = 0;  ///< how far the mouse wheel turned this frame
    TimingHistory step_times;
    TimingHistory draw_times;

private:
    void show_controls(DemoState& state);
    void show_playback(DemoState& state);
    void show_timing();

    std::string path_;
    std::string document_name_;
    double time_range_ = 10;
};

}  // namespace mote::app
