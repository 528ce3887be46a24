#pragma once

#include <cstddef>
#include <memory>

namespace mote {

/// Zeroed memory, aligned for any vector. A large block is backed by huge pages, and only as it is touched.
class Pages {
public:
    Pages() = default;
    /// Throws OutOfMemory.
    explicit Pages(std::size_t bytes);

    template <class Element>
    [[nodiscard]] Element* as() const {
        return static_cast<Element*>(start_);
    }

private:
    std::unique_ptr<void, void (*)(void*)> block_{nullptr, nullptr};
    void* start_ = nullptr;
};

}  // namespace mote
