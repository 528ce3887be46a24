// The device memory that a backend splats into.
#pragma once

#include "memory.hpp"
#include "splat.hpp"

namespace mote::cuda {

class SplatBuffers {
public:
    /// Makes room for a picture of this view, and returns the target for its frame. The frame must end with
    /// launch_resolve() into `resolved`.
    SplatTarget begin_frame(DeviceAllocator& allocator, const records::ViewUniforms& view);

    std::unique_ptr<DeviceBuffer> resolved;  ///< The finished splat image, which GL can read.

private:
    std::unique_ptr<DeviceBuffer> sums_, carries_, carry_flags_, wide_dots_, wide_counts_;
    bool odd_frame_ = false;
};

}  // namespace mote::cuda
