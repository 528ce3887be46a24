#include "signals.hpp"

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <mote/files.hpp>
#include <mutex>
#include <set>
#include <thread>

#include "child_process.hpp"
#include "terminal.hpp"

namespace mote::app {
namespace {

using Clock = std::chrono::steady_clock;

std::atomic<int> received_signal = 0;

struct Delays {
    std::mutex mutex;
    std::multiset<std::chrono::milliseconds> limits;
};

// The list is never destroyed, because the watching thread runs until the process ends.
Delays& delays() {
    static Delays& instance = *new Delays;
    return instance;
}

// Some systems reset the handler when they call it. It must stay, because a closing terminal and `timeout` both send
// their signal twice.
void on_signal(int signal) {
    std::signal(signal, on_signal);
    int none = 0;
    received_signal.compare_exchange_strong(none, signal);
}

bool is_delayed(Clock::time_point received) {
    const std::scoped_lock lock(delays().mutex);
    return !delays().limits.empty() && Clock::now() - received < *delays().limits.rbegin();
}

// A handler may do almost nothing, and the main thread may be busy with one draw for minutes, so this thread answers.
void watch_for_signal() {
    constexpr std::chrono::milliseconds interval(15);
    while (!interrupted()) {
        std::this_thread::sleep_for(interval);
    }
    for (const Clock::time_point received = Clock::now(); is_delayed(received);) {
        std::this_thread::sleep_for(interval);
    }
    end_if_interrupted();
}

}  // namespace

void handle_signals() {
    std::signal(SIGINT, on_signal);
    std::signal(SIGTERM, on_signal);
#ifdef _WIN32
    std::signal(SIGBREAK, on_signal);
#else
    // A signal that the parent has chosen to ignore, as `nohup` does, stays ignored.
    for (const int signal : {SIGHUP, SIGQUIT, SIGPIPE, SIGALRM, SIGXCPU, SIGUSR1, SIGUSR2}) {
        if (std::signal(signal, SIG_IGN) != SIG_IGN) {
            std::signal(signal, on_signal);
        }
    }
    // Exceeding the file size limit must cause a write error instead of killing the program.
    std::signal(SIGXFSZ, SIG_IGN);
#endif
    std::thread(watch_for_signal).detach();
}

bool interrupted() { return received_signal != 0; }

void end_if_interrupted() {
    if (!interrupted()) {
        return;
    }
    // The encoder is stopped first, because it could otherwise create its file again.
    ChildProcess::kill_all();
    abandon_outputs();
    erase_progress_bar();
    // With the default handler, the parent process sees which signal ended the program.
    std::signal(received_signal, SIG_DFL);
    std::raise(received_signal);
    std::_Exit(128 + received_signal);
}

SignalDelay::SignalDelay(std::chrono::milliseconds limit) : limit_(limit) {
    const std::scoped_lock lock(delays().mutex);
    delays().limits.insert(limit);
}

SignalDelay::~SignalDelay() {
    const std::scoped_lock lock(delays().mutex);
    delays().limits.erase(delays().limits.find(limit_));
}

}  // namespace mote::app
