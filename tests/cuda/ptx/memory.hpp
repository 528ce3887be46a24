// Memory that remembers who last read and wrote each part of it, so that races are found whatever order threads ran in.
#pragma once

#include <cstdlib>
#include <map>
#include <memory>

#include "ptx/kernel.hpp"

namespace ptx {

/// The smallest group that holds two threads. Only a barrier of that group, or of a larger one, orders their accesses.
enum class Scope : std::uint8_t { thread, warp, block, grid };

/// The logical times at which a thread last passed each kind of barrier. Launching is a barrier of the grid.
struct BarrierTimes {
    std::uint32_t now;
    std::uint32_t warp;
    std::uint32_t block;
    std::uint32_t grid;
};

/// A thread's number is 1024 times its block's plus its own.
inline constexpr unsigned thread_bits = 10;

/// One access, or several that no barrier orders, by threads in `scope` around `thread`.
struct AccessStamp {
    std::uint32_t thread;
    std::uint32_t time : 29;
    std::uint32_t scope : 2;
    std::uint32_t atomic : 1;

    [[nodiscard]] Scope scope_with(std::uint32_t other) const {
        const std::uint32_t differs = thread ^ other;
        return std::max(static_cast<Scope>(scope), differs == 0                  ? Scope::thread
                                                   : differs < warp_size         ? Scope::warp
                                                   : differs < 1U << thread_bits ? Scope::block
                                                                                 : Scope::grid);
    }

    [[nodiscard]] bool happens_before(std::uint32_t other, const BarrierTimes& passed) const {
        if (time < passed.grid) {
            return true;
        }
        const Scope shared = scope_with(other);
        return shared == Scope::thread || (shared <= Scope::block && time < passed.block) ||
               (shared == Scope::warp && time < passed.warp);
    }

    void add(std::uint32_t other, bool is_atomic, const BarrierTimes& passed) {
        const bool replaced = happens_before(other, passed);
        *this = {other, passed.now & 0x1fffffffU, replaced ? 0U : static_cast<unsigned>(scope_with(other)) & 3U,
                 is_atomic && (replaced || atomic != 0)};
    }
};

struct Access {
    bool writes = false;
    bool atomic = false;  // or volatile
};

/// An allocation, or a block's shared memory. It holds junk at first.
class Region {
public:
    /// Races are found between accesses to the same 2^granule_bits bytes.
    Region(std::size_t bytes, unsigned granule_bits);

    [[nodiscard]] std::byte* data() { return bytes_.data(); }
    [[nodiscard]] std::size_t size() const { return bytes_.size(); }
    void fill_with_junk();

    /// Notes the access, and throws Fault if it races with an earlier one.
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
    // From calloc, so that pages which no kernel touches take no memory.
    std::unique_ptr<History[], decltype(&std::free)> histories_;
};

/// A device's memory. No address is used twice.
class GlobalMemory {
public:
    struct Allocation {
        Region* region = nullptr;
        std::uint64_t start = 0;

        [[nodiscard]] bool holds(std::uint64_t address, std::size_t bytes) const {
            return region != nullptr && address - start < region->size() && address - start + bytes <= region->size();
        }
    };

    explicit GlobalMemory(std::uint64_t first_address) : next_(first_address) {}

    std::uint64_t allocate(std::size_t bytes);
    /// Returns whether an allocation started there.
    bool free(std::uint64_t address) { return regions_.erase(address) != 0; }
    /// The region is null unless all the bytes are in one allocation.
    Allocation find(std::uint64_t address, std::size_t bytes);
    /// Null likewise.
    std::byte* bytes_at(std::uint64_t address, std::size_t bytes);

    /// The logical time, which goes on at every barrier.
    std::uint32_t clock = 0;

private:
    std::map<std::uint64_t, Region> regions_;
    std::uint64_t next_;
};

}  // namespace ptx
