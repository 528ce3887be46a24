#include "runtime.hpp"

#include <fmt/format.h>

#include <mote/error.hpp>

namespace mote::cuda {

void check(cudaError_t status, std::string_view action) {
    if (status != cudaSuccess) {
        cudaGetLastError();
        throw Error(
            fmt::format("CUDA failed {}: {} ({})", action, cudaGetErrorString(status), static_cast<int>(status)));
    }
}

Stream::Stream(void* host_stream) : stream_(static_cast<cudaStream_t>(host_stream)), owned_(host_stream == nullptr) {
    if (owned_) {
        check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "to make a stream");
    }
}

Stream::~Stream() {
    if (owned_) {
        cudaStreamDestroy(stream_);
    }
}

Event make_event(unsigned flags) {
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, flags), "to make an event");
    return Event(event);
}

// Errors are not checked here. If one of these calls fails, so does the next call that is checked.
DeviceGuard::DeviceGuard(int device) noexcept : device_(device), previous_(device) {
    cudaGetDevice(&previous_);
    if (previous_ != device_) {
        cudaSetDevice(device_);
    }
}

DeviceGuard::~DeviceGuard() {
    if (previous_ != device_) {
        cudaSetDevice(previous_);
    }
}

void copy_and_wait(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
    if (bytes != 0) {
        check(cudaMemcpyAsync(to, from, bytes, kind, stream), "to copy");
        check(cudaStreamSynchronize(stream), "while running");
    }
}

}  // namespace mote::cuda
