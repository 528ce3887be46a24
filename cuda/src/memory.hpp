// Allocates one system's device memory, in GL buffers where GL must read it.
#pragma once

#include <optional>

#include "interop_stream.hpp"

namespace mote::cuda {

class DeviceAllocator;

/// Owns some device memory, which is either a registered GL buffer or a cudaMalloc allocation.
class DeviceBuffer {
public:
    DeviceBuffer(DeviceAllocator& allocator, std::size_t size) : bytes(size), allocator_(allocator) {}
    DeviceBuffer(const DeviceBuffer&) = delete;
    DeviceBuffer& operator=(const DeviceBuffer&) = delete;
    ~DeviceBuffer();

    /// Returns the device pointer, and maps the buffer if necessary. A GL buffer's pointer is valid only until the
    /// buffer is next unmapped.
    template <class Element>
    [[nodiscard]] Element* data() {
        return static_cast<Element*>(address());
    }
    /// Returns the GL buffer's name, or 0 if this is a plain allocation.
    [[nodiscard]] unsigned gl_buffer() const { return registered_ ? *registered_->name : 0; }

    const std::size_t bytes;

private:
    friend class DeviceAllocator;
    void* address();

    DeviceAllocator& allocator_;
    std::optional<RegisteredBuffer> registered_;
    void* allocation_ = nullptr;
};

/// Creates one system's buffers, which must not outlive it.
class DeviceAllocator {
public:
    explicit DeviceAllocator(std::shared_ptr<InteropStream> interop_stream);

    enum class Sharing { device_only, with_gl };
    /// Returns a zeroed buffer. If a GL buffer cannot be registered, this and all later buffers are plain allocations.
    /// Throws OutOfMemory.
    std::unique_ptr<DeviceBuffer> allocate(std::size_t bytes, Sharing sharing);
    /// Replaces `buffer` with a zeroed one, unless it is large enough already. The contents are not carried over.
    void reserve(std::unique_ptr<DeviceBuffer>& buffer, std::size_t bytes, Sharing sharing);

    /// Returns the reason why buffers are not shared with GL, or an empty string if nothing has prevented sharing.
    [[nodiscard]] const std::string& fallback_reason() const { return fallback_reason_; }

    const std::shared_ptr<InteropStream> interop;
    InteropUsage usage;

private:
    void try_register(DeviceBuffer& buffer);
    void stop_sharing(std::string reason);

    std::string fallback_reason_;
};

}  // namespace mote::cuda
