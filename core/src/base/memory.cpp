#include "base/memory.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdlib>

#include "base/machine.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace mote {

constexpr std::size_t huge_page = std::size_t{2} << 20U;

std::string format_bytes(std::size_t bytes) {
    if (bytes < 1000) {
        return fmt::format("{} bytes", bytes);
    }
    constexpr std::array units{"kB", "MB", "GB", "TB"};
    double value = static_cast<double>(bytes) / 1000;
    std::size_t unit = 0;
    for (; value >= 999.95 && unit + 1 < units.size(); ++unit) {
        value /= 1000;
    }
    return fmt::format("{:.1f} {}", value, units.at(unit));
}

OutOfMemory::OutOfMemory(std::size_t bytes, std::string_view where)
    : Error(fmt::format(
          "this needs {}, which does not fit in {}; use fewer particles or fluid cells, or a smaller picture",
          format_bytes(bytes), where)) {}

void check_host_memory(std::size_t bytes) {
    constexpr std::size_t max_unchecked_bytes = std::size_t{16} << 20U;
    if (bytes > max_unchecked_bytes) {
        if (const std::size_t available = available_memory(); bytes > available) {
            throw OutOfMemory(bytes, fmt::format("the {} of memory available", format_bytes(available)));
        }
    }
}

void prefer_huge_pages(void* memory, std::size_t bytes) {
#ifdef __linux__
    if (std::align(huge_page, huge_page, memory, bytes) != nullptr) {
        madvise(memory, bytes / huge_page * huge_page, MADV_HUGEPAGE);
    }
#endif
}

PageBuffer::PageBuffer(std::size_t bytes) {
    check_host_memory(bytes);
    const std::size_t alignment = bytes >= huge_page ? huge_page : 128;
    const std::size_t rounded = (bytes + alignment - 1) / alignment * alignment;
    std::size_t space = rounded + alignment;
    block_ = {std::calloc(space, 1), std::free};
    if (!block_) {
        throw OutOfMemory(bytes, "memory");
    }
    start_ = block_.get();
    std::align(alignment, rounded, start_, space);
    prefer_huge_pages(start_, rounded);
}

}  // namespace mote
