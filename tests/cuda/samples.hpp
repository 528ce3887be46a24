// Small kernels for testing the PTX interpreter. Most can be run either correctly or with a planted fault.
#pragma once

#include <cuda_runtime_api.h>

namespace samples {

/// Every sample takes an array of words, and a number that selects a planted fault. With 0, no fault is planted.
using Kernel = void (*)(unsigned* words, int fault);

/// Returns the host stub of the kernel with this name in samples.cu, or null.
Kernel find(const char* name);

}  // namespace samples
