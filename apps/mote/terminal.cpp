#include "terminal.hpp"

#include <fmt/format.h>

#include <csignal>

#ifdef _WIN32
#include <io.h>
#include <windows.h>
#else
#include <unistd.h>
#endif

namespace mote::app {
namespace {

constexpr int line_width = 72;

volatile std::sig_atomic_t received_signal = 0;

// Records the signal and restores its default handler, so that a second one ends the program at once.
void on_signal(int signal) {
    received_signal = signal;
    std::signal(signal, SIG_DFL);
}

}  // namespace

void prepare_terminal() {
    std::signal(SIGINT, on_signal);
    std::signal(SIGTERM, on_signal);

#ifdef _WIN32
    SetConsoleOutputCP(CP_UTF8);
#else
    // Exceeding the file size limit must cause a write error instead of killing the program.
    std::signal(SIGXFSZ, SIG_IGN);
#endif
}

bool interrupted() { return received_signal != 0; }

void throw_if_interrupted() {
    if (interrupted()) {
        throw Interrupted{received_signal};
    }
}

ProgressBar::~ProgressBar() {
    if (shown_) {
        std::fprintf(stderr, "\r%*s\r", line_width, "");
    }
}

void ProgressBar::update(double done) {
    throw_if_interrupted();
    const Clock::time_point now = Clock::now();
    if (now < next_redraw_ || done <= 0) {
        return;
    }
    next_redraw_ = now + std::chrono::milliseconds(100);
    shown_ = isatty(fileno(stderr)) != 0;
    if (shown_) {
        const double left = std::chrono::duration<double>(now - start_).count() * (1 - done) / done;
        const std::string line = fmt::format("{} [{:<30}] {:3.0f}%, {:.0f} s left", label_,
                                             std::string(static_cast<std::size_t>(done * 30), '#'), done * 100, left);
        fmt::print(stderr, "\r{:<{}}", line, line_width);
    }
}

}  // namespace mote::app
