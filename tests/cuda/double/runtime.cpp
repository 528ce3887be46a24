// The test double's devices, streams, events and memory.
#include <algorithm>
#include <cstring>
#include <set>
#include <utility>

#include "double/device.hpp"

// NOLINTBEGIN(readability-identifier-naming): CUDA's names
struct CUevent_st {
    cudaStream_t stream = nullptr;
    int pending = 0;                 // The number of cudaEventRecord() calls on this event that are still queued.
    std::uint64_t instructions = 0;  // The event's timestamp, as the number of instructions that had run.
};

namespace cuda_double {
namespace {

constexpr std::size_t memory_limit = std::size_t{1} << 30U;

std::set<cudaStream_t> streams;
std::map<cudaEvent_t, std::shared_ptr<CUevent_st>> events;
std::map<const std::byte*, std::vector<std::byte>> pinned;
std::map<void*, int> allocations;  // Maps each allocation to its device.
std::vector<std::string> violations;
thread_local cudaError_t last_error = cudaSuccess;

std::byte* device_bytes(int device, const void* pointer, std::size_t bytes) {
    return memory_of(device).bytes_at(reinterpret_cast<std::uintptr_t>(pointer), bytes);
}

bool is_pinned(const void* pointer, std::size_t bytes) {
    const auto* first = static_cast<const std::byte*>(pointer);
    const auto after = pinned.upper_bound(first);
    return after != pinned.begin() && first + bytes <= std::prev(after)->first + std::prev(after)->second.size();
}

// Returns the source or destination of a copy, or null if it is not in live memory. The lookup happens when the copy
// runs, since the memory may have been freed by then.
using CopyEndpoint = std::function<std::byte*()>;

CopyEndpoint copy_endpoint(const void* pointer, std::size_t bytes, bool on_device) {
    if (on_device) {
        return [=, device = current_device] { return device_bytes(device, pointer, bytes); };
    }
    return [=, was_pinned = is_pinned(pointer, bytes)] {
        return was_pinned && !is_pinned(pointer, bytes) ? nullptr : static_cast<std::byte*>(const_cast<void*>(pointer));
    };
}

void run_next(cudaStream_t stream) {
    const std::function<void()> work = std::move(stream->queue.front());
    stream->queue.pop_front();
    work();
}

}  // namespace

// Device addresses are higher than any host address, so the host cannot dereference them.
ptx::GlobalMemory& memory_of(int device) {
    static std::array memories{ptx::GlobalMemory(std::uint64_t{2} << 57U), ptx::GlobalMemory(std::uint64_t{3} << 57U)};
    return memories.at(static_cast<std::size_t>(device));
}

cudaError_t set_last_error(cudaError_t error) { return last_error = error; }

cudaError_t report_violation(const std::string& rule) {
    violations.push_back(rule);
    return set_last_error(cudaErrorInvalidValue);
}

cudaError_t begin_call(const std::string& function) {
    ++activity.calls[function];
    return faults.contains(function) ? set_last_error(faults[function]) : cudaSuccess;
}

cudaError_t check_stream(cudaStream_t stream) {
    return !streams.contains(stream)          ? report_violation("work must go to a stream that exists")
           : stream->device != current_device ? report_violation("work must go to a stream of the current device")
                                              : cudaSuccess;
}

cudaError_t enqueue(cudaStream_t stream, std::function<void()> work) {
    RETURN_IF_FAILED(check_stream(stream))
    stream->queue.push_back(std::move(work));
    return cudaSuccess;
}

void drain(cudaStream_t stream) {
    while (!stream->queue.empty()) {
        run_next(stream);
    }
}

void finish() { std::ranges::for_each(streams, drain); }
std::vector<std::string> take_violations() { return std::exchange(violations, {}); }

std::size_t live_resources() {
    return allocations.size() + pinned.size() + streams.size() + events.size() + registered_resources();
}

}  // namespace cuda_double

using namespace cuda_double;  // NOLINT(google-build-using-namespace)

const char* cudaGetErrorString(cudaError_t /*error*/) { return "an error of the double"; }
const char* cudaGetErrorName(cudaError_t /*error*/) { return "cudaErrorOfTheDouble"; }
cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return last_error; }

cudaError_t cudaDriverGetVersion(int* version) {
    *version = CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
    RETURN_IF_FAILED(begin_call(__func__))
    *count = device_count;
    return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
    *device = current_device;
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
    RETURN_IF_FAILED(begin_call(__func__))
    current_device = device;
    return device >= 0 && device < device_count ? cudaSuccess : report_violation("there is no such device");
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
    *properties = {};
    std::strcpy(properties->name, device == 0 ? "a test double" : "a second test double");
    properties->major = 7;
    properties->minor = 5;
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int /*device*/) {
    static const std::map<cudaDeviceAttr, int> values{{cudaDevAttrMultiProcessorCount, multiprocessors},
                                                      {cudaDevAttrComputeCapabilityMajor, 7},
                                                      {cudaDevAttrComputeCapabilityMinor, 5},
                                                      {cudaDevAttrMaxGridDimX, 0x7fffffff},
                                                      {cudaDevAttrMaxSharedMemoryPerBlock, 48 << 10}};
    if (!values.contains(attribute)) {
        return report_violation("the double does not support device attribute " + std::to_string(attribute) +
                                "; add it in tests/cuda/double/runtime.cpp");
    }
    *value = values.at(attribute);
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
    RETURN_IF_FAILED(begin_call(__func__))
    streams.insert(*stream = new CUstream_st{current_device, {}});
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    drain(stream);
    streams.erase(stream);
    delete stream;
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    ++activity.host_waits;
    drain(stream);
    return begin_call(__func__);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
    RETURN_IF_FAILED(begin_call(__func__))
    const auto created = std::make_shared<CUevent_st>();
    events[*event = created.get()] = created;
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    return events.erase(event) != 0 ? cudaSuccess : report_violation("only an event that exists can be destroyed");
}

// The double's clock advances by one nanosecond for each instruction of each thread.
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    RETURN_IF_FAILED(begin_call(__func__))
    event->stream = stream;
    ++event->pending;
    return enqueue(stream, [recorded = events.at(event)] {
        --recorded->pending;
        recorded->instructions = 0;
        for (const auto& [name, counts] : activity.kernels) {
            recorded->instructions += counts.instructions;
        }
    });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
    return event->pending == 0 ? cudaSuccess : set_last_error(cudaErrorNotReady);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    ++activity.host_waits;
    while (event->pending != 0) {
        run_next(event->stream);
    }
    return begin_call(__func__);
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
    *milliseconds = static_cast<float>(end->instructions - start->instructions) / 1e6F;
    return start->pending + end->pending == 0 ? cudaSuccess : set_last_error(cudaErrorNotReady);
}

cudaError_t cudaMalloc(void** pointer, std::size_t bytes) {
    RETURN_IF_FAILED(begin_call(__func__))
    if (bytes > memory_limit) {
        return set_last_error(cudaErrorMemoryAllocation);
    }
    allocations[*pointer = reinterpret_cast<void*>(memory_of(current_device).allocate(bytes))] = current_device;
    return cudaSuccess;
}

// The real cudaFree() may wait for queued work, but need not. This one does not, so queued work that uses the memory
// faults.
cudaError_t cudaFree(void* pointer) {
    if (pointer == nullptr) {
        return cudaSuccess;
    }
    if (!allocations.contains(pointer)) {
        return report_violation("cudaFree can free only memory from cudaMalloc");
    }
    ++activity.host_waits;
    memory_of(allocations.extract(pointer).mapped()).free(reinterpret_cast<std::uintptr_t>(pointer));
    return begin_call(__func__);
}

cudaError_t cudaMallocHost(void** pointer, std::size_t bytes) {
    RETURN_IF_FAILED(begin_call(__func__))
    std::vector<std::byte> memory(bytes, std::byte{0xcd});
    *pointer = memory.data();
    pinned[static_cast<std::byte*>(*pointer)] = std::move(memory);
    return cudaSuccess;
}

cudaError_t cudaFreeHost(void* pointer) {
    ++activity.host_waits;
    return pinned.erase(static_cast<std::byte*>(pointer)) != 0
               ? begin_call(__func__)
               : report_violation("cudaFreeHost can free only memory from cudaMallocHost");
}

cudaError_t cudaMemsetAsync(void* pointer, int value, std::size_t bytes, cudaStream_t stream) {
    RETURN_IF_FAILED(begin_call(__func__))
    return enqueue(stream, [=, target = copy_endpoint(pointer, bytes, true)] {
        if (target() == nullptr) {
            report_violation("a memset is outside live memory");
        } else {
            std::memset(target(), value, bytes);
        }
    });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
    RETURN_IF_FAILED(begin_call(__func__))
    const CopyEndpoint target = copy_endpoint(to, bytes, kind != cudaMemcpyDeviceToHost);
    CopyEndpoint source = copy_endpoint(from, bytes, kind != cudaMemcpyHostToDevice);
    if (kind != cudaMemcpyDeviceToDevice) {
        const bool pageable = !is_pinned(kind == cudaMemcpyHostToDevice ? from : to, bytes);
        ++activity.host_copies;
        activity.host_waits += pageable ? 1 : 0;
        // A pageable source is copied to a staging buffer before the call returns.
        if (pageable && kind == cudaMemcpyHostToDevice) {
            source = [staged = std::vector(source(), source() + bytes)]() mutable { return staged.data(); };
        }
    }
    return enqueue(stream, [=] {
        if (target() == nullptr || source() == nullptr) {
            report_violation("a copy is outside live memory");
        } else {
            std::memcpy(target(), source(), bytes);
        }
    });
}
// NOLINTEND(readability-identifier-naming)
