// Schedules a launch's blocks, warps and diverged lanes, and implements the barriers between them.
#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <numeric>
#include <random>
#include <utility>

#include "ptx/warp.hpp"

namespace ptx {
namespace {

// A warp that runs this many instructions without a block or grid barrier is assumed to be in an endless loop.
constexpr std::uint64_t max_steps = 50'000'000;

std::vector<unsigned> shuffled(unsigned count) {
    static std::minstd_rand random;
    std::vector<unsigned> order(count);
    std::iota(order.begin(), order.end(), 0U);
    std::shuffle(order.begin(), order.end(), random);
    return order;
}

// A group of a warp's lanes that are at the same instruction.
struct WarpPath {
    enum class Wait { none, warp, block, grid };
    std::uint32_t next;  // The index of the next instruction.
    Mask lanes;
    Wait wait = Wait::none;  // The kind of barrier that the lanes are waiting at.
};

// Runs one warp. When its lanes have diverged, the path that is earliest in the program runs first, so that the paths
// reconverge.
class WarpRunner {
public:
    WarpRunner(const Kernel& kernel, Block& block) : kernel_(kernel), warp_{block, RegisterFile(kernel.rows)} {
        for (const auto& [where, value] : kernel.constants) {
            warp_.registers.fill(where, value);
        }
    }

    // Resets the warp to run the threads of `block` that start at the index `first`.
    void start(const LaunchShape& shape, unsigned block, unsigned first) {
        for (const auto& [where, special] : kernel_.special_registers) {
            Lanes<std::uint32_t> values;
            for (unsigned lane = 0; lane < warp_size; ++lane) {
                values[lane] = value_of(special, shape, block, first + lane);
            }
            warp_.registers.set(where, values, ~Mask{0});
        }
        warp_.first_thread = block << thread_bits | first;
        warp_.atomics = {};
        warp_.pending_atomics.clear();
        live_lanes_ = ~Mask{0} >> (warp_size - std::min(shape.threads - first, warp_size));
        paths_ = {{0, live_lanes_}};
    }

    /// Runs until every lane has exited or is waiting at a barrier.
    void run() {
        steps_ = 0;
        while (true) {
            const auto found = std::ranges::find(paths_, WarpPath::Wait::none, &WarpPath::wait);
            if (found == paths_.end()) {
                break;
            }
            const WarpPath path = *found;
            const auto later = paths_.erase(found);
            run_path(path, later == paths_.end() ? ~0U : later->next);
        }
        Counts& counts = warp_.block.grid.counts;
        counts.max_atomics_per_thread =
            std::max<std::uint64_t>(counts.max_atomics_per_thread, std::ranges::max(warp_.atomics));
    }

    void release(WarpPath::Wait wait) {
        // Resume the paths that wait at this kind of barrier. A block barrier's action runs only now, when the votes
        // are known.
        for (WarpPath& path : paths_) {
            if (path.wait == wait) {
                if (wait == WarpPath::Wait::block) {
                    kernel_.instructions[path.next++].action(warp_, path.lanes);
                }
                path.wait = WarpPath::Wait::none;
            }
        }
    }

    [[nodiscard]] const std::vector<WarpPath>& paths() const { return paths_; }
    [[nodiscard]] const RegisterFile& registers() const { return warp_.registers; }

private:
    static std::uint32_t value_of(SpecialRegister special, const LaunchShape& shape, unsigned block, unsigned thread) {
        const unsigned lane = thread % warp_size;
        switch (special) {
            case SpecialRegister::one: return 1;
            case SpecialRegister::thread: return thread;
            case SpecialRegister::threads: return shape.threads;
            case SpecialRegister::block: return block;
            case SpecialRegister::blocks: return shape.blocks;
            case SpecialRegister::lane: return lane;
            case SpecialRegister::lanemask_lt: return (1U << lane) - 1;
            case SpecialRegister::lanemask_le: return (2U << lane) - 1;
            case SpecialRegister::barrier_high: return shape.cooperative ? grid_barrier_address >> 32U : 0;
            case SpecialRegister::barrier_low:
            case SpecialRegister::zero: break;
        }
        return 0;
    }

    // Inserts a path in program order, merging it with any path at the same instruction. Lanes there that were waiting
    // for their warp then check again whether all their members have arrived.
    void insert_path(WarpPath path) {
        if (path.lanes == 0) {
            return;
        }
        const auto place = std::ranges::lower_bound(paths_, path.next, {}, &WarpPath::next);
        if (place != paths_.end() && place->next == path.next) {
            *place = {path.next, path.lanes | place->lanes,
                      place->wait == WarpPath::Wait::grid ? WarpPath::Wait::grid : WarpPath::Wait::none};
        } else {
            paths_.insert(place, path);
        }
    }

    // Returns whether `lanes` includes every live lane that their member masks name.
    [[nodiscard]] bool all_members_arrived(const Instruction& instruction, Mask lanes) const {
        const Lanes<Mask> members = warp_.registers.get<Mask>(instruction.members);
        Mask needed = 0;
        for_each_lane(lanes, [&](unsigned lane) {
            if ((members[lane] >> lane) % 2 == 0) {
                throw Fault("a lane is not in its own member mask");
            }
            needed |= members[lane];
        });
        return (needed & live_lanes_ & ~lanes) == 0;
    }

    // Runs a path until it diverges, waits, exits or reaches `stop`, which is where the next path is.
    void run_path(WarpPath path, std::uint32_t stop) {
        try {
            while (path.next < stop && step(path)) {
                if (++steps_ == max_steps) {
                    throw Fault(
                        fmt::format("a warp ran {} instructions without a barrier, so it does not end", max_steps));
                }
            }
        } catch (const Fault& fault) {
            throw Fault(fmt::format(
                "{}, at '{}' in warp {} of block {} of {}", fault.what(), kernel_.instructions[path.next].text,
                warp_.first_thread % (1U << thread_bits) / warp_size, warp_.first_thread >> thread_bits, kernel_.name));
        }
        insert_path(path);
    }

    // Counts one wait for each lane. While a thread waits for one atomic operation, all the others that it has issued
    // complete too.
    void wait_for_atomics(Mask lanes) {
        warp_.block.grid.counts.atomic_waits += static_cast<unsigned>(std::popcount(lanes));
        for (auto& [row, pending] : warp_.pending_atomics) {
            pending &= ~lanes;
        }
    }

    // Executes one instruction, and returns whether the path can continue without being rescheduled.
    bool step(WarpPath& path) {
        const Instruction& instruction = kernel_.instructions[path.next];
        const Mask active = !instruction.guard          ? path.lanes
                            : instruction.guard_negated ? path.lanes & ~warp_.registers.test(*instruction.guard)
                                                        : path.lanes & warp_.registers.test(*instruction.guard);
        if (instruction.flow == Flow::warp_collective && !all_members_arrived(instruction, active)) {
            path.wait = WarpPath::Wait::warp;
            return false;
        }
        Counts& counts = warp_.block.grid.counts;
        counts.instructions += static_cast<unsigned>(std::popcount(path.lanes));
        for (const std::uint32_t row : instruction.atomic_input_rows) {
            wait_for_atomics(warp_.pending_atomics[row] & active);
        }
        if (active == 0) {
            ++path.next;
            return true;
        }
        switch (instruction.flow) {
            case Flow::branch:
                insert_path({path.next + 1, path.lanes & ~active});
                path = {instruction.target, active};
                return paths_.empty();
            case Flow::exit:
                live_lanes_ &= ~active;
                path = {path.next + 1, path.lanes & ~active};
                release(WarpPath::Wait::warp);
                return false;
            case Flow::block_barrier:
                insert_path({path.next + 1, path.lanes & ~active});
                path = {path.next, active, WarpPath::Wait::block};
                return false;
            case Flow::next:
            case Flow::warp_collective: break;
        }
        instruction.action(warp_, active);
        ++path.next;
        path.wait = std::exchange(warp_.at_grid_barrier, false) ? WarpPath::Wait::grid : WarpPath::Wait::none;
        return path.wait == WarpPath::Wait::none;
    }

    const Kernel& kernel_;
    Warp warp_;
    std::vector<WarpPath> paths_;
    Mask live_lanes_ = 0;  // The lanes that have not exited.
    std::uint64_t steps_ = 0;
};

// Runs the warps of one block. A launch that is not cooperative reuses one runner for all its blocks.
class BlockRunner {
public:
    BlockRunner(const Kernel& kernel, const LaunchShape& shape, Grid& grid)
        : kernel_(kernel), shape_(shape), block_{grid, Region(kernel.shared_bytes + shape.shared_bytes, 1)} {
        for (unsigned first = 0; first < shape.threads; first += warp_size) {
            warps_.emplace_back(kernel, block_);
        }
    }

    void start(unsigned index) {
        // Whatever the previous block left in shared memory must be neither readable nor reported as a race.
        block_.shared.fill_with_junk();
        block_.start_time = block_.barrier_time = ++block_.grid.memory.clock;
        for (unsigned i = 0; i < warps_.size(); ++i) {
            warps_[i].start(shape_, index, i * warp_size);
        }
    }

    /// Runs until the block exits or waits at a grid barrier. Returns true if it is waiting.
    bool run() {
        while (true) {
            for (const unsigned i : shuffled(static_cast<unsigned>(warps_.size()))) {
                warps_[i].run();
            }
            if (waits_for(WarpPath::Wait::grid) ||
                std::ranges::all_of(warps_, &std::vector<WarpPath>::empty, &WarpRunner::paths)) {
                return waits_for(WarpPath::Wait::grid);
            }
            pass_barrier();
        }
    }

    void release(WarpPath::Wait wait) {
        for (WarpRunner& warp : warps_) {
            warp.release(wait);
        }
    }

private:
    [[nodiscard]] bool waits_for(WarpPath::Wait wait) const {
        return std::ranges::any_of(warps_, [&](const WarpRunner& warp) {
            return std::ranges::count(warp.paths(), wait, &WarpPath::wait) != 0;
        });
    }

    // Counts the votes at a block barrier and releases it. Every thread that has not exited must be at that barrier.
    void pass_barrier() {
        const Instruction* barrier = nullptr;
        block_.votes = block_.voters = 0;
        for (const WarpRunner& warp : warps_) {
            for (const WarpPath& path : warp.paths()) {
                const Instruction& here = kernel_.instructions[path.next];
                if (path.wait != WarpPath::Wait::block || (barrier != nullptr && barrier != &here)) {
                    throw Fault(fmt::format("a deadlock: threads wait at '{}' in {} for others that never arrive",
                                            here.text, kernel_.name));
                }
                barrier = &here;
                const Mask true_lanes = here.vote ? warp.registers().test(*here.vote) & path.lanes : 0;
                block_.votes += static_cast<unsigned>(std::popcount(true_lanes));
                block_.voters += static_cast<unsigned>(std::popcount(path.lanes));
            }
        }
        block_.barrier_time = ++block_.grid.memory.clock;
        release(WarpPath::Wait::block);
    }

    const Kernel& kernel_;
    const LaunchShape& shape_;
    Block block_;
    std::vector<WarpRunner> warps_;
};

// Keeps all the blocks resident, and runs each one as far as the next grid barrier before releasing them together.
void run_cooperatively(const Kernel& kernel, const LaunchShape& shape, Grid& grid) {
    std::deque<BlockRunner> blocks;
    for (unsigned i = 0; i < shape.blocks; ++i) {
        blocks.emplace_back(kernel, shape, grid).start(i);
    }
    while (true) {
        unsigned waiting = 0;
        for (const unsigned i : shuffled(shape.blocks)) {
            waiting += blocks[i].run() ? 1U : 0U;
        }
        if (waiting == 0) {
            return;
        }
        if (waiting != shape.blocks) {
            throw Fault(fmt::format("a deadlock: blocks of {} wait for others that have ended", kernel.name));
        }
        grid.barrier_time = ++grid.memory.clock;
        ++grid.counts.grid_barriers;
        for (BlockRunner& block : blocks) {
            block.release(WarpPath::Wait::grid);
        }
    }
}

}  // namespace

Counts& Counts::operator+=(const Counts& other) {
    for (const auto member :
         {&Counts::launches, &Counts::threads, &Counts::instructions, &Counts::global_loads, &Counts::global_stores,
          &Counts::global_atomics, &Counts::atomic_waits, &Counts::grid_barriers}) {
        this->*member += other.*member;
    }
    max_atomics_per_thread = std::max(max_atomics_per_thread, other.max_atomics_per_thread);
    return *this;
}

Counts launch(const Kernel& kernel, const LaunchShape& shape, std::span<const std::byte> parameters,
              GlobalMemory& memory) {
    const std::uint32_t now = ++memory.clock;
    Grid grid{parameters, memory, now,
              now,        {},     {.launches = 1, .threads = std::uint64_t{shape.blocks} * shape.threads}};
    if (shape.cooperative) {
        run_cooperatively(kernel, shape, grid);
        return grid.counts;
    }
    BlockRunner block(kernel, shape, grid);
    for (const unsigned index : shuffled(shape.blocks)) {
        block.start(index);
        block.run();
    }
    return grid.counts;
}

}  // namespace ptx
