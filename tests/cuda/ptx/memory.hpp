// Device memory with race detection. Each part of it records the threads that last read and wrote it, so races are
// found whatever order the threads ran in.
#pragma once

#include <cstdlib>
#include <map>
#include <memory>

#include "ptx/kernel.hpp"

namespace ptx {

/// The smallest group that contains two given threads. Only a barrier of that group, or of a larger one, orders their
/// accesses.
enum class Scope : std::uint8_t { thread, warp, block, grid };

/// The current logical time, and the times at which a thread last passed each kind of barrier. The start of a launch
/// counts as a grid barrier.
struct BarrierTimes {
    std::uint32_t now;
    std::uint32_t warp;
    std::uint32_t block;
    std::uint32_t grid;
};

/// A thread's number in the grid is its block's index shifted left by this many bits, plus its index in the block.
inline constexpr unsigned thread_bits = 10;

/// Records one access, or summarises several that no barrier orders. `thread` made the latest one, and `scope` is the
/// smallest group that contains all the threads involved.
struct AccessStamp {
    std::uint32_t thread;
    std::uint32_t time : 29;
    std::uint32_t scope : 2;
    std::uint32_t atomic : 1;

    /// Returns the smallest group that contains both the recorded threads and the thread `other`.
    [[nodiscard]] Scope scope_with(std::uint32_t other) const {
        const std::uint32_t differs = thread ^ other;
        return std::max(static_cast<Scope>(scope), differs == 0                  ? Scope::thread
                                                   : differs < warp_size         ? Scope::warp
                                                   : differs < 1U << thread_bits ? Scope::block
                                                                                 : Scope::grid);
    }

    /// Returns whether the recorded accesses are ordered before an access that the thread `other` makes now.
    [[nodiscard]] bool happens_before(std::uint32_t other, const BarrierTimes& passed) const {
        if (time < passed.grid) {
            return true;
        }
        const Scope shared = scope_with(other);
        return shared == Scope::thread || (shared <= Scope::block && time < passed.block) ||
               (shared == Scope::warp && time < passed.warp);
    }

    /// Records a new access. It replaces accesses that are ordered before it, and is merged with any others.
    void add(std::uint32_t other, bool is_atomic, const BarrierTimes& passed) {
        const bool replaced = happens_before(other, passed);
        *this = {other, passed.now & 0x1fffffffU, replaced ? 0U : static_cast<unsigned>(scope_with(other)) & 3U,
                 is_atomic && (replaced || atomic != 0)};
    }
};

struct Access {
    bool writes = false;
    bool atomic = false;  // Volatile accesses count as atomic.
};

/// The storage of one allocation or of a block's shared memory, with its access history. It starts filled with junk.
class Region {
public:
    /// Accesses are tracked in granules of 2^granule_bits bytes, and two accesses to one granule can race.
    Region(std::size_t bytes, unsigned granule_bits);

    [[nodiscard]] std::byte* data() { return bytes_.data(); }
    [[nodiscard]] std::size_t size() const { return bytes_.size(); }
    void fill_with_junk();

    /// Records an access, and throws Fault if it races with an earlier one.
    void record_access(std::size_t offset, std::size_t bytes, Access access, std::uint32_t thread,
                       const BarrierTimes& passed) {
        for (std::size_t i = offset >> granule_bits_; i <= (offset + bytes - 1) >> granule_bits_; ++i) {
            History& history = histories_[i];
            const auto conflicts = [&](const AccessStamp& earlier) {
                return !earlier.happens_before(thread, passed) && !(access.atomic && earlier.atomic != 0);
            };
            if (conflicts(history.write)) {
                report_race(history.write, "wrote");
            }
            if (access.writes && conflicts(history.read)) {
                report_race(history.read, "read");
            }
            (access.writes ? history.write : history.read).add(thread, access.atomic, passed);
        }
    }

    [[nodiscard]] bool written_since(std::size_t offset, std::uint32_t time) const {
        return histories_[offset >> granule_bits_].write.time >= time;
    }

private:
    struct History {
        AccessStamp read;
        AccessStamp write;
    };

    [[noreturn]] static void report_race(const AccessStamp& earlier, std::string_view verb);

    std::vector<std::byte> bytes_;
    unsigned granule_bits_;
    // The histories come from calloc, so that pages which no kernel touches take no memory.
    std::unique_ptr<History[], decltype(&std::free)> histories_;
};

/// The global memory of one device. Addresses are never reused, so any use after a free is caught.
class GlobalMemory {
public:
    /// A region and the device address at which it starts.
    struct Allocation {
        Region* region = nullptr;
        std::uint64_t start = 0;

        [[nodiscard]] bool holds(std::uint64_t address, std::size_t bytes) const {
            return region != nullptr && address - start < region->size() && address - start + bytes <= region->size();
        }
    };

    explicit GlobalMemory(std::uint64_t first_address) : next_(first_address) {}

    std::uint64_t allocate(std::size_t bytes);
    /// Frees the allocation that starts at this address, and returns whether there was one.
    bool free(std::uint64_t address) { return regions_.erase(address) != 0; }
    /// Returns the allocation that contains all these bytes. Its region is null if there is no such allocation.
    Allocation find(std::uint64_t address, std::size_t bytes);
    /// Returns a host pointer to these bytes, or null unless they are all in one allocation.
    std::byte* bytes_at(std::uint64_t address, std::size_t bytes);

    /// The logical time, which advances at every barrier.
    std::uint32_t clock = 0;

private:
    std::map<std::uint64_t, Region> regions_;
    std::uint64_t next_;
};

}  // namespace ptx
