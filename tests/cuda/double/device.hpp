// What the parts of the double share.
#pragma once

#include <deque>

#include "double/control.hpp"

struct CUstream_st {  // NOLINT(readability-identifier-naming): CUDA's name
    int device;
    std::deque<std::function<void()>> queue;
};

namespace cuda_double {

inline constexpr int device_count = 2;
inline constexpr int multiprocessors = 3;
inline thread_local int current_device = 0;

ptx::GlobalMemory& memory_of(int device);
std::size_t registered_resources();

/// Makes an error the last one, and returns it.
cudaError_t set_last_error(cudaError_t error);
/// Records a broken rule, and returns an error.
cudaError_t report_violation(const std::string& rule);
/// Counts a call, and returns the fault that a test has planted in it.
cudaError_t begin_call(const std::string& function);

/// The stream must exist, and be the current device's.
cudaError_t check_stream(cudaStream_t stream);
cudaError_t enqueue(cudaStream_t stream, std::function<void()> work);
void drain(cudaStream_t stream);

}  // namespace cuda_double

#define RETURN_IF_FAILED(call)                                    \
    if (const cudaError_t error = (call); error != cudaSuccess) { \
        return error;                                             \
    }
