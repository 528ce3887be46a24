// C++ wrappers for the CUDA runtime's errors, current device, streams and events.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <string_view>

namespace mote::cuda {

/// Throws Error unless the status is cudaSuccess. `action` follows "CUDA failed" in the message, as in "to copy".
void check(cudaError_t status, std::string_view action);

/// Makes a device current for the guard's lifetime, and then restores the previous one. The current device is
/// per-thread state that belongs to the host, so every entry point that needs the device holds a guard.
class DeviceGuard {
public:
    explicit DeviceGuard(int device) noexcept;
    DeviceGuard(const DeviceGuard&) = delete;
    DeviceGuard& operator=(const DeviceGuard&) = delete;
    ~DeviceGuard();

private:
    int device_;
    int previous_;
};

class Stream {
public:
    /// Wraps the host's stream without owning it. If that is null, creates and owns a non-blocking stream.
    explicit Stream(void* host_stream);
    Stream(const Stream&) = delete;
    Stream& operator=(const Stream&) = delete;
    ~Stream();

    operator cudaStream_t() const { return stream_; }

private:
    cudaStream_t stream_;
    bool owned_;
};

struct EventDeleter {
    void operator()(cudaEvent_t event) const { cudaEventDestroy(event); }
};
using Event = std::unique_ptr<CUevent_st, EventDeleter>;
Event make_event(unsigned flags);

/// Copies to or from pageable host memory, and waits for the stream to finish.
void copy_and_wait(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, cudaStream_t stream);

}  // namespace mote::cuda
