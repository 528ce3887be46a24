#include "memory.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/log.hpp"

namespace mote::cuda {

DeviceBuffer::~DeviceBuffer() {
    const DeviceGuard guard(allocator_.interop->device);
    if (registered_) {
        allocator_.interop->unregister_buffer(*registered_);
    } else {
        cudaStreamSynchronize(allocator_.interop->stream);
        cudaFree(allocation_);
    }
}

void* DeviceBuffer::address() {
    if (!registered_) {
        return allocation_;
    }
    allocator_.interop->mark_used(allocator_.usage);
    if (registered_->pointer == nullptr) {
        allocator_.interop->map();
    }
    return registered_->pointer;
}

DeviceAllocator::DeviceAllocator(std::shared_ptr<InteropStream> interop_stream) : interop(std::move(interop_stream)) {
    if (!interop->no_interop_reason.empty()) {
        stop_sharing(interop->no_interop_reason);
    }
}

void DeviceAllocator::stop_sharing(std::string reason) {
    fallback_reason_ = std::move(reason);
    log_message("particles are copied to GL, because " + fallback_reason_);
}

// Backs `buffer` with a new GL buffer. If CUDA cannot register one, `buffer` stays empty and sharing stops for good.
void DeviceAllocator::try_register(DeviceBuffer& buffer) {
    const cudaError_t status = interop->register_buffer(
        buffer.registered_.emplace(RegisteredBuffer{&usage, interop->gl.make_buffer(buffer.bytes)}));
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

std::unique_ptr<DeviceBuffer> DeviceAllocator::allocate(std::size_t bytes, Sharing sharing) {
    auto buffer = std::make_unique<DeviceBuffer>(*this, std::max<std::size_t>(bytes, 16));
    if (sharing == Sharing::with_gl && interop->gl.context != nullptr && fallback_reason_.empty()) {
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
    check(cudaMemsetAsync(buffer->address(), 0, buffer->bytes, interop->stream), "to clear memory");
    return buffer;
}

void DeviceAllocator::reserve(std::unique_ptr<DeviceBuffer>& buffer, std::size_t bytes, Sharing sharing) {
    if (!buffer || buffer->bytes < bytes) {
        buffer = allocate(buffer ? bytes + bytes / 2 : bytes, sharing);
    }
}

}  // namespace mote::cuda
