// Helpers for launching kernels.
#pragma once

#include <cuda_runtime.h>

#include "launch.hpp"

namespace mote::cuda {

/// A one-dimensional launch configuration.
struct LaunchShape {
    uint blocks;
    std::size_t shared_bytes = 0;  ///< Dynamic shared memory per block.
    uint threads = block_threads;  ///< Threads per block.
    bool cooperative = false;      ///< Whether all blocks are resident at once, so that they can synchronise.
};

/// Launches a kernel on the stream, and returns the launch's status.
template <class... Parameters, class... Arguments>
cudaError_t enqueue(void (*kernel)(Parameters...), const LaunchShape& shape, cudaStream_t stream,
                    const Arguments&... arguments) {
    static_assert((0 + ... + ((sizeof(Parameters) + 7) / 8 * 8)) <= 4096, "a kernel has at most 4 KB of arguments");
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

/// Calls `work` with the InlineConstants or the DeviceTable, whichever holds the table.
template <class Work>
cudaError_t with_table(const AnyTable& table, Work work) {
    return table.in_arguments != nullptr ? work(*table.in_arguments) : work(table.on_device);
}

}  // namespace mote::cuda
