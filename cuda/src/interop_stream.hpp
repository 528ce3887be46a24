// A CUDA stream on one device, together with the GL buffers that are mapped on that stream.
#pragma once

#include "cuda/backend.hpp"
#include "runtime.hpp"

namespace mote::cuda {

/// Records how one system has recently used its GL buffers.
struct InteropUsage {
    enum class HostAccess { none, gl, cuda };

    /// The API through which the host application may read the buffers, until the system is next used.
    HostAccess host_access = HostAccess::none;
    std::uint64_t last_map_cycle = 0;  ///< The cycle of mapping and unmapping in which the system was last used.
};

/// A GL buffer that is registered with CUDA.
struct RegisteredBuffer {
    const InteropUsage* usage;  ///< Belongs to the system that owns the buffer.
    std::shared_ptr<const unsigned> name;
    cudaGraphicsResource_t resource = nullptr;
    void* pointer = nullptr;  ///< Null unless the buffer is mapped.
};

/// Maps and unmaps GL buffers in batches. Mapping is slow, and most of its cost is per call. The systems of one GL
/// context therefore share this object, and the first to need its buffers in a frame maps those of all systems in use.
class InteropStream {
public:
    /// Returns the shared instance for this GL context, host stream and device. Without a context, the instance is
    /// always new. Throws Error if CUDA cannot run.
    static std::shared_ptr<InteropStream> find_or_create(const GlLink& gl, void* host_stream);

    InteropStream(int ordinal, GlLink link, std::string reason, void* host_stream);

    /// Marks a system as in use, so that the next map() includes its buffers. This ends the host's access to them.
    void mark_used(InteropUsage& usage) const { usage = {InteropUsage::HostAccess::none, map_cycle_}; }
    /// Registers the buffer with CUDA, and returns the status. On success, `buffer` must stay at the same address until
    /// it is unregistered.
    cudaError_t register_buffer(RegisteredBuffer& buffer);
    void unregister_buffer(RegisteredBuffer& buffer) noexcept;
    /// Maps the buffers of the systems in use, except those that the host is reading through GL.
    void map();
    /// Hands all buffers back to GL, except those that the host is reading through device pointers.
    void unmap();

    const int device;
    const GlLink gl;
    const std::string no_interop_reason;  ///< Why GL buffers cannot be used on this device, or empty.
    const Stream stream;

private:
    /// Fills `selected_` and `selected_resources_` with the buffers for which predicate(buffer, usage) is true.
    template <class Predicate>
    void select_buffers(Predicate predicate);

    std::vector<RegisteredBuffer*> buffers_;
    std::vector<RegisteredBuffer*> selected_;
    std::vector<cudaGraphicsResource_t> selected_resources_;
    std::size_t mapped_count_ = 0;
    std::uint64_t map_cycle_ = 0;  // Counts the calls of unmap() that unmapped something.
};

}  // namespace mote::cuda
