#pragma once

#include <cstddef>
#include <memory>
#include <mote/error.hpp>
#include <string_view>

namespace mote {

/// `bytes` do not fit in `where`.
class OutOfMemory : public Error {
public:
    OutOfMemory(std::size_t bytes, std::string_view where);
};

/// Throws that error if the bytes exceed the memory that this process can have.
void check_host_memory(std::size_t bytes);

/// Asks for huge pages in as much of this memory as can have them. They are many times cheaper to touch at first.
void prefer_huge_pages(void* memory, std::size_t bytes);

template <class Container>
void resize_on_huge_pages(Container& items, std::size_t count) {
    if (count > items.capacity()) {
        items.reserve(count);
        prefer_huge_pages(items.data(), count * sizeof(*items.data()));
    }
    items.resize(count);
}

/// Zeroed memory, aligned for any vector. A large block is backed by huge pages, and only as it is touched.
class PageBuffer {
public:
    PageBuffer() = default;
    /// Throws OutOfMemory.
    explicit PageBuffer(std::size_t bytes);

    template <class Element>
    [[nodiscard]] Element* as() const {
        return static_cast<Element*>(start_);
    }

private:
    std::unique_ptr<void, void (*)(void*)> block_{nullptr, nullptr};
    void* start_ = nullptr;
};

}  // namespace mote
