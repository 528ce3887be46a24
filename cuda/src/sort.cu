// The depth sort. Thrust neither allocates nor waits: it borrows its storage, and runs on the stream.
#include <cuda_runtime.h>
#include <thrust/execution_policy.h>
#include <thrust/sort.h>

#include "launch.hpp"

namespace mote::cuda {
namespace {

struct Borrower {
    using value_type = char;  // NOLINT(readability-identifier-naming)
    SortStorage* scratch;
    std::size_t blocks = 0;

    char* allocate(std::ptrdiff_t bytes) { return scratch->borrow(blocks++, static_cast<std::size_t>(bytes)); }
    void deallocate(char* /*block*/, std::size_t /*bytes*/) const {}
};

}  // namespace

void sort_by_key(uint* keys, uint* values, uint count, SortStorage& scratch, cudaStream_t stream) {
    Borrower borrower{&scratch};
    thrust::stable_sort_by_key(thrust::cuda::par_nosync(borrower).on(stream), keys, keys + count, values);
}

}  // namespace mote::cuda
