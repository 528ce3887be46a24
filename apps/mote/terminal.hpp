// Terminal support: Ctrl-C handling, a progress bar and a stopwatch.
#pragma once

#include <chrono>
#include <mote/mote.hpp>

namespace mote::app {

/// Thrown from long work after SIGINT or SIGTERM, so that destructors remove any unfinished files.
struct Interrupted {
    int signal;
};

/// Installs the signal handlers, and switches a Windows console to UTF-8.
void prepare_terminal();
bool interrupted();
void throw_if_interrupted();

/// A progress bar on stderr. It appears only if stderr is a terminal and the work has taken half a second.
class ProgressBar {
public:
    explicit ProgressBar(std::string label) : label_(std::move(label)) {}
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar();

    /// Reports the fraction of the work that is done, from 0 to 1. Throws Interrupted after Ctrl-C.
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
    /// Returns the milliseconds since the previous call, or since construction.
    double lap() {
        const auto now = std::chrono::steady_clock::now();
        return std::chrono::duration<double, std::milli>(now - std::exchange(last_, now)).count();
    }

private:
    std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

}  // namespace mote::app
