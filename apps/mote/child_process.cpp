#include "child_process.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <set>
#include <system_error>
#include <utility>

namespace mote::app {
namespace {

struct Children {
    std::mutex mutex;
    std::set<std::intptr_t> running;
};

// The list is never destroyed, because another thread may use it while the program exits.
Children& children() {
    static Children& instance = *new Children;
    return instance;
}

}  // namespace

ChildProcess::ChildProcess(std::vector<std::string> command) {
    const std::scoped_lock lock(children().mutex);
    start(std::move(command));
    children().running.insert(process_);
}

ChildProcess::~ChildProcess() {
    if (input_ != nullptr) {
        kill(process_);
        finish();
    }
}

bool ChildProcess::finish() {
    close_input();
    const bool succeeded = wait(process_);
    const std::scoped_lock lock(children().mutex);
    children().running.erase(process_);
    release(process_);
    return succeeded;
}

void ChildProcess::kill_all() {
    children().mutex.lock();
    for (const std::intptr_t process : children().running) {
        kill(process);
        wait(process);
    }
}

}  // namespace mote::app

#ifdef _WIN32

#include <windows.h>

namespace mote::app {

// Arguments are quoted but not escaped. That is enough because none ends in a backslash or contains a quotation mark,
// which Windows forbids in paths.
void ChildProcess::start(std::vector<std::string> command) {
    std::string line;
    for (const std::string& word : command) {
        line += '"' + word + "\" ";
    }
    STARTUPINFOA startup{.cb = sizeof(STARTUPINFOA),
                         .dwFlags = STARTF_USESTDHANDLES,
                         .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
                         .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
    if (CreatePipe(&startup.hStdInput, &input_, nullptr, 1U << 20U) == 0) {
        throw std::system_error(static_cast<int>(GetLastError()), std::system_category());
    }
    SetHandleInformation(startup.hStdInput, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    PROCESS_INFORMATION child{};
    const bool started =
        CreateProcessA(nullptr, line.data(), nullptr, nullptr, TRUE, 0, nullptr, nullptr, &startup, &child) != 0;
    const auto error = static_cast<int>(GetLastError());
    CloseHandle(startup.hStdInput);
    if (!started) {
        CloseHandle(input_);
        throw std::system_error(error, std::system_category());
    }
    CloseHandle(child.hThread);
    process_ = reinterpret_cast<std::intptr_t>(child.hProcess);
}

void ChildProcess::close_input() { CloseHandle(std::exchange(input_, nullptr)); }
void ChildProcess::kill(std::intptr_t process) { TerminateProcess(reinterpret_cast<HANDLE>(process), 1); }
void ChildProcess::release(std::intptr_t process) { CloseHandle(reinterpret_cast<HANDLE>(process)); }

bool ChildProcess::write(std::span<const std::uint8_t> bytes) const {
    DWORD written = 0;
    return WriteFile(input_, bytes.data(), static_cast<DWORD>(bytes.size()), &written, nullptr) != 0;
}

bool ChildProcess::wait(std::intptr_t process) {
    WaitForSingleObject(reinterpret_cast<HANDLE>(process), INFINITE);
    DWORD status = 1;
    GetExitCodeProcess(reinterpret_cast<HANDLE>(process), &status);
    return status == 0;
}

}  // namespace mote::app

#else

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

extern char** environ;  // NOLINT(readability-redundant-declaration): only glibc declares it

namespace mote::app {

void ChildProcess::start(std::vector<std::string> command) {
    std::vector<char*> argv;
    std::ranges::transform(command, std::back_inserter(argv), [](std::string& word) { return word.data(); });
    argv.push_back(nullptr);
    std::array<int, 2> pipe_ends{};
    if (pipe(pipe_ends.data()) != 0) {
        throw std::system_error(errno, std::generic_category());
    }
    fcntl(pipe_ends[1], F_SETFD, FD_CLOEXEC);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, pipe_ends[0], STDIN_FILENO);
    pid_t process = 0;
    const int error = posix_spawnp(&process, argv[0], &actions, nullptr, argv.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(pipe_ends[0]);
    if (error != 0) {
        close(pipe_ends[1]);
        throw std::system_error(error, std::generic_category());
    }
    // If the child exits early, write() must fail instead of killing this program.
    std::signal(SIGPIPE, SIG_IGN);
    process_ = process;
    input_ = fdopen(pipe_ends[1], "wb");
}

void ChildProcess::close_input() { std::fclose(static_cast<std::FILE*>(std::exchange(input_, nullptr))); }
void ChildProcess::kill(std::intptr_t process) { ::kill(static_cast<pid_t>(process), SIGKILL); }
void ChildProcess::release(std::intptr_t /*process*/) {}

bool ChildProcess::write(std::span<const std::uint8_t> bytes) const {
    return std::fwrite(bytes.data(), 1, bytes.size(), static_cast<std::FILE*>(input_)) == bytes.size();
}

bool ChildProcess::wait(std::intptr_t process) {
    int status = 0;
    return waitpid(static_cast<pid_t>(process), &status, 0) == process && status == 0;
}

}  // namespace mote::app

#endif
