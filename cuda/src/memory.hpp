// One system's memory on the device.
#pragma once

#include <optional>

#include "queue.hpp"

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
    [[nodiscard]] unsigned buffer() const { return shared_ ? *shared_->name : 0; }

    const std::size_t bytes;

private:
    friend class Heap;
    void* address();

    Heap& heap_;
    std::optional<SharedBuffer> shared_;
    void* allocation_ = nullptr;
};

class Heap {
public:
    explicit Heap(std::shared_ptr<Queue> shared_queue);

    enum class Sharing { device_only, with_gl };
    /// Zeroed. If a GL buffer cannot be registered, this and all later blocks are plain memory. Throws OutOfMemory.
    std::unique_ptr<Block> allocate(std::size_t bytes, Sharing sharing);
    /// Replaces the block unless it is large enough already.
    void reserve(std::unique_ptr<Block>& block, std::size_t bytes, Sharing sharing);

    /// Why GL gets copies, if it does.
    [[nodiscard]] const std::string& fallback() const { return fallback_; }

    const std::shared_ptr<Queue> queue;
    BufferUser user;

private:
    void share(Block& block);
    void stop_sharing(std::string reason);

    std::string fallback_;
};

}  // namespace mote::cuda
