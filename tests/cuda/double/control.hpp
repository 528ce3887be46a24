// What the tests can see of the double of the CUDA runtime, and do to it.
//
// The double is as unforgiving as CUDA's documentation allows:
// - Work runs only when something waits for it, so a missing synchronisation reads stale data.
// - New memory holds junk. The host cannot read a device pointer, and no address is used twice.
// - Each map gives a new pointer. Meanwhile the GL buffer holds junk, and GL itself sees it as mapped.
// - There are two devices, and neither can use the other's streams or memory.
// - Kernels run from their PTX, under the checks of ../ptx.
#pragma once

#include <cuda_runtime_api.h>

#include "ptx/launch.hpp"

namespace cuda_double {

/// What has happened since it was last cleared.
struct Activity {
    /// How often each function has been called. Kernel launches count as "launch", and mere questions do not count.
    std::map<std::string, int> calls;
    int host_waits = 0;   // synchronisations, frees, and copies with pageable memory, all of which may block
    int host_copies = 0;  // to or from the host
    int buffers_mapped = 0;
    std::map<std::string, ptx::Counts> kernels;  // those that have run, by name
};
inline Activity activity;

/// Errors that these functions return instead of working.
inline std::map<std::string, cudaError_t> faults;
/// The device that runs OpenGL.
inline int gl_device = 0;

/// The rules that have been broken since the last call.
std::vector<std::string> take_violations();
/// Allocations, registrations, streams and events that exist.
std::size_t live_resources();
/// Runs all that is queued, without counting as a wait.
void finish();
/// The names of the kernels that the program has registered. Throws ptx::Fault if one cannot be decoded.
std::vector<std::string> kernel_names();

}  // namespace cuda_double
