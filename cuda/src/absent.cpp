// Stands in for the rest of this folder in a build without CUDA.
#include "cuda/backend.hpp"

namespace mote {

std::unique_ptr<Backend> make_cuda_backend(const GlLink& /*gl*/, void* /*host_stream*/) {
    throw Error(
        "this build of Mote has no CUDA (nvcc was not found, or MOTE_CUDA is off); install the CUDA toolkit and "
        "rebuild with MOTE_CUDA=ON, or choose another backend");
}

std::optional<int> current_cuda_device() { return std::nullopt; }

}  // namespace mote
