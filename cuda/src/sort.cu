// The depth sort. Thrust takes its temporary storage from the caller and runs on the stream, so it neither allocates
// nor synchronises.
#include <cuda_runtime.h>
#include <thrust/execution_policy.h>
#include <thrust/sort.h>

#include "launch.hpp"

namespace mote::cuda {
namespace {

// Adapts SortStorage to Thrust's allocator interface.
struct ThrustAllocator {
    using value_type = char;  // NOLINT(readability-identifier-naming)
    SortStorage* storage;
    std::size_t allocations = 0;

    char* allocate(std::ptrdiff_t bytes) {
        return storage->temporary_storage(allocations++, static_cast<std::size_t>(bytes));
    }
    void deallocate(char* /*pointer*/, std::size_t /*bytes*/) const {}
};

}  // namespace

void sort_by_key(uint* keys, uint* values, uint count, SortStorage& storage, cudaStream_t stream) {
    ThrustAllocator allocator{&storage};
    thrust::stable_sort_by_key(thrust::cuda::par_nosync(allocator).on(stream), keys, keys + count, values);
}

}  // namespace mote::cuda
