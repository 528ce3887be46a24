// The CUDA backend as the rest of Mote sees it. This header needs no CUDA.
#pragma once

#include <functional>
#include <optional>

#include "device/backend.hpp"

namespace mote {

/// The GL context that a backend may keep its state in. Without one, it uses plain device memory.
struct GlLink {
    const void* context = nullptr;  // tells one from another
    /// Makes a buffer of this many bytes, which is deleted with the last pointer to its name.
    std::function<std::shared_ptr<const unsigned>(std::size_t)> make_buffer;
};

/// Throws Error with the reason if CUDA cannot run. It works on the host's stream, unless that is null.
std::unique_ptr<Backend> make_cuda_backend(const GlLink& gl, void* host_stream);

/// The number of this thread's current device, if CUDA can run.
std::optional<int> current_cuda_device();

}  // namespace mote
