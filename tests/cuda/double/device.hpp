// Declarations shared by the source files of the CUDA runtime's test double.
#pragma once

#include <deque>

#include "double/control.hpp"

/// A CUDA stream, which is a queue of work that has not run yet.
struct CUstream_st {  // NOLINT(readability-identifier-naming): CUDA's name
    int device;
    std::deque<std::function<void()>> queue;
};

namespace cuda_double {

inline constexpr int device_count = 2;
inline constexpr int multiprocessors = 3;
inline thread_local int current_device = 0;

ptx::GlobalMemory& memory_of(int device);
/// Returns the number of GL buffers that are registered.
std::size_t registered_resources();

/// Stores an error for cudaGetLastError(), and returns it.
cudaError_t set_last_error(cudaError_t error);
/// Records a broken rule for take_violations(), and returns an error.
cudaError_t report_violation(const std::string& rule);
/// Counts a call, and returns the error that a test has injected for that function, or cudaSuccess.
cudaError_t begin_call(const std::string& function);

/// Reports a violation unless the stream exists and belongs to the current device.
cudaError_t check_stream(cudaStream_t stream);
cudaError_t enqueue(cudaStream_t stream, std::function<void()> work);
/// Runs all of a stream's queued work.
void drain(cudaStream_t stream);

}  // namespace cuda_double

#define RETURN_IF_FAILED(call)                                    \
    if (const cudaError_t error = (call); error != cudaSuccess) { \
        return error;                                             \
    }
