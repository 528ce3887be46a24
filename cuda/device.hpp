// The CUDA backend as the rest of Mote sees it. This header needs no CUDA.
#pragma once

#include <functional>

#include "cpu/splat_image.hpp"
#include "simulation/backend.hpp"

namespace mote {

/// Makes a GL buffer of this many bytes in the current context, which is deleted with the last pointer to its name.
using BufferMaker = std::function<std::shared_ptr<const unsigned>(std::size_t)>;

/// With a BufferMaker it keeps its state in a GL buffer if it can; else in plain device memory.
class CudaBackend : public Backend {
public:
    /// The GL buffer that holds the state, laid out as the Layout says; 0 if there is none.
    [[nodiscard]] virtual unsigned state_buffer() const = 0;
    /// In device memory, until the buffers are released.
    [[nodiscard]] virtual Entry* entry(std::size_t emitter, int stream, std::uint32_t slot) const = 0;
    /// Splats into a GL buffer of SplatImage pixels, and returns it; 0 if the state is not in GL either.
    virtual unsigned splat(const Pass& pass, const records::LensRecord& lens) = 0;
    /// Copies the last splat to the host.
    virtual void download(SplatImage& image) = 0;
    /// Returns a GL buffer with the numbers of the jobs' slots from far to near. It needs a state buffer.
    virtual unsigned sort(const Pass& pass, const records::LensRecord& lens) = 0;
    /// Hands every buffer back to GL, until the backend is next used.
    virtual void release() = 0;
};

/// Throws Error with the reason if CUDA cannot run. It works on the host's stream, unless that is null.
std::unique_ptr<CudaBackend> make_cuda_backend(BufferMaker make_buffer, void* host_stream);

}  // namespace mote
