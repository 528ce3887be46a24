#pragma once

#include "layers/layer.hpp"
#include "raster/radix_sort.hpp"

namespace mote {

/// Sorts captured quads from far to near. Quads of equal depth stay in the order of their capture.
class DepthOrder {
public:
    /// One entry of the result.
    struct Entry {
        std::uint32_t index;
        std::uint32_t key;  ///< As from key_of_depth().
    };

    /// Returns a buffer that holds an Entry for each of the `count` quads in Unit::sprite_instances. Rasterisation must
    /// be off. A GPU sorts them itself, so nothing waits for it.
    GLuint sort(const GlDraw& draw, std::size_t count);

private:
    void merge_on_gpu(GlContext& gl, std::size_t count);
    void sort_on_host(std::size_t count);

    gl::Buffer entries_;
    gl::Buffer spare_;
    std::vector<Entry> unsorted_;
    std::vector<Entry> sorted_;
    RadixSort radix_sort_;
};

}  // namespace mote
