#include "terminal.hpp"

#include <fmt/format.h>

#include <atomic>
#include <cerrno>
#include <mote/error.hpp>
#include <system_error>

#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#include <windows.h>
#else
#include <unistd.h>
#endif

namespace mote::app {
namespace {

constexpr int line_width = 72;

std::atomic<bool> bar_is_showing = false;

}  // namespace

void prepare_terminal() {
#ifdef _WIN32
    SetConsoleOutputCP(CP_UTF8);
#endif
}

void write_to_stdout(std::string_view bytes) {
#ifdef _WIN32
    _setmode(_fileno(stdout), _O_BINARY);
#endif
    if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size()) {
        throw Error(fmt::format("cannot write to the standard output: {}", std::generic_category().message(errno)));
    }
}

void erase_progress_bar() {
    if (bar_is_showing.exchange(false)) {
        std::fprintf(stderr, "\r%*s\r", line_width, "");
    }
}

void ProgressBar::update(double done) {
    const Clock::time_point now = Clock::now();
    if (now < next_redraw_ || done <= 0) {
        return;
    }
    next_redraw_ = now + std::chrono::milliseconds(100);
    if (isatty(fileno(stderr)) != 0) {
        bar_is_showing = true;
        const double left = std::chrono::duration<double>(now - start_).count() * (1 - done) / done;
        const std::string line = fmt::format("{} [{:<30}] {:3.0f}%, {:.0f} s left", label_,
                                             std::string(static_cast<std::size_t>(done * 30), '#'), done * 100, left);
        fmt::print(stderr, "\r{:<{}}", line, line_width);
    }
}

}  // namespace mote::app
