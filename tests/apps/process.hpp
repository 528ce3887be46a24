#pragma once

#include <sys/types.h>

#include "support/support.hpp"

namespace mote::test {

/// A shell command, running in a folder. It is killed if it outlives this.
class Process {
public:
    Process(const Folder& where, const std::string& command);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process();

    /// Its exit status, or 128 plus the signal that ended it.
    int wait();
    [[nodiscard]] bool running();
    void signal(int number) const;
    [[nodiscard]] std::string out() const { return logs_.read("out"); }
    [[nodiscard]] std::string err() const { return logs_.read("err"); }

private:
    Folder logs_;
    pid_t pid_;
    std::optional<int> status_;
};

/// Whether the condition comes true within half a minute.
bool eventually(const std::function<bool()>& condition);
bool is_installed(const std::string& program);

}  // namespace mote::test
