// The interface through which tests inspect and control the test double of the CUDA runtime.
//
// The double is as strict as CUDA's documentation allows:
// - Work runs only when something waits for it, so a missing synchronisation reads stale data.
// - New memory holds junk. The host cannot read a device pointer, and no address is used twice.
// - Mapping a GL buffer gives a new pointer each time. While it is mapped, GL sees it as mapped and it holds junk.
// - There are two devices, and neither can use the other's streams or memory.
// - Kernels run from their PTX, on the interpreter in ../ptx, which checks every access.
#pragma once

#include <cuda_runtime_api.h>

#include "ptx/launch.hpp"

namespace cuda_double {

/// Counts what the program has asked of the runtime since a test last reset `activity`.
struct Activity {
    /// How often each function has been called. Kernel launches count as "launch", and most queries are not counted.
    std::map<std::string, int> calls;
    int host_waits = 0;   // Synchronisations, frees, and copies with pageable memory, all of which may block.
    int host_copies = 0;  // Copies to or from the host.
    int buffers_mapped = 0;
    std::map<std::string, ptx::Counts> kernels;  // The counts of each kernel that has run, by name.
};
inline Activity activity;

/// The errors that a test injects, by function name. Only the functions that use begin_call() return them.
inline std::map<std::string, cudaError_t> faults;
/// The device that runs OpenGL.
inline int gl_device = 0;

/// Returns and clears the list of rules that the program has broken.
std::vector<std::string> take_violations();
/// Returns the number of allocations, registrations, streams and events that exist.
std::size_t live_resources();
/// Runs the queued work of every stream, without counting a host wait.
void finish();
/// Returns the names of the kernels that the program has registered. Throws ptx::Fault if one cannot be decoded.
std::vector<std::string> kernel_names();

}  // namespace cuda_double
