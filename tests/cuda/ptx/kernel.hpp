// Kernels that have been parsed from nvcc's PTX and decoded for the interpreter.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>

#include "ptx/registers.hpp"

namespace ptx {

/// Thrown for PTX that the interpreter does not support, and when a running kernel breaks a rule of CUDA.
struct Fault : std::runtime_error {
    using std::runtime_error::runtime_error;
};

struct Warp;
/// Executes one instruction for the active lanes of a warp.
using Action = std::function<void(Warp&, Mask)>;

/// How an instruction affects control flow.
enum class Flow {
    next,
    branch,
    exit,
    warp_collective,  // The action runs once all the lanes in `members` have arrived.
    block_barrier,    // The action runs once all the block's threads have arrived.
};

/// One decoded PTX instruction.
struct Instruction {
    Flow flow = Flow::next;
    Action action;                  // Branches and exits have no action.
    std::optional<Register> guard;  // The predicate in `@p` or `@!p`.
    bool guard_negated = false;
    std::uint32_t target = 0;                      // The index of the instruction that a branch jumps to.
    Register members;                              // The member mask of a warp collective.
    std::optional<Register> vote;                  // The predicate that a block barrier counts.
    std::vector<std::uint32_t> atomic_input_rows;  // The rows of the inputs that are results of atomic operations.
    std::string text;                              // The PTX source, for error messages.
};

/// The values of PTX's special registers, such as %tid.x. `special_names` in parser.cpp maps their names to these.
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

/// One kernel's instructions, and the layout of its parameters, shared memory and registers.
struct Kernel {
    struct Parameter {
        std::size_t offset;
        std::size_t bytes;
    };

    std::string name;  // The demangled name, without namespaces or parameters.
    std::vector<Parameter> parameters;
    std::size_t parameter_bytes = 0;
    std::size_t shared_bytes = 0;  // The size of static shared memory, which dynamic shared memory follows.
    unsigned max_threads = 1024;   // The largest block that the kernel's launch bounds allow.
    std::uint32_t rows = 0;        // The number of rows that the kernel needs in a RegisterFile.
    std::vector<std::pair<Register, std::uint64_t>> constants;
    std::vector<std::pair<Register, SpecialRegister>> special_registers;
    std::vector<Instruction> instructions;
};

/// Holds the kernels of any number of PTX files, and parses each one on first use.
class Library {
public:
    /// Adds the text of a PTX file.
    void add(std::string text);
    /// Returns the kernel with this mangled name. Throws Fault if there is none, or if it has an unknown instruction.
    const Kernel& kernel(const std::string& symbol);

private:
    struct Entry {
        std::size_t file;  // An index into `files_`.
        std::size_t offset;
        std::optional<Kernel> kernel;
    };

    std::vector<std::string> files_;
    std::map<std::string, Entry> entries_;
};

}  // namespace ptx
