// Terminal support: a progress bar and a stopwatch.
#pragma once

#include <chrono>
#include <mote/particles.hpp>
#include <string>
#include <utility>

namespace mote::app {

/// Switches a Windows console to UTF-8.
void prepare_terminal();
/// Writes bytes to the standard output as they are, with no change of line endings. Throws Error on failure.
void write_to_stdout(std::string_view bytes);
/// Erases the progress bar, if one is showing. Any thread may call it.
void erase_progress_bar();

/// A progress bar on stderr. It appears only if stderr is a terminal and the work has taken half a second.
class ProgressBar {
public:
    explicit ProgressBar(std::string label) : label_(std::move(label)) {}
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar() { erase_progress_bar(); }

    /// Reports the fraction of the work that is done, from 0 to 1.
    void update(double done);
    operator Progress() {
        return [this](double done) { update(done); };
    }

private:
    using Clock = std::chrono::steady_clock;
    std::string label_;
    Clock::time_point start_ = Clock::now();
    Clock::time_point next_redraw_ = start_ + std::chrono::milliseconds(500);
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
