#include "queue.hpp"

#include <fmt/format.h>

#include <map>
#include <mutex>

#include "gl_interop.hpp"
#include "launch.hpp"

namespace mote::cuda {
namespace {

// A system counts as in use for this many rounds, since a frame may draw several views. Mapping all systems instead
// would cost the square of their number for a host that steps and draws them one by one.
constexpr std::uint64_t rounds_in_use = 4;

struct Choice {
    int device = 0;
    std::string unshared;
};

// The device that runs the GL context, if any does. A stream of the host's is on the host's current device.
Choice choose_device(bool with_gl, bool host_stream) {
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaErrorInsufficientDriver) {
        throw Error(fmt::format("there is no NVIDIA driver, or it is too old for CUDA {}", CUDART_VERSION / 1000));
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
    return host_stream && device != current ? Choice{current, "OpenGL is on another GPU than the host's stream"}
                                            : Choice{device, ""};
}

}  // namespace

std::shared_ptr<Queue> Queue::find(const GlLink& gl, void* host_stream) {
    static std::mutex mutex;
    static std::map<std::tuple<const void*, void*, int>, std::weak_ptr<Queue>> queues;
    auto [device, unshared] = choose_device(gl.context != nullptr, host_stream != nullptr);
    const DeviceGuard guard(device);
    check(probe_kernels(), "to load Mote's kernels for this GPU");
    const std::scoped_lock lock(mutex);
    std::erase_if(queues, [](const auto& entry) { return entry.second.expired(); });
    std::weak_ptr<Queue> alone;
    std::weak_ptr<Queue>& known = gl.context != nullptr ? queues[{gl.context, host_stream, device}] : alone;
    std::shared_ptr<Queue> queue = known.lock();
    if (!queue) {
        known = queue = std::make_shared<Queue>(device, gl, std::move(unshared), host_stream);
    }
    return queue;
}

Queue::Queue(int ordinal, GlLink link, std::string reason, void* host_stream)
    : device(ordinal), gl(std::move(link)), unshared(std::move(reason)), stream(host_stream) {}

cudaError_t Queue::add(SharedBuffer& buffer) {
    // Not WriteDiscard: the kernels update in place.
    const cudaError_t status =
        cudaGraphicsGLRegisterBuffer(&buffer.resource, *buffer.name, cudaGraphicsRegisterFlagsNone);
    if (status == cudaSuccess) {
        buffers_.push_back(&buffer);
    }
    return status;
}

// After a fault every call fails, and there is nothing more to do about that here.
void Queue::remove(SharedBuffer& buffer) noexcept {
    if (buffer.pointer != nullptr) {
        cudaGraphicsUnmapResources(1, &buffer.resource, stream);
        --mapped_;
    }
    cudaGraphicsUnregisterResource(buffer.resource);
    std::erase(buffers_, &buffer);
}

template <class Chosen>
void Queue::choose(Chosen chosen) {
    chosen_.clear();
    resources_.clear();
    for (SharedBuffer* buffer : buffers_) {
        if (chosen(*buffer, *buffer->user)) {
            chosen_.push_back(buffer);
            resources_.push_back(buffer->resource);
        }
    }
}

void Queue::map() {
    choose([&](const SharedBuffer& buffer, const BufferUser& user) {
        return buffer.pointer == nullptr && user.lent_to != BufferUser::Borrower::gl &&
               user.last_round + rounds_in_use >= round_;
    });
    check(cudaGraphicsMapResources(static_cast<int>(resources_.size()), resources_.data(), stream),
          "to map GL buffers");
    for (SharedBuffer* buffer : chosen_) {
        std::size_t size = 0;
        check(cudaGraphicsResourceGetMappedPointer(&buffer->pointer, &size, buffer->resource), "to find a GL buffer");
        ++mapped_;
    }
}

// Every system of a frame asks for this, and all but the first find nothing to do.
void Queue::unmap() {
    if (mapped_ == 0) {
        return;
    }
    choose([](const SharedBuffer& buffer, const BufferUser& user) {
        return buffer.pointer != nullptr && user.lent_to != BufferUser::Borrower::cuda;
    });
    if (chosen_.empty()) {
        return;
    }
    ++round_;
    mapped_ -= chosen_.size();
    for (SharedBuffer* buffer : chosen_) {
        buffer->pointer = nullptr;
    }
    check(cudaGraphicsUnmapResources(static_cast<int>(resources_.size()), resources_.data(), stream),
          "to unmap GL buffers");
}

}  // namespace mote::cuda
