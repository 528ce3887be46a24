// Makes the `cpu` backend and its parts. The `gl` backend uses the parts to solve a fluid.
#pragma once

#include "device/backend.hpp"

namespace mote {

/// In both of these functions, `threads` is the maximum number of threads to use. Zero means one for every core.
std::unique_ptr<Backend> make_cpu_backend(int threads);
std::unique_ptr<FluidKernels> make_cpu_fluid_kernels(int threads);
/// Allocates a scratch buffer in the host's memory. Throws OutOfMemory.
std::unique_ptr<ScratchBuffer> make_host_scratch_buffer(std::size_t words);

/// Whether the `cpu` backend steps this many slots on the calling thread alone.
bool fits_one_thread(std::size_t slots);

}  // namespace mote
