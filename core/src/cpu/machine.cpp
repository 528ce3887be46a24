#include "cpu/machine.hpp"

#include <algorithm>
#include <charconv>
#include <fstream>
#include <limits>
#include <optional>

namespace mote {
namespace {

// What follows `label` on the first line of a Linux status file that starts with it.
std::string field_of(const char* path, std::string_view label) {
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
        if (line.starts_with(label)) {
            return line.substr(std::min(line.find_first_not_of(" \t:", label.size()), line.size()));
        }
    }
    return "";
}

std::optional<std::size_t> number_of(const char* path, std::string_view label) {
    const std::string text = field_of(path, label);
    std::size_t value = 0;
    return std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc() ? std::optional(value)
                                                                                            : std::nullopt;
}

}  // namespace

std::string processor_name() {
    const std::string name = field_of("/proc/cpuinfo", "model name");
    return name.empty() ? "unnamed processor" : name;
}

// Linux grants any allocation and kills the process later. Elsewhere the allocation itself fails.
std::size_t available_memory() {
    constexpr std::size_t unknown = std::numeric_limits<std::size_t>::max();
    const std::size_t machine = number_of("/proc/meminfo", "MemAvailable").value_or(unknown / 1024) * 1024;
    const std::size_t group = number_of("/sys/fs/cgroup/memory.max", "").value_or(unknown);
    return std::min(machine, group - std::min(group, number_of("/sys/fs/cgroup/memory.stat", "anon ").value_or(0)));
}

}  // namespace mote
