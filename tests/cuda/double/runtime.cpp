// The double is as unforgiving as CUDA's documentation allows:
// - Work runs only when something waits for it, so a missing synchronisation reads stale data.
// - New memory holds junk, and ends at a guard page. Freed and unmapped memory stays unreadable for ever.
// - Each map gives a new pointer. Meanwhile the GL buffer holds junk, and GL itself sees it as mapped.
// - Misuse of interop is recorded as a violation.
// NOLINTBEGIN(readability-identifier-naming)
#include <GL/glew.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <numeric>
#include <random>
#include <set>

#include "control.hpp"
#include "cuda_gl_interop.h"
#include "cuda_runtime.h"

constexpr std::size_t shared_words = 12288;
float mote_registers[shared_words];

struct CUstream_st {
    std::deque<std::function<void()>> queue;
};

struct cudaGraphicsResource {
    GLuint buffer;
    std::size_t bytes;
    std::byte* pointer = nullptr;
    void* gl_pointer = nullptr;
};

namespace cuda_double {
namespace {

constexpr std::size_t page = 65536;

struct Region {
    std::size_t bytes;
    bool live;
};

std::map<const std::byte*, Region> regions;
std::set<cudaStream_t> streams;
std::set<cudaGraphicsResource_t> registered;
std::vector<std::string> violations;
std::size_t allocations = 0;

cudaError_t violate(const std::string& rule) {
    violations.push_back(rule);
    return cudaErrorInvalidValue;
}

cudaError_t enter(const std::string& function) {
    ++calls[function];
    return faults.contains(function) ? faults[function] : cudaSuccess;
}

#define ENTER(function)                                                                 \
    if (const cudaError_t fault = cuda_double::enter(function); fault != cudaSuccess) { \
        return fault;                                                                   \
    }

std::size_t whole_pages(std::size_t bytes) { return (bytes + page - 1) / page * page; }

std::byte* open_region(std::size_t bytes) {
    const std::size_t aligned = (bytes + 15) / 16 * 16;
    auto* start = static_cast<std::byte*>(
        mmap(nullptr, whole_pages(aligned) + page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    mprotect(start, whole_pages(aligned), PROT_READ | PROT_WRITE);
    std::byte* pointer = start + whole_pages(aligned) - aligned;
    std::memset(pointer, 0xcd, bytes);
    regions[pointer] = {bytes, true};
    return pointer;
}

void close_region(std::byte* pointer) {
    Region& region = regions.at(pointer);
    region.live = false;
    const std::size_t aligned = (region.bytes + 15) / 16 * 16;
    (void)mmap(pointer + aligned - whole_pages(aligned), whole_pages(aligned), PROT_NONE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
}

const Region* region_holding(const void* pointer, std::size_t bytes) {
    const auto* first = static_cast<const std::byte*>(pointer);
    const auto after = regions.upper_bound(first);
    return after != regions.begin() && first + bytes <= std::prev(after)->first + std::prev(after)->second.bytes
               ? &std::prev(after)->second
               : nullptr;
}

bool is_device_memory(const void* pointer, std::size_t bytes) {
    const Region* region = region_holding(pointer, bytes);
    return region != nullptr && region->live;
}

cudaError_t enqueue(cudaStream_t stream, std::function<void()> work) {
    if (!streams.contains(stream)) {
        return violate("work must go to a stream that exists");
    }
    stream->queue.push_back(std::move(work));
    return cudaSuccess;
}

// Binds a buffer to ask about it, and puts the binding back.
class Inspected {
public:
    explicit Inspected(GLuint buffer) {
        glGetIntegerv(GL_COPY_READ_BUFFER, &before_);
        glBindBuffer(GL_COPY_READ_BUFFER, glIsBuffer(buffer) != 0 ? buffer : 0);
        if (glIsBuffer(buffer) != 0) {
            glGetBufferParameteriv(GL_COPY_READ_BUFFER, GL_BUFFER_SIZE, &size);
            glGetBufferParameteriv(GL_COPY_READ_BUFFER, GL_BUFFER_MAPPED, &mapped);
        }
    }
    Inspected(const Inspected&) = delete;
    Inspected& operator=(const Inspected&) = delete;
    ~Inspected() { glBindBuffer(GL_COPY_READ_BUFFER, static_cast<GLuint>(before_)); }

    GLint size = 0;
    GLint mapped = 0;

private:
    GLint before_ = 0;
};

cudaError_t check_resources(std::span<const cudaGraphicsResource_t> resources, bool mapped) {
    if (resources.empty() || std::set(resources.begin(), resources.end()).size() != resources.size()) {
        return violate("resources must be listed once each");
    }
    for (cudaGraphicsResource_t resource : resources) {
        if (!registered.contains(resource) || (resource->pointer != nullptr) != mapped) {
            return violate(mapped ? "the resource is not mapped" : "the resource is mapped already");
        }
        const Inspected buffer(resource->buffer);
        if (static_cast<std::size_t>(buffer.size) != resource->bytes) {
            return violate("a registered buffer was resized or deleted");
        }
        if ((buffer.mapped != 0) != mapped) {
            return violate("GL touched a mapped buffer");
        }
    }
    return cudaSuccess;
}

}  // namespace

std::vector<std::string> take_violations() { return std::exchange(violations, {}); }
std::size_t live_resources() { return allocations + streams.size() + registered.size(); }
cudaError_t load_kernel() { return enter("cudaFuncGetAttributes"); }

void drain(cudaStream_t stream) {
    for (const std::function<void()>& work : std::exchange(stream->queue, {})) {
        work();
    }
}

cudaError_t launch(const cudaLaunchConfig_t& config, const std::vector<std::span<const std::byte>>& arguments,
                   std::function<void()> thread) {
    ENTER("launch")
    std::size_t size = 0;
    for (const std::span<const std::byte> argument : arguments) {
        size += argument.size();
        // Only small arguments hold pointers.
        for (std::size_t at = 0; argument.size() <= 64 && at + sizeof(void*) <= argument.size(); at += sizeof(void*)) {
            const void* pointer = nullptr;
            std::memcpy(&pointer, &argument[at], sizeof pointer);
            if (const Region* region = region_holding(pointer, 1); region != nullptr && !region->live) {
                return violate("a kernel was given a stale pointer");
            }
        }
    }
    if (config.gridDim == 0 || size > 4096 || config.dynamicSmemBytes > sizeof mote_registers) {
        return violate("a launch needs blocks, at most 4 KB of arguments and at most 48 KB of shared memory");
    }
    return enqueue(config.stream, [config, thread = std::move(thread)] {
        static std::mt19937 random;
        std::vector<unsigned> order(std::size_t{config.gridDim} * config.blockDim);
        std::iota(order.begin(), order.end(), 0U);
        std::shuffle(order.begin(), order.end(), random);
        constexpr float junk = -7e33F;
        std::fill_n(mote_registers, shared_words, junk);
        for (const unsigned index : order) {
            blockIdx.x = index / config.blockDim;
            threadIdx.x = index % config.blockDim;
            thread();
        }
        if (!std::all_of(mote_registers + config.dynamicSmemBytes / sizeof(float), mote_registers + shared_words,
                         [](float x) { return x == junk; })) {
            violate("a kernel wrote past its shared memory");
        }
    });
}

}  // namespace cuda_double

using namespace cuda_double;  // NOLINT(google-build-using-namespace)

const char* cudaGetErrorString(cudaError_t /*error*/) { return "an error of the double"; }
cudaError_t cudaGetLastError() { return cudaSuccess; }
cudaError_t cudaSetDevice(int /*device*/) { return enter(__func__); }

cudaError_t cudaGetDeviceCount(int* count) {
    ENTER(__func__)
    *count = 1;
    return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
    *device = 0;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int /*device*/) {
    *properties = {"a test double", 0, 0};
    return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int* version) {
    *version = CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaGLGetDevices(unsigned* found, int* devices, unsigned /*room*/, cudaGLDeviceList /*list*/) {
    ENTER(__func__)
    *found = 1;
    *devices = 0;
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
    ENTER(__func__)
    streams.insert(*stream = new CUstream_st);
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    drain(stream);
    streams.erase(stream);
    delete stream;
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    drain(stream);
    return enter(__func__);
}

cudaError_t cudaMalloc(void** pointer, std::size_t bytes) {
    ENTER(__func__)
    if (bytes > memory_limit) {
        return cudaErrorMemoryAllocation;
    }
    *pointer = open_region(bytes);
    ++allocations;
    return cudaSuccess;
}

// It does not wait for queued work, which then faults: the real one only may.
cudaError_t cudaFree(void* pointer) {
    if (pointer == nullptr) {
        return cudaSuccess;
    }
    if (!regions.contains(static_cast<std::byte*>(pointer)) || !is_device_memory(pointer, 1)) {
        return violate("only allocated memory can be freed");
    }
    close_region(static_cast<std::byte*>(pointer));
    --allocations;
    return enter(__func__);
}

cudaError_t cudaMemsetAsync(void* pointer, int value, std::size_t bytes, cudaStream_t stream) {
    ENTER(__func__)
    return is_device_memory(pointer, bytes) ? enqueue(stream, [=] { std::memset(pointer, value, bytes); })
                                            : violate("a memset is outside live memory");
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
    ENTER(__func__)
    if (!is_device_memory(kind == cudaMemcpyHostToDevice ? to : from, bytes)) {
        return violate("a copy is outside live memory");
    }
    if (kind == cudaMemcpyDeviceToHost) {
        return enqueue(stream, [=] { std::memcpy(to, from, bytes); });
    }
    // Pageable memory is staged before the call returns.
    return enqueue(stream, [to, staged = std::string(static_cast<const char*>(from), bytes)] {
        std::ranges::copy(staged, static_cast<char*>(to));
    });
}

cudaError_t cudaGraphicsGLRegisterBuffer(cudaGraphicsResource_t* resource, unsigned buffer, unsigned flags) {
    ENTER(__func__)
    const Inspected inspected(buffer);
    if (inspected.size == 0 || flags != cudaGraphicsRegisterFlagsNone) {
        return violate("a registered buffer must have storage, and keep its contents");
    }
    registered.insert(*resource = new cudaGraphicsResource{buffer, static_cast<std::size_t>(inspected.size)});
    return cudaSuccess;
}

cudaError_t cudaGraphicsMapResources(int count, cudaGraphicsResource_t* resources, cudaStream_t stream) {
    ENTER(__func__)
    const std::span all(resources, static_cast<std::size_t>(count));
    if (const cudaError_t error = check_resources(all, false); error != cudaSuccess) {
        return error;
    }
    for (cudaGraphicsResource_t resource : all) {
        const Inspected buffer(resource->buffer);
        resource->gl_pointer = glMapBuffer(GL_COPY_READ_BUFFER, GL_READ_WRITE);
        resource->pointer = open_region(resource->bytes);
        std::memcpy(resource->pointer, resource->gl_pointer, resource->bytes);
        std::memset(resource->gl_pointer, 0xcd, resource->bytes);
    }
    return cudaSuccess;
}

// Only the stream that is passed is ordered before GL.
cudaError_t cudaGraphicsUnmapResources(int count, cudaGraphicsResource_t* resources, cudaStream_t stream) {
    ++calls[__func__];
    const std::span all(resources, static_cast<std::size_t>(count));
    if (const cudaError_t error = check_resources(all, true); error != cudaSuccess) {
        return error;
    }
    drain(stream);
    for (cudaGraphicsResource_t resource : all) {
        const Inspected buffer(resource->buffer);
        std::memcpy(resource->gl_pointer, resource->pointer, resource->bytes);
        glUnmapBuffer(GL_COPY_READ_BUFFER);
        close_region(std::exchange(resource->pointer, nullptr));
    }
    return cudaSuccess;
}

cudaError_t cudaGraphicsResourceGetMappedPointer(void** pointer, std::size_t* bytes, cudaGraphicsResource_t resource) {
    *pointer = resource->pointer;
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
