#pragma once

#include "layers/layer.hpp"
#include "raster/radix_sort.hpp"

namespace mote {

/// Puts the numbers of a layer's live slots into a GL buffer, from far to near, in the best way that the backend
/// offers.
class DepthOrder {
public:
    /// Does the backend's part. Call it from GlLayer::prepare().
    void prepare(const LayerInput& input);
    /// Does the rest, and returns the buffer. Rasterisation must be off, since this may run transform feedback.
    GLuint finish(const GlDraw& draw);

private:
    void read_back_keys(const GlDraw& draw);
    void collect_keys();

    GLuint backend_order_ = 0;         // The buffer that the backend has sorted, if it can sort.
    bool has_keys_ = false;            // The backend has filled `keys_`.
    std::vector<std::uint32_t> keys_;  // Indexed by a slot's number across all emitters.
    RadixSort sort_;
    gl::Buffer order_;

    // These hold the keys that are on their way back from GL.
    gl::Buffer key_buffer_;
    std::vector<SlotRange> pending_;
    std::unique_ptr<std::remove_pointer_t<GLsync>, void (*)(GLsync)> fence_{nullptr,
                                                                            [](GLsync fence) { glDeleteSync(fence); }};
};

}  // namespace mote
