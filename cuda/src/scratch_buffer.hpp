#pragma once

#include "memory.hpp"
#include "uploader.hpp"

namespace mote::cuda {

/// The buffer must not outlive the heap or the uploader.
std::unique_ptr<ScratchBuffer> make_scratch_buffer(Heap& heap, Uploader& uploader, std::size_t words);

}  // namespace mote::cuda
