#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace mote::app {

/// A child process with a pipe to its standard input. The destructor kills the process unless finish() was called.
class ChildProcess {
public:
    /// Starts `command[0]`, which is looked up on the PATH, without a shell. Throws std::system_error on failure.
    explicit ChildProcess(std::vector<std::string> command);
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;
    ~ChildProcess();

    /// Writes to the child's standard input, and returns whether every byte was written.
    [[nodiscard]] bool write(std::span<const std::uint8_t> bytes) const;
    /// Closes the pipe, waits for the child to exit, and returns whether its exit status was 0.
    bool finish();

    /// Kills every child and waits for it to exit, for a program that is about to end. Any thread may call it, and
    /// other threads then block if they start or finish a child.
    static void kill_all();

private:
    // Each system has its own version of these.
    void start(std::vector<std::string> command);
    void close_input();
    static void kill(std::intptr_t process);
    static bool wait(std::intptr_t process);
    static void release(std::intptr_t process);

    void* input_ = nullptr;      // The pipe's write end: a HANDLE on Windows, and a FILE* elsewhere.
    std::intptr_t process_ = 0;  // A HANDLE on Windows, and a pid_t elsewhere.
};

}  // namespace mote::app
