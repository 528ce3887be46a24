// Stands in for the rest of this folder in a build without CUDA.
#include "cuda/device.hpp"

namespace mote {

std::unique_ptr<CudaBackend> make_cuda_backend(BufferMaker /*make_buffer*/,
                                               void* /*host_stream*/) {  // NOLINT(performance-unnecessary-value-param)
    throw Error("this build of Mote has no CUDA (nvcc was not found, or MOTE_CUDA is off)");
}

}  // namespace mote
