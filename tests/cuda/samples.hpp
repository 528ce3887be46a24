// Small kernels for testing the PTX runner: some that are right, and some with a planted fault.
#pragma once

#include <cuda_runtime_api.h>

namespace samples {

/// Every sample takes an array of words, and a number that plants its fault unless it is 0.
using Kernel = void (*)(unsigned* words, int fault);

/// The host stub of the kernel with this name in samples.cu, or null.
Kernel find(const char* name);

}  // namespace samples
