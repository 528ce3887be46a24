#include "interop_stream.hpp"

#include <fmt/format.h>

#include <map>
#include <mutex>

#include "gl_interop.hpp"
#include "launch.hpp"

namespace mote::cuda {
namespace {

// A system counts as in use for this many map cycles, because a frame may draw several views. If every system were
// mapped each time, the cost would be quadratic for a host that steps and draws its systems one by one.
constexpr std::uint64_t cycles_in_use = 4;

struct DeviceChoice {
    int device = 0;
    std::string no_interop_reason;
};

// Chooses the device that runs the GL context, or else the current device. A host's stream is assumed to be on the
// current device, so with one the current device is always chosen.
DeviceChoice choose_device(bool with_gl, bool host_stream) {
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaErrorInsufficientDriver) {
        throw Error(
            fmt::format("there is no NVIDIA driver, or it is too old for CUDA {}; install a current driver, or choose "
                        "another backend",
                        CUDART_VERSION / 1000));
    }
    check(status, "to find a GPU");
    int current = 0;
    check(cudaGetDevice(&current), "to find a GPU");
    if (!with_gl) {
        return {current, ""};
    }
    unsigned found = 0;
    int device = 0;
    if (cudaGLGetDevices(&found, &device, 1, cudaGLDeviceListAll) != cudaSuccess || found == 0) {
        cudaGetLastError();
        return {current, "OpenGL is not running on a CUDA GPU"};
    }
    return host_stream && device != current ? DeviceChoice{current, "OpenGL is on another GPU than the host's stream"}
                                            : DeviceChoice{device, ""};
}

}  // namespace

std::shared_ptr<InteropStream> InteropStream::find_or_create(const GlLink& gl, void* host_stream) {
    static std::mutex mutex;
    static std::map<std::tuple<const void*, void*, int>, std::weak_ptr<InteropStream>> cache;
    auto [device, no_interop_reason] = choose_device(gl.context != nullptr, host_stream != nullptr);
    const DeviceGuard guard(device);
    check(probe_kernels(), "to load Mote's kernels for this GPU");
    const std::scoped_lock lock(mutex);
    std::erase_if(cache, [](const auto& entry) { return entry.second.expired(); });
    std::weak_ptr<InteropStream> uncached;
    std::weak_ptr<InteropStream>& cached = gl.context != nullptr ? cache[{gl.context, host_stream, device}] : uncached;
    std::shared_ptr<InteropStream> interop = cached.lock();
    if (!interop) {
        cached = interop = std::make_shared<InteropStream>(device, gl, std::move(no_interop_reason), host_stream);
    }
    return interop;
}

InteropStream::InteropStream(int ordinal, GlLink link, std::string reason, void* host_stream)
    : device(ordinal), gl(std::move(link)), no_interop_reason(std::move(reason)), stream(host_stream) {}

cudaError_t InteropStream::register_buffer(RegisteredBuffer& buffer) {
    // The WriteDiscard flag cannot be used, because the kernels update buffers in place.
    const cudaError_t status =
        cudaGraphicsGLRegisterBuffer(&buffer.resource, *buffer.name, cudaGraphicsRegisterFlagsNone);
    if (status == cudaSuccess) {
        buffers_.push_back(&buffer);
    }
    return status;
}

// Errors are ignored here: after a device fault every call fails, and nothing more can be done.
void InteropStream::unregister_buffer(RegisteredBuffer& buffer) noexcept {
    if (buffer.pointer != nullptr) {
        cudaGraphicsUnmapResources(1, &buffer.resource, stream);
        --mapped_count_;
    }
    cudaGraphicsUnregisterResource(buffer.resource);
    std::erase(buffers_, &buffer);
}

template <class Predicate>
void InteropStream::select_buffers(Predicate predicate) {
    selected_.clear();
    selected_resources_.clear();
    for (RegisteredBuffer* buffer : buffers_) {
        if (predicate(*buffer, *buffer->usage)) {
            selected_.push_back(buffer);
            selected_resources_.push_back(buffer->resource);
        }
    }
}

void InteropStream::map() {
    select_buffers([&](const RegisteredBuffer& buffer, const InteropUsage& usage) {
        return buffer.pointer == nullptr && usage.host_access != InteropUsage::HostAccess::gl &&
               usage.last_map_cycle + cycles_in_use >= map_cycle_;
    });
    check(cudaGraphicsMapResources(static_cast<int>(selected_resources_.size()), selected_resources_.data(), stream),
          "to map GL buffers");
    for (RegisteredBuffer* buffer : selected_) {
        std::size_t size = 0;
        check(cudaGraphicsResourceGetMappedPointer(&buffer->pointer, &size, buffer->resource), "to find a GL buffer");
        ++mapped_count_;
    }
}

// Every system in a frame calls this, and all but the first find nothing to do.
void InteropStream::unmap() {
    if (mapped_count_ == 0) {
        return;
    }
    select_buffers([](const RegisteredBuffer& buffer, const InteropUsage& usage) {
        return buffer.pointer != nullptr && usage.host_access != InteropUsage::HostAccess::cuda;
    });
    if (selected_.empty()) {
        return;
    }
    ++map_cycle_;
    mapped_count_ -= selected_.size();
    for (RegisteredBuffer* buffer : selected_) {
        buffer->pointer = nullptr;
    }
    check(cudaGraphicsUnmapResources(static_cast<int>(selected_resources_.size()), selected_resources_.data(), stream),
          "to unmap GL buffers");
}

}  // namespace mote::cuda
