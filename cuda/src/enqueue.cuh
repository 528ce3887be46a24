// Launching a kernel.
#pragma once

#include <cuda_runtime.h>

#include "launch.hpp"

namespace mote::cuda {

struct LaunchShape {
    uint blocks;
    std::size_t shared_bytes = 0;
    uint threads = block_threads;
    bool cooperative = false;  // all its blocks run at once, so they may wait for each other
};

template <class... Parameters, class... Arguments>
cudaError_t enqueue(void (*kernel)(Parameters...), const LaunchShape& shape, cudaStream_t stream,
                    const Arguments&... arguments) {
    cudaLaunchAttribute cooperative{};
    cooperative.id = cudaLaunchAttributeCooperative;
    cooperative.val.cooperative = 1;
    cudaLaunchConfig_t config{};
    config.gridDim = shape.blocks;
    config.blockDim = shape.threads;
    config.dynamicSmemBytes = shape.shared_bytes;
    config.stream = stream;
    config.attrs = &cooperative;
    config.numAttrs = shape.cooperative ? 1 : 0;
    return cudaLaunchKernelEx(&config, kernel, arguments...);
}

/// Calls work(table) with whichever kind of table this is.
template <class Work>
cudaError_t with_table(const AnyTable& table, Work work) {
    return table.in_arguments != nullptr ? work(*table.in_arguments) : work(table.on_device);
}

}  // namespace mote::cuda
