#include "ptx/memory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace ptx {

Region::Region(std::size_t bytes, unsigned granule_bits)
    : bytes_(bytes),
      granule_bits_(granule_bits),
      histories_(static_cast<History*>(std::calloc((bytes >> granule_bits) + 1, sizeof(History))), &std::free) {
    fill_with_junk();
}

void Region::fill_with_junk() { std::ranges::fill(bytes_, std::byte{0xcd}); }

void Region::report_race(const AccessStamp& earlier, std::string_view verb) {
    throw Fault(fmt::format("a race with thread {} of block {}, which {} the same memory with no barrier in between",
                            earlier.thread % (1U << thread_bits), earlier.thread >> thread_bits, verb));
}

// A gap follows each allocation, so that an overrun cannot land in the next one.
std::uint64_t GlobalMemory::allocate(std::size_t bytes) {
    constexpr std::uint64_t gap = std::uint64_t{1} << 32U;
    regions_.try_emplace(next_, bytes, 2);
    return std::exchange(next_, next_ + (bytes / gap + 2) * gap);
}

GlobalMemory::Allocation GlobalMemory::find(std::uint64_t address, std::size_t bytes) {
    const auto after = regions_.upper_bound(address);
    if (after == regions_.begin()) {
        return {};
    }
    const Allocation allocation{&std::prev(after)->second, std::prev(after)->first};
    return allocation.holds(address, bytes) ? allocation : Allocation{};
}

std::byte* GlobalMemory::bytes_at(std::uint64_t address, std::size_t bytes) {
    const Allocation allocation = find(address, bytes);
    return allocation.region != nullptr ? allocation.region->data() + (address - allocation.start) : nullptr;
}

}  // namespace ptx
