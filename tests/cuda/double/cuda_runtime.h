// The CUDA language for a host compiler: a launch becomes a loop over its threads, in shuffled order.
// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier)
#pragma once

#include <thrust/system/cpp/execution_policy.h>

#include <bit>
#include <functional>
#include <span>
#include <vector>

#include "cuda_runtime_api.h"

#define __global__
#define __device__
#define __shared__
#define __grid_constant__
#define __forceinline__ inline
#define __launch_bounds__(...)

struct ThreadIndex {
    unsigned x = 0;
};
inline ThreadIndex blockIdx;
inline ThreadIndex threadIdx;

inline int __popc(unsigned x) { return std::popcount(x); }
inline unsigned long long atomicAdd(unsigned long long* at, unsigned long long x) {
    return std::exchange(*at, *at + x);
}
inline unsigned long long atomicOr(unsigned long long* at, unsigned long long x) { return std::exchange(*at, *at | x); }

inline unsigned atomicMax(unsigned* at, unsigned x) { return std::exchange(*at, *at > x ? *at : x); }

struct cudaLaunchConfig_t {
    unsigned gridDim;
    unsigned blockDim;
    std::size_t dynamicSmemBytes;
    cudaStream_t stream;
};
struct cudaFuncAttributes {};

namespace cuda_double {
cudaError_t launch(const cudaLaunchConfig_t& config, const std::vector<std::span<const std::byte>>& arguments,
                   std::function<void()> thread);
cudaError_t load_kernel();
/// Runs what is queued, without counting as a wait.
void drain(cudaStream_t stream);
}  // namespace cuda_double

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               const Arguments&... arguments) {
    return cuda_double::launch(*config, {std::as_bytes(std::span(&arguments, 1))...}, [=] { kernel(arguments...); });
}

template <class Kernel>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* /*attributes*/, Kernel /*kernel*/) {
    return cuda_double::load_kernel();
}

// Thrust's CPP system runs at once, so it goes after what the stream holds.
namespace thrust::cuda {
template <class Allocator>
struct par_nosync {
    explicit par_nosync(Allocator& lender) : allocator(lender) {}
    [[nodiscard]] auto on(cudaStream_t stream) const {
        cuda_double::drain(stream);
        return thrust::cpp::par(allocator);
    }
    Allocator& allocator;
};
}  // namespace thrust::cuda
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
