// A kernel, read from the PTX that nvcc wrote and made ready to run.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>

#include "ptx/registers.hpp"

namespace ptx {

/// PTX that the interpreter does not know, or something that a kernel must not do.
struct Fault : std::runtime_error {
    using std::runtime_error::runtime_error;
};

struct Warp;
using Action = std::function<void(Warp&, Mask)>;

enum class Flow {
    next,
    branch,
    exit,
    warp_collective,  // the action runs once all the lanes in `members` have arrived
    block_barrier,    // the action runs once all the block's threads have
};

struct Instruction {
    Flow flow = Flow::next;
    Action action;
    std::optional<Register> guard;
    bool guard_negated = false;
    std::uint32_t target = 0;  // of a branch
    Register members;
    std::optional<Register> vote;                  // the predicate that a block barrier counts
    std::vector<std::uint32_t> atomic_input_rows;  // the rows of those of its inputs that an atomic operation writes
    std::string text;
};

enum class SpecialRegister {
    zero,
    one,
    thread,
    threads,
    block,
    blocks,
    lane,
    lanemask_lt,
    lanemask_le,
    barrier_high,
    barrier_low
};

struct Kernel {
    struct Parameter {
        std::size_t offset;
        std::size_t bytes;
    };

    std::string name;  // demangled, without namespaces or parameters
    std::vector<Parameter> parameters;
    std::size_t parameter_bytes = 0;
    std::size_t shared_bytes = 0;  // static; dynamic shared memory follows it
    unsigned max_threads = 1024;
    std::uint32_t rows = 0;  // of registers
    std::vector<std::pair<Register, std::uint64_t>> constants;
    std::vector<std::pair<Register, SpecialRegister>> special_registers;
    std::vector<Instruction> instructions;
};

/// The kernels in any number of PTX files. Each is parsed when it is first asked for.
class Library {
public:
    void add(std::string text);
    /// Throws Fault if there is no such kernel, or it has an unknown instruction.
    const Kernel& kernel(const std::string& symbol);

private:
    struct Entry {
        std::size_t file;
        std::size_t offset;
        std::optional<Kernel> kernel;
    };

    std::vector<std::string> files_;
    std::map<std::string, Entry> entries_;
};

}  // namespace ptx
