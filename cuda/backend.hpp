// The CUDA backend's entry points. This header needs no CUDA toolkit.
#pragma once

#include <functional>
#include <optional>

#include "device/backend.hpp"

namespace mote {

/// The GL context whose buffers a backend may keep its state in. Without one, the backend uses plain device memory.
struct GlLink {
    const void* context = nullptr;  // Identifies the context. It is null if there is none.
    /// Creates a GL buffer of this many bytes. The buffer is deleted with the last pointer to its name.
    std::function<std::shared_ptr<const unsigned>(std::size_t)> make_buffer;
    /// Throws Error unless the context is current.
    std::function<void()> check_current;
};

/// Creates a backend that enqueues its work on `host_stream`, a cudaStream_t that the caller owns, or on a stream of
/// its own if that is null. Throws Error with the reason if CUDA cannot run.
std::unique_ptr<Backend> make_cuda_backend(const GlLink& gl, void* host_stream);

/// Returns the ordinal of this thread's current device, or nothing if CUDA cannot run.
std::optional<int> current_cuda_device();

}  // namespace mote
