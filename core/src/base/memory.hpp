// Large allocations of host memory, and checks that they fit.
#pragma once

#include <cstddef>
#include <memory>
#include <mote/error.hpp>
#include <string>
#include <string_view>

namespace mote {

/// Returns a size in the unit that suits it, such as "512 bytes" or "1.2 GB".
std::string format_bytes(std::size_t bytes);

/// Reports that an allocation of `bytes` does not fit. `where` names the kind of memory, for the message.
class OutOfMemory : public Error {
public:
    OutOfMemory(std::size_t bytes, std::string_view where);
};

/// Throws OutOfMemory if `bytes` is more than available_memory(). Small sizes are not checked.
void check_host_memory(std::size_t bytes);

/// Asks Linux to back the aligned part of this memory with huge pages, which makes first touching it many times
/// cheaper. It does nothing on other systems.
void prefer_huge_pages(void* memory, std::size_t bytes);

/// Resizes a vector, and asks for huge pages if that reallocates it.
template <class Container>
void resize_on_huge_pages(Container& items, std::size_t count) {
    if (count > items.capacity()) {
        items.reserve(count);
        prefer_huge_pages(items.data(), count * sizeof(*items.data()));
    }
    items.resize(count);
}

/// Zeroed memory that is aligned for any SIMD vector. A large block uses huge pages, which are committed only when they
/// are first touched.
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
