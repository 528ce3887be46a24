// Sends bytes to the device without waiting for it, which a copy from pageable memory may do.
#pragma once

#include <span>
#include <vector>

#include "runtime.hpp"

namespace mote::cuda {

class Uploader {
public:
    explicit Uploader(cudaStream_t stream) : stream_(stream) {}
    Uploader(const Uploader&) = delete;
    Uploader& operator=(const Uploader&) = delete;
    ~Uploader();

    /// The bytes are whole words, and may change once it returns. It waits only if the host is many uploads ahead of
    /// the device, or the upload is of megabytes.
    void upload(void* destination, std::span<const std::byte> bytes);

private:
    struct PinnedDeleter {
        void operator()(std::byte* memory) const { cudaFreeHost(memory); }
    };
    struct StagingBuffer {
        Event copied;
        std::unique_ptr<std::byte, PinnedDeleter> memory;
        std::size_t bytes = 0;
    };

    StagingBuffer& acquire_staging_buffer();

    cudaStream_t stream_;
    std::vector<StagingBuffer> staging_buffers_;  // from the one that was used longest ago
};

}  // namespace mote::cuda
