#pragma once

#include <sys/types.h>

#include "support/support.hpp"

namespace mote::test {

/// Runs a shell command in a folder and captures its output. The destructor kills the command if it is still running.
class Process {
public:
    Process(const TempFolder& where, const std::string& command);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

    /// Waits for the command to end. Returns its exit status, or 128 plus the number of the signal that ended it.
    int wait();
    [[nodiscard]] bool running();
    void signal(int number) const;
    [[nodiscard]] std::string out() const { return logs_.read("out"); }
    [[nodiscard]] std::string err() const { return logs_.read("err"); }

private:
    TempFolder logs_;
    pid_t pid_;
    std::optional<int> status_;
};

/// Polls the condition, and returns whether it became true within 30 seconds.
bool eventually(const std::function<bool()>& condition);
bool is_installed(const std::string& program);

}  // namespace mote::test
