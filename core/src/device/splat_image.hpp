#pragma once

#include <cstdint>
#include <vector>

#include "base/memory.hpp"

namespace mote {

/// Light as packed integer pixels (physics/post.glsl), in one layer for each thread that adds to it.
class SplatImage {
public:
    static constexpr std::size_t most_layers = 32;

    SplatImage(std::size_t columns, std::size_t rows);

    /// Makes at least this many layers count, until the image is next developed.
    void use_layers(std::size_t count);
    [[nodiscard]] std::uint64_t* layer(std::size_t index) const { return accumulators_[index].as<std::uint64_t>(); }
    [[nodiscard]] std::size_t pixels() const { return stride * (height + 2); }

    const std::size_t width;
    const std::size_t height;
    const std::size_t stride;
    std::size_t used = 0;

private:
    std::vector<PageBuffer> accumulators_;
};

}  // namespace mote
