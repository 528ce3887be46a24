// Owners of CUDA's resources.
#pragma once

#include <cuda_runtime_api.h>

#include "cuda/device.hpp"

namespace mote::cuda {

/// Throws Error, saying what was being done.
void check(cudaError_t status, std::string_view doing);

class Stream {
public:
    /// Borrows the host's, unless that is null.
    explicit Stream(void* host);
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

class Heap;

/// Device memory: a registered GL buffer, or a plain allocation.
class Block {
public:
    Block(Heap& heap, std::size_t size) : bytes(size), heap_(heap) {}
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;
    ~Block();

    /// Maps it if need be. A GL buffer's pointer lasts only until the heap is unmapped.
    template <class Element>
    [[nodiscard]] Element* data() {
        return static_cast<Element*>(address());
    }
    [[nodiscard]] unsigned buffer() const { return buffer_ ? *buffer_ : 0; }

    const std::size_t bytes;

private:
    friend class Heap;
    void* address();

    Heap& heap_;
    std::shared_ptr<const unsigned> buffer_;
    cudaGraphicsResource_t resource_ = nullptr;
    void* pointer_ = nullptr;
};

/// Makes blocks for one stream, and maps all its GL buffers in one call.
class Heap {
public:
    Heap(cudaStream_t stream, BufferMaker make_buffer) : stream_(stream), make_buffer_(std::move(make_buffer)) {}

    enum class Sharing { device_only, with_gl };
    /// Zeroed. If a GL buffer cannot be registered, this and all later blocks are plain memory. Throws OutOfMemory.
    std::unique_ptr<Block> allocate(std::size_t bytes, Sharing sharing);
    /// Replaces the block unless it is large enough already.
    void reserve(std::unique_ptr<Block>& block, std::size_t bytes, Sharing sharing);
    void unmap();
    void stop_sharing(std::string reason);

    /// Why GL gets copies, if it does.
    [[nodiscard]] const std::string& fallback() const { return fallback_; }

private:
    friend class Block;
    void share(Block& block);
    void map();
    void forget(Block& block) noexcept;

    cudaStream_t stream_;
    BufferMaker make_buffer_;
    std::string fallback_;
    std::vector<Block*> shared_;
    std::vector<cudaGraphicsResource_t> resources_;  // theirs, in the same order
    bool mapped_ = false;
};

}  // namespace mote::cuda
