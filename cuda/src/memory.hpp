// One system's memory on the device.
#pragma once

#include <optional>

#include "interop_stream.hpp"

namespace mote::cuda {

class Heap;

/// Device memory: a registered GL buffer, or a plain allocation.
class Block {
public:
    Block(Heap& heap, std::size_t size) : bytes(size), heap_(heap) {}
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;
    ~Block();

    /// Maps it if need be. A GL buffer's pointer lasts only until the queue is unmapped.
    template <class Element>
    [[nodiscard]] Element* data() {
        return static_cast<Element*>(address());
    }
    [[nodiscard]] unsigned gl_buffer() const { return registered_ ? *registered_->name : 0; }

    const std::size_t bytes;

private:
    friend class Heap;
    void* address();

    Heap& heap_;
    std::optional<RegisteredBuffer> registered_;
    void* allocation_ = nullptr;
};

class Heap {
public:
    explicit Heap(std::shared_ptr<Queue> interop_stream);

    enum class Sharing { device_only, with_gl };
    /// Zeroed. If a GL buffer cannot be registered, this and all later blocks are plain memory. Throws OutOfMemory.
    std::unique_ptr<Block> allocate(std::size_t bytes, Sharing sharing);
    /// Replaces the block unless it is large enough already.
    void reserve(std::unique_ptr<Block>& buffer, std::size_t bytes, Sharing sharing);

    /// Why GL gets copies, if it does.
    [[nodiscard]] const std::string& fallback_reason() const { return fallback_reason_; }

    const std::shared_ptr<Queue> queue;
    InteropUsage usage;

private:
    void try_register(Block& buffer);
    void stop_sharing(std::string reason);

    std::string fallback_reason_;
};

}  // namespace mote::cuda
