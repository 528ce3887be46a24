#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace mote::app {

/// Another program, found on the PATH and started without a shell, whose input this one writes. It is killed
/// unless it has been finished.
class ChildProcess {
public:
    /// Throws std::system_error.
    explicit ChildProcess(std::vector<std::string> command);
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;
    ~ChildProcess();

    /// Returns whether it took them all.
    [[nodiscard]] bool write(std::span<const std::uint8_t> bytes) const;
    /// Ends its input, and returns whether it then succeeded.
    bool finish();

private:
    void* input_ = nullptr;
    std::intptr_t process_ = 0;
};

}  // namespace mote::app
