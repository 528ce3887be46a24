// Ends the program promptly after a signal such as Ctrl-C, whatever it is doing, and leaves no unfinished file behind.
#pragma once

#include <chrono>

namespace mote::app {

/// Installs the signal handlers, and starts the thread that calls end_if_interrupted() after a signal.
void handle_signals();
/// Returns whether a signal has asked the program to end.
bool interrupted();
/// If a signal has come, stops any encoder, removes unfinished files, and ends the program by that signal.
void end_if_interrupted();

/// The longest that a signal waits for a save that the user has already asked for.
inline constexpr std::chrono::seconds time_to_save(10);

/// While one of these exists, the program is ended only when a signal is `limit` old, so that it can finish by itself.
class SignalDelay {
public:
    explicit SignalDelay(std::chrono::milliseconds limit);
    SignalDelay(const SignalDelay&) = delete;
    SignalDelay& operator=(const SignalDelay&) = delete;
    ~SignalDelay();

private:
    std::chrono::milliseconds limit_;
};

}  // namespace mote::app
