// The CUDA runtime's errors, current device, streams and events, in C++'s terms.
#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <string_view>

namespace mote::cuda {

/// Throws Error, saying what was being done.
void check(cudaError_t status, std::string_view action);

/// The current device is each thread's own, and the host's to choose. Every entry to the backend makes Mote's current
/// for as long as this lives.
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
    /// Borrows the host's, unless that is null.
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

/// Copies to or from pageable memory, and waits for that.
void copy_and_wait(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, cudaStream_t stream);

}  // namespace mote::cuda
