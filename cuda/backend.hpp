// The CUDA backend as the rest of Mote sees it. This header needs no CUDA.
#pragma once

#include <functional>
#include <optional>

#include "device/backend.hpp"
#include "device/splat_image.hpp"

namespace mote {

/// The GL context that a backend may keep its state in. Without one, it uses plain device memory.
struct GlLink {
    const void* context = nullptr;  // tells one from another
    /// Makes a buffer of this many bytes, which is deleted with the last pointer to its name.
    std::function<std::shared_ptr<const unsigned>(std::size_t)> make_buffer;
};

class CudaBackend : public Backend {
public:
    /// The GL buffer that holds the state, laid out as the Layout says; 0 if there is none.
    [[nodiscard]] virtual unsigned state_buffer() const = 0;
    /// For the host: a stream in device memory, which stays there until this backend is next used.
    [[nodiscard]] virtual StreamEntry* lend_stream(std::size_t emitter, int stream) = 0;
    /// For the host: the state buffer stays with GL until this backend is next used.
    virtual void lend_state_buffer() = 0;
    /// Splats into a GL buffer of SplatImage pixels, and returns it; 0 if the state is not in GL either.
    virtual unsigned splat(const JobList& list, const records::ViewUniforms& view) = 0;
    /// Copies the last splat to the host.
    virtual void download(SplatImage& image) = 0;
    /// Returns a GL buffer with the numbers of the jobs' slots from far to near. It needs a state buffer.
    virtual unsigned sort(const JobList& list, const records::ViewUniforms& view) = 0;
    /// Copies words of its fluid's memory into a GL buffer, and returns that; 0 if it cannot use GL's buffers.
    virtual unsigned share(const float* first, std::size_t words) = 0;
    /// Calls `work`, waits, and returns the time between events on the device before and after what it queued.
    virtual double seconds_on_device(const std::function<void()>& work) = 0;
    /// Hands its buffers back to GL, until any backend of the context is next used. The others' go back in the same
    /// call, so a frame should do all its CUDA work first.
    virtual void release() = 0;
};

/// Throws Error with the reason if CUDA cannot run. It works on the host's stream, unless that is null.
std::unique_ptr<CudaBackend> make_cuda_backend(const GlLink& gl, void* host_stream);

/// The number of this thread's current device, if CUDA can run.
std::optional<int> current_cuda_device();

}  // namespace mote
