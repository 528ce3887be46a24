// Progress on the terminal, and Ctrl-C.
#pragma once

#include <chrono>
#include <mote/mote.hpp>

namespace mote::app {

/// Thrown out of long work after Ctrl-C, so that unfinished files are removed on the way.
struct Interrupted {
    int signal;
};

/// Catches Ctrl-C, and has the console take UTF-8.
void prepare_terminal();
bool interrupted();
void throw_if_interrupted();

/// Shows a bar on stderr once the work has taken half a second, if that is a terminal.
class ProgressBar {
public:
    explicit ProgressBar(std::string label) : label_(std::move(label)) {}
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar();

    void update(double done);
    operator Progress() {
        return [this](double done) { update(done); };
    }

private:
    using Clock = std::chrono::steady_clock;
    std::string label_;
    Clock::time_point start_ = Clock::now();
    Clock::time_point next_redraw_ = start_ + std::chrono::milliseconds(500);
    bool shown_ = false;
};

class Stopwatch {
public:
    /// Milliseconds since the last call, or since it was made.
    double lap() {
        const auto now = std::chrono::steady_clock::now();
        return std::chrono::duration<double, std::milli>(now - std::exchange(last_, now)).count();
    }

private:
    std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

}  // namespace mote::app
