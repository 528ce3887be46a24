// Uploads bytes to the device asynchronously. A plain copy from pageable memory could block the host.
#pragma once

#include <span>
#include <vector>

#include "runtime.hpp"

namespace mote::cuda {

/// Sends small uploads in a kernel's arguments, and larger ones through a ring of pinned staging buffers.
class Uploader {
public:
    explicit Uploader(cudaStream_t stream) : stream_(stream) {}
    Uploader(const Uploader&) = delete;
    Uploader& operator=(const Uploader&) = delete;
    ~Uploader();

    /// Enqueues a copy of `bytes`, which must be whole 32-bit words and may change once this returns. It blocks only if
    /// the host is many uploads ahead of the device, or if the upload is too large to stage.
    void upload(void* destination, std::span<const std::byte> bytes);

private:
    struct PinnedDeleter {
        void operator()(std::byte* memory) const { cudaFreeHost(memory); }
    };
    struct StagingBuffer {
        Event copied;  // Completes when the device has read `memory`.
        std::unique_ptr<std::byte, PinnedDeleter> memory;
        std::size_t bytes = 0;
    };

    /// Returns a buffer that the device is not reading. It waits for one only if the ring cannot grow.
    StagingBuffer& acquire_staging_buffer();

    cudaStream_t stream_;
    std::vector<StagingBuffer> staging_buffers_;  // The least recently used comes first.
};

}  // namespace mote::cuda
