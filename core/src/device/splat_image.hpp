// The image in host memory into which particles are splatted.
#pragma once

#include <cstdint>
#include <vector>

#include "base/memory.hpp"

namespace mote {

/// Light, stored as packed integer pixels (see physics/post.glsl) with a border of one pixel. Each thread that adds
/// light has its own full-size accumulator, so no atomics are needed. The picture is the sum of those in use.
class SplatImage {
public:
    static constexpr std::size_t max_accumulators = 32;

    SplatImage(std::size_t columns, std::size_t rows);

    /// Puts at least `count` accumulators in use, until the image is next resolved. New ones start at zero.
    void use_accumulators(std::size_t count);
    /// Zeroes the accumulators that are in use, and puts them out of use.
    void clear();
    [[nodiscard]] std::uint64_t* accumulator(std::size_t index) const {
        return accumulators_[index].as<std::uint64_t>();
    }
    /// Returns the number of pixels in one accumulator, with its border and padding.
    [[nodiscard]] std::size_t pixels() const { return stride * (height + 2); }

    const std::size_t width;
    const std::size_t height;
    const std::size_t stride;  ///< The distance from one row to the next, in pixels.
    /// How many accumulators may hold light. Code that resolves and clears them sets this to 0.
    std::size_t used_accumulators = 0;

private:
    std::vector<PageBuffer> accumulators_;
};

}  // namespace mote
