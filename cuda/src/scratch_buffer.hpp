// The CUDA implementation of ScratchBuffer.
#pragma once

#include "memory.hpp"
#include "uploader.hpp"

namespace mote::cuda {

/// Allocates a zeroed buffer in device memory. It must not outlive the allocator or the uploader.
std::unique_ptr<ScratchBuffer> make_scratch_buffer(DeviceAllocator& allocator, Uploader& uploader, std::size_t words);

}  // namespace mote::cuda
