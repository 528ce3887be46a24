#include "terminal.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <csignal>

namespace mote::app {
namespace {

volatile std::sig_atomic_t received = 0;

// A second signal ends the program at once.
void remember(int signal) {
    received = signal;
    std::signal(signal, SIG_DFL);
}

}  // namespace

void catch_interrupts() {
    std::signal(SIGINT, remember);
    std::signal(SIGTERM, remember);
    // A file that grows past a limit is then a write error.
    std::signal(SIGXFSZ, SIG_IGN);
}

bool interrupted() { return received != 0; }

void throw_if_interrupted() {
    if (interrupted()) {
        throw Interrupted{received};
    }
}

ProgressBar::~ProgressBar() {
    if (shown_) {
        std::fputs("\r\033[K", stderr);
    }
}

void ProgressBar::update(double done) {
    throw_if_interrupted();
    const Clock::time_point now = Clock::now();
    if (now < next_ || done <= 0) {
        return;
    }
    next_ = now + std::chrono::milliseconds(100);
    shown_ = isatty(STDERR_FILENO) != 0;
    if (shown_) {
        const double left = std::chrono::duration<double>(now - start_).count() * (1 - done) / done;
        fmt::print(stderr, "\r{} [{:<30}] {:3.0f}%, {:.0f} s left\033[K", label_,
                   std::string(static_cast<std::size_t>(done * 30), '#'), done * 100, left);
    }
}

}  // namespace mote::app
