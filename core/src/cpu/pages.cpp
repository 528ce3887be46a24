#include "cpu/pages.hpp"

#include <cstdlib>

#include "simulation/backend.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace mote {

Pages::Pages(std::size_t bytes) {
    check_host_memory(bytes);
    constexpr std::size_t huge_page = std::size_t{2} << 20U;
    const std::size_t alignment = bytes >= huge_page ? huge_page : 128;
    const std::size_t rounded = (bytes + alignment - 1) / alignment * alignment;
    std::size_t space = rounded + alignment;
    block_ = {std::calloc(space, 1), std::free};
    if (!block_) {
        throw OutOfMemory(bytes, "memory");
    }
    start_ = block_.get();
    std::align(alignment, rounded, start_, space);
#ifdef __linux__
    if (alignment == huge_page) {
        madvise(start_, rounded, MADV_HUGEPAGE);
    }
#endif
}

}  // namespace mote
