#pragma once

#include "memory.hpp"

namespace mote::cuda {

/// Creates the fluid's kernels on the heap's device and stream. The result must not outlive the heap.
std::unique_ptr<FluidKernels> make_fluid_kernels(Heap& heap);

}  // namespace mote::cuda
