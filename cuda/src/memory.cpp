#include "memory.hpp"

#include <cuda_gl_interop.h>
#include <fmt/core.h>

#include <algorithm>

#include "simulation/log.hpp"

namespace mote::cuda {

void check(cudaError_t status, std::string_view doing) {
    if (status != cudaSuccess) {
        cudaGetLastError();
        throw Error(
            fmt::format("CUDA failed {}: {} ({})", doing, cudaGetErrorString(status), static_cast<int>(status)));
    }
}

Stream::Stream(void* host) : stream_(static_cast<cudaStream_t>(host)), owned_(host == nullptr) {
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

Block::~Block() { heap_.forget(*this); }

void* Block::address() {
    if (resource_ != nullptr) {
        heap_.map();
    }
    return pointer_;
}

void Heap::stop_sharing(std::string reason) {
    make_buffer_ = nullptr;
    fallback_ = std::move(reason);
    log_message("particles are copied to GL, because " + fallback_);
}

void Heap::share(Block& block) {
    unmap();
    block.buffer_ = make_buffer_(block.bytes);
    // Not WriteDiscard: the kernels update in place.
    const cudaError_t status =
        cudaGraphicsGLRegisterBuffer(&block.resource_, *block.buffer_, cudaGraphicsRegisterFlagsNone);
    if (status == cudaSuccess) {
        shared_.push_back(&block);
        resources_.push_back(block.resource_);
        return;
    }
    cudaGetLastError();
    block.resource_ = nullptr;
    block.buffer_.reset();
    if (status == cudaErrorMemoryAllocation) {
        throw OutOfMemory(block.bytes, "the GPU's memory");
    }
    stop_sharing(
        fmt::format("CUDA cannot register a GL buffer: {} ({})", cudaGetErrorString(status), static_cast<int>(status)));
}

std::unique_ptr<Block> Heap::allocate(std::size_t bytes, Sharing sharing) {
    auto block = std::make_unique<Block>(*this, std::max<std::size_t>(bytes, 16));
    if (sharing == Sharing::with_gl && make_buffer_) {
        share(*block);
    }
    if (block->resource_ == nullptr) {
        const cudaError_t status = cudaMalloc(&block->pointer_, block->bytes);
        if (status == cudaErrorMemoryAllocation) {
            cudaGetLastError();
            throw OutOfMemory(bytes, "the GPU's memory");
        }
        check(status, "to allocate memory");
    }
    check(cudaMemsetAsync(block->address(), 0, block->bytes, stream_), "to clear memory");
    return block;
}

void Heap::reserve(std::unique_ptr<Block>& block, std::size_t bytes, Sharing sharing) {
    if (!block || block->bytes < bytes) {
        block = allocate(block ? bytes + bytes / 2 : bytes, sharing);
    }
}

void Heap::map() {
    if (mapped_) {
        return;
    }
    check(cudaGraphicsMapResources(static_cast<int>(resources_.size()), resources_.data(), stream_),
          "to map GL buffers");
    mapped_ = true;
    for (Block* block : shared_) {
        std::size_t size = 0;
        check(cudaGraphicsResourceGetMappedPointer(&block->pointer_, &size, block->resource_), "to find a GL buffer");
    }
}

void Heap::unmap() {
    if (std::exchange(mapped_, false)) {
        check(cudaGraphicsUnmapResources(static_cast<int>(resources_.size()), resources_.data(), stream_),
              "to unmap GL buffers");
    }
}

// After a fault every call fails, and there is nothing more to do about that here.
void Heap::forget(Block& block) noexcept {
    if (block.resource_ == nullptr) {
        cudaStreamSynchronize(stream_);
        cudaFree(block.pointer_);
        return;
    }
    if (std::exchange(mapped_, false)) {
        cudaGraphicsUnmapResources(static_cast<int>(resources_.size()), resources_.data(), stream_);
    }
    cudaGraphicsUnregisterResource(block.resource_);
    std::erase(shared_, &block);
    std::erase(resources_, block.resource_);
}

}  // namespace mote::cuda
