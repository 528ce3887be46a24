#include "memory.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/log.hpp"

namespace mote::cuda {

Block::~Block() {
    const DeviceGuard guard(heap_.queue->device);
    if (shared_) {
        heap_.queue->remove(*shared_);
    } else {
        cudaStreamSynchronize(heap_.queue->stream);
        cudaFree(allocation_);
    }
}

void* Block::address() {
    if (!shared_) {
        return allocation_;
    }
    heap_.queue->note_use(heap_.user);
    if (shared_->pointer == nullptr) {
        heap_.queue->map();
    }
    return shared_->pointer;
}

Heap::Heap(std::shared_ptr<Queue> shared_queue) : queue(std::move(shared_queue)) {
    if (!queue->unshared.empty()) {
        stop_sharing(queue->unshared);
    }
}

void Heap::stop_sharing(std::string reason) {
    fallback_ = std::move(reason);
    log_message("particles are copied to GL, because " + fallback_);
}

void Heap::share(Block& block) {
    const cudaError_t status =
        queue->add(block.shared_.emplace(SharedBuffer{&user, queue->gl.make_buffer(block.bytes)}));
    if (status == cudaSuccess) {
        return;
    }
    cudaGetLastError();
    block.shared_.reset();
    if (status == cudaErrorMemoryAllocation) {
        throw OutOfMemory(block.bytes, "the GPU's memory");
    }
    stop_sharing(
        fmt::format("CUDA cannot register a GL buffer: {} ({})", cudaGetErrorString(status), static_cast<int>(status)));
}

std::unique_ptr<Block> Heap::allocate(std::size_t bytes, Sharing sharing) {
    auto block = std::make_unique<Block>(*this, std::max<std::size_t>(bytes, 16));
    if (sharing == Sharing::with_gl && queue->gl.context != nullptr && fallback_.empty()) {
        share(*block);
    }
    if (!block->shared_) {
        const cudaError_t status = cudaMalloc(&block->allocation_, block->bytes);
        if (status == cudaErrorMemoryAllocation) {
            cudaGetLastError();
            throw OutOfMemory(bytes, "the GPU's memory");
        }
        check(status, "to allocate memory");
    }
    check(cudaMemsetAsync(block->address(), 0, block->bytes, queue->stream), "to clear memory");
    return block;
}

void Heap::reserve(std::unique_ptr<Block>& block, std::size_t bytes, Sharing sharing) {
    if (!block || block->bytes < bytes) {
        block = allocate(block ? bytes + bytes / 2 : bytes, sharing);
    }
}

}  // namespace mote::cuda
