// The test double's OpenGL interop. Mapping a buffer copies it into new device memory, and unmapping copies it back.
#include <GL/glew.h>
// GLEW must come first.
#include <cuda_gl_interop.h>

#include <cstring>
#include <set>
#include <utility>

#include "double/device.hpp"

// NOLINTBEGIN(readability-identifier-naming): CUDA's names
struct cudaGraphicsResource {
    GLuint buffer;
    std::size_t bytes;
    std::uint64_t address = 0;  // The device address while the buffer is mapped, and 0 otherwise.
    void* gl_pointer = nullptr;
};

namespace cuda_double {
namespace {

std::set<cudaGraphicsResource_t> registered;

// Binds a buffer to GL_COPY_READ_BUFFER and queries its state. The destructor restores the previous binding.
class ScopedBufferBinding {
public:
    explicit ScopedBufferBinding(GLuint buffer) {
        glGetIntegerv(GL_COPY_READ_BUFFER, &before_);
        glBindBuffer(GL_COPY_READ_BUFFER, glIsBuffer(buffer) != 0 ? buffer : 0);
        if (glIsBuffer(buffer) != 0) {
            glGetBufferParameteriv(GL_COPY_READ_BUFFER, GL_BUFFER_SIZE, &size);
            glGetBufferParameteriv(GL_COPY_READ_BUFFER, GL_BUFFER_MAPPED, &mapped);
        }
    }
    ScopedBufferBinding(const ScopedBufferBinding&) = delete;
    ScopedBufferBinding& operator=(const ScopedBufferBinding&) = delete;
    ~ScopedBufferBinding() { glBindBuffer(GL_COPY_READ_BUFFER, static_cast<GLuint>(before_)); }

    GLint size = 0;
    GLint mapped = 0;

private:
    GLint before_ = 0;
};

// Checks that the resources are distinct and registered, have kept their size, and are mapped or not as `mapped` says.
cudaError_t check_resources(std::span<const cudaGraphicsResource_t> resources, bool mapped) {
    if (resources.empty() || std::set(resources.begin(), resources.end()).size() != resources.size()) {
        return report_violation("resources must be listed once each");
    }
    for (cudaGraphicsResource_t resource : resources) {
        if (!registered.contains(resource) || (resource->address != 0) != mapped) {
            return report_violation(mapped ? "the resource is not mapped" : "the resource is mapped already");
        }
        const ScopedBufferBinding buffer(resource->buffer);
        if (static_cast<std::size_t>(buffer.size) != resource->bytes) {
            return report_violation("a registered buffer was resized or deleted");
        }
        if ((buffer.mapped != 0) != mapped) {
            return report_violation("GL mapped or unmapped a buffer that is registered with CUDA");
        }
    }
    return cudaSuccess;
}

}  // namespace

std::size_t registered_resources() { return registered.size(); }

}  // namespace cuda_double

using namespace cuda_double;  // NOLINT(google-build-using-namespace)

cudaError_t cudaGLGetDevices(unsigned* found, int* devices, unsigned /*capacity*/, cudaGLDeviceList /*list*/) {
    RETURN_IF_FAILED(begin_call(__func__))
    *found = 1;
    *devices = gl_device;
    return cudaSuccess;
}

cudaError_t cudaGraphicsGLRegisterBuffer(cudaGraphicsResource_t* resource, GLuint buffer, unsigned flags) {
    RETURN_IF_FAILED(begin_call(__func__))
    const ScopedBufferBinding binding(buffer);
    if (binding.size == 0 || flags != cudaGraphicsRegisterFlagsNone || current_device != gl_device) {
        return report_violation(
            "a registered buffer must have storage, keep its contents, and be on the current device");
    }
    registered.insert(*resource = new cudaGraphicsResource{buffer, static_cast<std::size_t>(binding.size)});
    return cudaSuccess;
}

cudaError_t cudaGraphicsMapResources(int count, cudaGraphicsResource_t* resources, cudaStream_t stream) {
    RETURN_IF_FAILED(begin_call(__func__))
    const std::span all(resources, static_cast<std::size_t>(count));
    RETURN_IF_FAILED(check_stream(stream))
    RETURN_IF_FAILED(check_resources(all, false))
    activity.buffers_mapped += count;
    ptx::GlobalMemory& memory = memory_of(gl_device);
    for (cudaGraphicsResource_t resource : all) {
        const ScopedBufferBinding buffer(resource->buffer);
        resource->gl_pointer = glMapBuffer(GL_COPY_READ_BUFFER, GL_READ_WRITE);
        resource->address = memory.allocate(resource->bytes);
        std::memcpy(memory.bytes_at(resource->address, resource->bytes), resource->gl_pointer, resource->bytes);
        std::memset(resource->gl_pointer, 0xcd, resource->bytes);
    }
    return cudaSuccess;
}

// Only the work of the given stream finishes before GL gets the buffers back.
cudaError_t cudaGraphicsUnmapResources(int count, cudaGraphicsResource_t* resources, cudaStream_t stream) {
    ++activity.calls[__func__];
    const std::span all(resources, static_cast<std::size_t>(count));
    RETURN_IF_FAILED(check_stream(stream))
    RETURN_IF_FAILED(check_resources(all, true))
    drain(stream);
    ptx::GlobalMemory& memory = memory_of(gl_device);
    for (cudaGraphicsResource_t resource : all) {
        const ScopedBufferBinding buffer(resource->buffer);
        std::memcpy(resource->gl_pointer, memory.bytes_at(resource->address, resource->bytes), resource->bytes);
        glUnmapBuffer(GL_COPY_READ_BUFFER);
        memory.free(std::exchange(resource->address, 0));
    }
    return cudaSuccess;
}

cudaError_t cudaGraphicsResourceGetMappedPointer(void** pointer, std::size_t* bytes, cudaGraphicsResource_t resource) {
    *pointer = reinterpret_cast<void*>(resource->address);
    *bytes = resource->bytes;
    return check_resources({&resource, 1}, true);
}

cudaError_t cudaGraphicsUnregisterResource(cudaGraphicsResource_t resource) {
    const cudaError_t error = check_resources({&resource, 1}, false);
    registered.erase(resource);
    delete resource;
    return error;
}
// NOLINTEND(readability-identifier-naming)
