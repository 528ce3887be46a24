#pragma once

#include "memory.hpp"

namespace mote::cuda {

/// Creates the fluid's kernels on the allocator's device and stream. The result must not outlive the allocator.
std::unique_ptr<FluidKernels> make_fluid_kernels(DeviceAllocator& allocator);

}  // namespace mote::cuda
