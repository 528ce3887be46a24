#include "memory.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/log.hpp"

namespace mote::cuda {

Block::~Block() {
    const DeviceGuard guard(heap_.queue->device);
    if (registered_) {
        heap_.queue->unregister_buffer(*registered_);
    } else {
        cudaStreamSynchronize(heap_.queue->stream);
        cudaFree(allocation_);
    }
}

void* Block::address() {
    if (!registered_) {
        return allocation_;
    }
    heap_.queue->mark_used(heap_.usage);
    if (registered_->pointer == nullptr) {
        heap_.queue->map();
    }
    return registered_->pointer;
}

Heap::Heap(std::shared_ptr<Queue> interop_stream) : queue(std::move(interop_stream)) {
    if (!queue->no_interop_reason.empty()) {
        stop_sharing(queue->no_interop_reason);
    }
}

void Heap::stop_sharing(std::string reason) {
    fallback_reason_ = std::move(reason);
    log_message("particles are copied to GL, because " + fallback_reason_);
}

// Backs `buffer` with a new GL buffer. If CUDA cannot register one, `buffer` stays empty and sharing stops for good.
void Heap::try_register(Block& buffer) {
    const cudaError_t status = queue->register_buffer(
        buffer.registered_.emplace(RegisteredBuffer{&usage, queue->gl.make_buffer(buffer.bytes)}));
    if (status == cudaSuccess) {
        return;
    }
    cudaGetLastError();
    buffer.registered_.reset();
    if (status == cudaErrorMemoryAllocation) {
        throw OutOfMemory(buffer.bytes, "the GPU's memory");
    }
    stop_sharing(
        fmt::format("CUDA cannot register a GL buffer: {} ({})", cudaGetErrorString(status), static_cast<int>(status)));
}

std::unique_ptr<Block> Heap::allocate(std::size_t bytes, Sharing sharing) {
    auto buffer = std::make_unique<Block>(*this, std::max<std::size_t>(bytes, 16));
    if (sharing == Sharing::with_gl && queue->gl.context != nullptr && fallback_reason_.empty()) {
        try_register(*buffer);
    }
    if (!buffer->registered_) {
        const cudaError_t status = cudaMalloc(&buffer->allocation_, buffer->bytes);
        if (status == cudaErrorMemoryAllocation) {
            cudaGetLastError();
            throw OutOfMemory(bytes, "the GPU's memory");
        }
        check(status, "to allocate memory");
    }
    check(cudaMemsetAsync(buffer->address(), 0, buffer->bytes, queue->stream), "to clear memory");
    return buffer;
}

void Heap::reserve(std::unique_ptr<Block>& buffer, std::size_t bytes, Sharing sharing) {
    if (!buffer || buffer->bytes < bytes) {
        buffer = allocate(buffer ? bytes + bytes / 2 : bytes, sharing);
    }
}

}  // namespace mote::cuda
