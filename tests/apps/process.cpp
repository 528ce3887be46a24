#include "apps/process.hpp"

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <thread>

namespace mote::test {

Process::Process(const TempFolder& where, const std::string& command) {
    const std::string line = fmt::format("cd '{}' && exec >'{}' 2>'{}' </dev/null && exec {}", where.path.string(),
                                         logs_.write("out", "").string(), logs_.write("err", "").string(), command);
    pid_ = fork();
    if (pid_ == 0) {
        std::signal(SIGINT, SIG_DFL);
        execl("/bin/sh", "sh", "-c", line.c_str(), nullptr);
        _exit(127);
    }
}

Process::~Process() {
    if (running()) {
        signal(SIGTERM);
        if (!eventually([&] { return !running(); })) {
            signal(SIGKILL);
        }
        wait();
    }
}

bool Process::running() {
    if (int status = 0; !status_ && waitpid(pid_, &status, WNOHANG) == pid_) {
        status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    return !status_;
}

int Process::wait() {
    while (running()) {
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    return *status_;
}

void Process::signal(int number) const { kill(pid_, number); }

bool eventually(const std::function<bool()>& condition) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
    while (!condition()) {
        if (std::chrono::steady_clock::now() > deadline) {
            return false;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(30));
    }
    return true;
}

bool is_installed(const std::string& program) {
    return Process(TempFolder(), fmt::format("sh -c 'command -v {}'", program)).wait() == 0;
}

}  // namespace mote::test
