#include "base/machine.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <fstream>
#include <limits>
#include <optional>

#if defined(_WIN32)
#include <windows.h>
#elif defined(__APPLE__)
#include <sys/sysctl.h>
#endif

namespace mote {

#if defined(_WIN32)

std::string processor_name() {
    std::array<char, 256> name{};
    DWORD size = name.size() - 1;
    RegGetValueA(HKEY_LOCAL_MACHINE, R"(HARDWARE\DESCRIPTION\System\CentralProcessor\0)", "ProcessorNameString",
                 RRF_RT_REG_SZ, nullptr, name.data(), &size);
    const std::string text = name.data();
    return text.substr(0, text.find_last_not_of(' ') + 1);
}

std::size_t available_memory() {
    MEMORYSTATUSEX status{.dwLength = sizeof(MEMORYSTATUSEX)};
    GlobalMemoryStatusEx(&status);
    return status.ullAvailPhys;
}

#elif defined(__APPLE__)

std::string processor_name() {
    std::array<char, 256> name{};
    std::size_t size = name.size() - 1;
    sysctlbyname("machdep.cpu.brand_string", name.data(), &size, nullptr, 0);
    return name.data();
}

// macOS makes room by compressing idle pages, so all physical memory counts as available.
std::size_t available_memory() {
    std::size_t bytes = 0;
    std::size_t size = sizeof bytes;
    sysctlbyname("hw.memsize", &bytes, &size, nullptr, 0);
    return bytes;
}

#else

namespace {

// Finds the first line of a Linux status file that starts with `label`, and returns the rest of that line.
std::string read_field(const char* path, std::string_view label) {
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
        if (line.starts_with(label)) {
            return line.substr(std::min(line.find_first_not_of(" \t:", label.size()), line.size()));
        }
    }
    return "";
}

std::optional<std::size_t> read_number(const char* path, std::string_view label) {
    const std::string text = read_field(path, label);
    std::size_t value = 0;
    return std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc() ? std::optional(value)
                                                                                            : std::nullopt;
}

}  // namespace

std::string processor_name() {
    const std::string name = read_field("/proc/cpuinfo", "model name");
    return name.empty() ? "unnamed processor" : name;
}

// Linux grants any allocation and kills the process later, so this checks both the machine's free memory and what is
// left of the cgroup's limit.
std::size_t available_memory() {
    constexpr std::size_t unknown = std::numeric_limits<std::size_t>::max();
    const std::size_t machine = read_number("/proc/meminfo", "MemAvailable").value_or(unknown / 1024) * 1024;
    const std::size_t cgroup_limit = read_number("/sys/fs/cgroup/memory.max", "").value_or(unknown);
    return std::min(
        machine, cgroup_limit - std::min(cgroup_limit, read_number("/sys/fs/cgroup/memory.stat", "anon ").value_or(0)));
}

#endif

}  // namespace mote
