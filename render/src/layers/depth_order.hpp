#pragma once

#include "layers/layer.hpp"
#include "raster/radix_sort.hpp"

namespace mote {

/// Sorts a layer's live slots from far to near, into a GL buffer of slot numbers that count across all emitters. The
/// backend sorts them if it can. Otherwise the CPU sorts keys that come from the backend or from a shader.
class DepthOrder {
public:
    /// Has the backend sort the slots or compute their keys, if it can. Call it from GlLayer::prepare().
    void prepare(const LayerInput& input);
    /// Completes the sort, and returns the buffer. Rasterisation must be off, since this may run transform feedback.
    GLuint finish(const GlDraw& draw);

private:
    void read_back_keys(const GlDraw& draw);
    void collect_keys();

    GLuint backend_order_ = 0;         // The buffer that the backend has sorted, if it can sort.
    bool has_keys_ = false;            // The backend has filled `keys_`.
    std::vector<std::uint32_t> keys_;  // Indexed by a slot's number across all emitters.
    RadixSort sort_;
    gl::Buffer order_;

    // These track the keys that a shader has been asked for, and that have not been read back yet.
    gl::Buffer key_buffer_;
    std::vector<SlotRange> pending_;
    std::unique_ptr<std::remove_pointer_t<GLsync>, void (*)(GLsync)> fence_{nullptr,
                                                                            [](GLsync fence) { glDeleteSync(fence); }};
};

}  // namespace mote
