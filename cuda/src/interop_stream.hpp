// Where work is sent: a stream on a device, with the GL buffers that are mapped on that stream.
#pragma once

#include "cuda/backend.hpp"
#include "runtime.hpp"

namespace mote::cuda {

/// How one system has lately used its GL buffers.
struct InteropUsage {
    enum class HostAccess { none, gl, cuda };

    HostAccess host_access = HostAccess::none;  // the host, until the system is next used
    std::uint64_t last_map_cycle = 0;
};

/// A GL buffer that is registered with CUDA.
struct RegisteredBuffer {
    const InteropUsage* usage;
    std::shared_ptr<const unsigned> name;
    cudaGraphicsResource_t resource = nullptr;
    void* pointer = nullptr;  // null unless it is mapped
};

/// Mapping is slow, and its cost is mostly by the call. So the systems of one GL context share a queue, and the first
/// of them to need its buffers in a frame maps those of all that are in use.
class Queue {
public:
    /// The queue of this context and stream of the host's. With no context, it is a new one. Throws Error.
    static std::shared_ptr<Queue> find_or_create(const GlLink& gl, void* host_stream);

    Queue(int ordinal, GlLink link, std::string reason, void* host_stream);

    /// Its buffers will be among those that the next call of map() maps.
    void mark_used(InteropUsage& usage) const { usage = {InteropUsage::HostAccess::none, map_cycle_}; }
    /// Returns the status of registering it. The queue refers to it until it is removed.
    cudaError_t register_buffer(RegisteredBuffer& buffer);
    void unregister_buffer(RegisteredBuffer& buffer) noexcept;
    /// Maps the buffers of the systems in use, except those that the host is drawing from.
    void map();
    /// Hands all buffers back to GL, except those that the host has pointers into.
    void unmap();

    const int device;
    const GlLink gl;
    const std::string no_interop_reason;  // why it cannot use GL's buffers, if it cannot
    const Stream stream;

private:
    template <class Predicate>
    void select_buffers(Predicate predicate);

    std::vector<RegisteredBuffer*> buffers_;
    std::vector<RegisteredBuffer*> selected_;
    std::vector<cudaGraphicsResource_t> selected_resources_;  // theirs
    std::size_t mapped_count_ = 0;                            // how many are
    std::uint64_t map_cycle_ = 0;                             // of mapping and unmapping
};

}  // namespace mote::cuda
