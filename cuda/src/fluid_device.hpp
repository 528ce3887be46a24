#pragma once

#include "memory.hpp"
#include "uploader.hpp"

namespace mote::cuda {

/// It must not outlive the heap or the uploader. Only reading from it waits for the device.
std::unique_ptr<FluidDevice> make_fluid_device(Heap& heap, Uploader& uploader, std::size_t words);

}  // namespace mote::cuda
