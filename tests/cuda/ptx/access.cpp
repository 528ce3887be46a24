// Decodes loads, stores and atomics. Every access is checked for alignment, bounds and races.
#include <fmt/format.h>

#include <cstring>

#include "ptx/statement.hpp"
#include "ptx/warp.hpp"

namespace ptx {
namespace {

enum class Space : std::uint64_t { global, shared, parameter, generic };

// A generic address holds a Space in its top four bits, and an address within that space in the rest.
constexpr unsigned space_shift = 60;

Space take_space(Statement& statement) {
    const std::string_view name = statement.take_any({"global", "shared", "param"});
    return name == "global"   ? Space::global
           : name == "shared" ? Space::shared
           : name == "param"  ? Space::parameter
                              : Space::generic;
}

// Removes the scope and ordering modifiers. Returns whether they make the access atomic or volatile, in which case it
// does not race with other such accesses.
bool take_ordering(Statement& statement) {
    statement.take_any({"cta", "gpu", "sys"});
    return !statement.take_any({"volatile", "relaxed", "acquire", "release", "acq_rel"}).empty();
}

// The memory operand of one instruction, and how the instruction accesses it.
struct MemoryOperand {
    Space space;
    Register base;
    std::int64_t offset;
    std::size_t bytes;
    Access access;
    bool read_only = false;        // `ld.global.nc` reads through a cache that misses the launch's own writes.
    std::uint64_t Counts::*count;  // The counter that a global or generic access adds to.

    /// Calls work(lane, memory) for each active lane, with a host pointer to the bytes that the lane addresses.
    template <class Work>
    void operator()(Warp& warp, Mask active, Work work) const {
        const Lanes<std::uint64_t> addresses = addresses_of(warp);
        if (space == Space::global || space == Space::generic) {
            warp.block.grid.counts.*count += static_cast<unsigned>(std::popcount(active));
        }
        GlobalMemory::Allocation allocation;
        for_each_lane(active, [&](unsigned lane) { work(lane, locate(warp, lane, addresses[lane], allocation)); });
    }

    [[nodiscard]] Lanes<std::uint64_t> addresses_of(const Warp& warp) const {
        Lanes<std::uint64_t> addresses = warp.registers.get<std::uint64_t>(base);
        const std::uint64_t address_mask = base.wide ? ~std::uint64_t{0} : ~std::uint32_t{0};
        for (std::uint64_t& address : addresses) {
            address = (address + static_cast<std::uint64_t>(offset)) & address_mask;
        }
        return addresses;
    }

    // Checks one lane's access, and returns a host pointer to its bytes. `allocation` caches the last global allocation
    // that was found, since neighbouring lanes usually share one.
    std::byte* locate(Warp& warp, unsigned lane, std::uint64_t address, GlobalMemory::Allocation& allocation) const {
        if ((address & (bytes - 1)) != 0) {
            throw Fault(fmt::format("a misaligned access of {} bytes", bytes));
        }
        const Space actual = space == Space::generic ? static_cast<Space>(address >> space_shift) : space;
        address &= space == Space::generic ? (std::uint64_t{1} << space_shift) - 1 : ~std::uint64_t{0};
        Grid& grid = warp.block.grid;
        if (actual == Space::parameter) {
            if (access.writes || address >= grid.parameters.size() || address + bytes > grid.parameters.size()) {
                throw Fault("a write to the kernel's parameters, or a read beyond them");
            }
            return const_cast<std::byte*>(&grid.parameters[address]);
        }
        if (actual == Space::shared) {
            if (!GlobalMemory::Allocation{&warp.block.shared, 0}.holds(address, bytes)) {
                throw Fault("an access beyond shared memory");
            }
            BarrierTimes passed = warp.barriers(lane);
            passed.grid = std::max(passed.grid, warp.block.start_time);
            warp.block.shared.record_access(address, bytes, access, warp.first_thread + lane, passed);
            return warp.block.shared.data() + address;
        }
        // A write to the grid barrier's counter is how a block announces that it has arrived.
        if (address == grid_barrier_address + 4) {
            warp.at_grid_barrier = access.writes;
            return reinterpret_cast<std::byte*>(&grid.barrier_word);
        }
        if (!allocation.holds(address, bytes) && (allocation = grid.memory.find(address, bytes)).region == nullptr) {
            throw Fault(fmt::format("an access at {:#x}, which is not allocated or mapped device memory", address));
        }
        if (read_only && allocation.region->written_since(address - allocation.start, grid.launch_time)) {
            throw Fault("a read-only (ld.global.nc) load of memory that this launch has written");
        }
        allocation.region->record_access(address - allocation.start, bytes, access, warp.first_thread + lane,
                                         warp.barriers(lane));
        return allocation.region->data() + (address - allocation.start);
    }
};

// Like with_integer(), for loads and stores. These copy a float as a 32-bit word, and also have one-byte types.
template <class Make>
Action with_stored_type(const std::string& type, Make make) {
    return type == "u8" || type == "b8" ? Action(make(std::uint8_t{}))
           : type == "s8"               ? Action(make(std::int8_t{}))
                                        : with_integer(type == "f32" ? "b32" : type, make);
}

template <class Value>
Action load(const MemoryOperand& operand_memory, const std::vector<Register>& parts) {
    return [=](Warp& warp, Mask active) {
        // Most parameter loads have one address for the whole warp. One lane then loads the value for all of them.
        Mask loading = active;
        const auto first = static_cast<unsigned>(std::countr_zero(active));
        if (operand_memory.space == Space::parameter) {
            const Lanes<std::uint64_t> addresses = operand_memory.addresses_of(warp);
            Mask differing = 0;
            for (unsigned lane = 0; lane < warp_size; ++lane) {
                differing |= static_cast<Mask>(addresses[lane] != addresses[first]) << lane;
            }
            loading = (differing & active) == 0 ? 1U << first : active;
        }
        std::array<Lanes<Value>, 4> values{};
        operand_memory(warp, loading, [&](unsigned lane, const std::byte* memory) {
            for (std::size_t i = 0; i < parts.size(); ++i) {
                std::memcpy(&values[i][lane], memory + i * sizeof(Value), sizeof(Value));
            }
        });
        for (std::size_t i = 0; i < parts.size(); ++i) {
            if (loading != active) {
                values[i].fill(Value(values[i][first]));
            }
            warp.registers.set(parts[i], values[i], active);
        }
    };
}

template <class Value>
Action store(const MemoryOperand& operand_memory, const std::vector<Register>& parts) {
    return [=](Warp& warp, Mask active) {
        std::array<Lanes<Value>, 4> values;
        std::ranges::transform(parts, values.begin(), [&](Register part) { return warp.registers.get<Value>(part); });
        operand_memory(warp, active, [&](unsigned lane, std::byte* memory) {
            for (std::size_t i = 0; i < parts.size(); ++i) {
                std::memcpy(memory + i * sizeof(Value), &values[i][lane], sizeof(Value));
            }
        });
    };
}

// Decodes `ld` and `st`. Cache hints have no effect, and the operand's parts give the length of a vector.
Action decode_transfer(Statement& statement, bool writes) {
    const std::string type = statement.take_type();
    const Space space = take_space(statement);
    const Access access{writes, take_ordering(statement)};
    const bool read_only = statement.take("nc");
    statement.take_any({"ca", "cg", "cs", "cv"});
    statement.take_any({"v2", "v4"});
    const Operand& address = statement.operands.at(writes ? 0 : 1);
    const std::vector<Register>& parts = statement.operands.at(writes ? 1 : 0).parts;
    return with_stored_type(type, [&]<class Value>(Value /*tag*/) {
        const MemoryOperand operand_memory{space,
                                           address.parts.at(0),
                                           address.offset,
                                           sizeof(Value) * parts.size(),
                                           access,
                                           read_only,
                                           writes ? &Counts::global_stores : &Counts::global_loads};
        return writes ? store<Value>(operand_memory, parts) : load<Value>(operand_memory, parts);
    });
}

template <class Value>
using Combine = Value (*)(Value old, Value operand, Value replacement);

// Returns the function that computes an atomic operation's new value, or null if the operation is unknown.
template <class Value>
Combine<Value> atomic_operation(std::string_view name) {
    const std::map<std::string_view, Combine<Value>> all{
        {"add", [](Value old, Value x, Value) { return static_cast<Value>(old + x); }},
        {"and", [](Value old, Value x, Value) { return static_cast<Value>(old & x); }},
        {"or", [](Value old, Value x, Value) { return static_cast<Value>(old | x); }},
        {"min", [](Value old, Value x, Value) { return std::min(old, x); }},
        {"max", [](Value old, Value x, Value) { return std::max(old, x); }},
        {"exch", [](Value, Value x, Value) { return x; }},
        {"cas", [](Value old, Value x, Value replacement) { return old == x ? replacement : old; }}};
    return all.contains(name) ? all.at(name) : nullptr;
}

// Decodes `atom`, and `red`, which is the same except that it does not return the old value.
Action decode_atomic(Statement& statement, bool returns) {
    const std::string type = statement.take_type();
    const Space space = take_space(statement);
    take_ordering(statement);
    const std::string_view name = statement.take_any({"add", "and", "or", "min", "max", "exch", "cas"});
    const Operand& address = statement.operands.at(returns ? 1 : 0);
    const Register result = statement[0];
    const Register operand = statement[returns ? 2 : 1];
    const Register replacement = statement[statement.operands.size() - 1];
    return with_integer(type, [&]<class Value>(Value /*tag*/) -> Action {
        const MemoryOperand operand_memory{space, address.parts.at(0),    address.offset, sizeof(Value), {true, true},
                                           false, &Counts::global_atomics};
        const Combine<Value> combine = atomic_operation<Value>(name);
        if (combine == nullptr) {
            return nullptr;
        }
        return [=](Warp& warp, Mask active) {
            const Lanes<Value> operands = warp.registers.get<Value>(operand);
            const Lanes<Value> replacements = warp.registers.get<Value>(replacement);
            Lanes<Value> old{};
            operand_memory(warp, active, [&](unsigned lane, std::byte* memory) {
                std::memcpy(&old[lane], memory, sizeof(Value));
                const Value combined = combine(old[lane], operands[lane], replacements[lane]);
                std::memcpy(memory, &combined, sizeof(Value));
                warp.atomics[lane] += space != Space::shared ? 1 : 0;
            });
            if (returns) {
                warp.registers.set(result, old, active);
                warp.pending_atomics[result.row] |= space != Space::shared ? active : 0;
            }
        };
    });
}

// Decodes `cvta`, which converts an address to or from the generic space.
Action decode_address_conversion(Statement& statement) {
    const bool to_generic = !statement.take("to");
    const std::uint64_t space_base = static_cast<std::uint64_t>(take_space(statement)) << space_shift;
    if (statement.take_type() != "u64") {
        return nullptr;
    }
    return [=, to = statement[0], from = statement[1]](Warp& warp, Mask active) {
        Lanes<std::uint64_t> addresses = warp.registers.get<std::uint64_t>(from);
        for (std::uint64_t& address : addresses) {
            address = to_generic ? address + space_base : address - space_base;
        }
        warp.registers.set(to, addresses, active);
    };
}

}  // namespace

Action decode_memory(Statement& statement) {
    const std::string& name = statement.name;
    if (name == "ld" || name == "st") {
        return decode_transfer(statement, name == "st");
    }
    if (name == "atom" || name == "red") {
        return decode_atomic(statement, name == "atom");
    }
    if (name == "cvta") {
        return decode_address_conversion(statement);
    }
    // Fences do nothing: the interpreter makes accesses in program order, and race detection counts only barriers.
    if (name == "membar" || name == "fence") {
        statement.take_any({"gl", "sc"});
        take_ordering(statement);
        return [](Warp& /*warp*/, Mask /*active*/) {};
    }
    return nullptr;
}

}  // namespace ptx
