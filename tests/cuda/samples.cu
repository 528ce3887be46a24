#include <cooperative_groups.h>

#include <map>
#include <string>

#include "samples.hpp"

namespace samples {

constexpr unsigned all_lanes = ~0U;

__device__ __forceinline__ unsigned thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

// Each block stores the sum of its words in its first word. Fault 1 omits the block barrier, and fault 2 makes one
// thread wait at a warp barrier that the other lanes never reach.
__global__ void sum_blocks(unsigned* words, int fault) {
    __shared__ unsigned sums[32];
    unsigned sum = words[thread_index()];
    for (unsigned distance = 16; distance != 0; distance /= 2) {
        sum += __shfl_down_sync(all_lanes, sum, distance);
    }
    if (threadIdx.x % 32 == 0) {
        sums[threadIdx.x / 32] = sum;
    }
    if (fault == 2 && threadIdx.x == 5) {
        __syncwarp();
    }
    if (fault != 1) {
        __syncthreads();
    }
    if (threadIdx.x == 0) {
        for (unsigned warp = 1; warp < blockDim.x / 32; ++warp) {
            sum += sums[warp];
        }
        words[thread_index()] = sum;
    }
}

// Neighbouring lanes swap their words through shared memory. The fault assumes that a warp runs in lockstep.
__global__ void swap_pairs(unsigned* words, int fault) {
    extern __shared__ unsigned shared[];
    shared[threadIdx.x] = words[thread_index()];
    if (fault == 0) {
        __syncwarp();
    }
    words[thread_index()] = shared[threadIdx.x ^ 1];
}

// Each word takes the value of the matching word in the next block. Fault 1 uses a block barrier in place of the grid
// barrier, and fault 2 lets one block exit before the barrier.
__global__ void rotate_blocks(unsigned* words, int fault) {
    const unsigned value = words[(thread_index() + blockDim.x) % (gridDim.x * blockDim.x)];
    if (fault == 2 && blockIdx.x == 1) {
        return;
    }
    fault == 1 ? __syncthreads() : cooperative_groups::this_grid().sync();
    words[thread_index()] = value;
}

// Each thread adds 1 to the first word. Fault 1 adds without an atomic, and fault 2 reads the word while others add.
__global__ void count(unsigned* words, int fault) {
    if (fault == 1) {
        ++words[0];
    } else if (fault == 0 || words[0] < 1000) {
        atomicAdd(words, 1);
    }
}

// The first thread copies four words at once, from `fault` bytes past the start.
__global__ void copy_vector(unsigned* words, int fault) {
    if (thread_index() == 0) {
        reinterpret_cast<uint4*>(words)[1] = *reinterpret_cast<uint4*>(reinterpret_cast<char*>(words) + fault);
    }
}

// Each lane counts the Collatz steps of its word plus 1, which makes the lanes diverge. They then vote on the counts.
__global__ void vote(unsigned* words, int /*fault*/) {
    unsigned steps = 0;
    for (unsigned x = words[thread_index()] + 1; x != 1; x = x % 2 == 0 ? x / 2 : 3 * x + 1) {
        ++steps;
    }
    const auto report = [&](unsigned thread, unsigned answer) {
        if (threadIdx.x == thread) {
            words[thread] = answer;
        }
    };
    report(0, __ballot_sync(all_lanes, steps > 10));
    report(1, __syncthreads_count(steps > 10));
    report(2, __match_any_sync(all_lanes, steps));
    report(3, __shfl_sync(all_lanes, steps, 26));
    report(4, __all_sync(all_lanes, steps < 111));
}

// Each word becomes the bits of x / x. The fault uses approximate division.
__global__ void divide(unsigned* words, int fault) {
    const auto x = static_cast<float>(words[thread_index()] + 1);
    const auto same = static_cast<float>(thread_index() + 1);
    words[thread_index()] = __float_as_uint(fault == 0 ? __fdiv_rn(x, same) : __fdividef(x, same));
}

// Loops forever, waiting for a word that no thread sets.
__global__ void spin(unsigned* words, int /*fault*/) {
    while (*static_cast<volatile unsigned*>(words) == 0) {
    }
}

// Each thread issues two atomics. The fault makes the second depend on the result of the first.
__global__ void add_twice(unsigned* words, int fault) {
    unsigned* const own = words + 2 * thread_index();
    if (fault != 0) {
        own[0] = atomicAdd(own + 1, atomicAdd(own, 1) + 1) + 1;
        return;
    }
    const unsigned first = atomicAdd(own, 1);
    own[0] = first + atomicAdd(own + 1, 1);
}

Kernel find(const char* name) {
    static const std::map<std::string, Kernel> kernels{{"sum_blocks", sum_blocks},
                                                       {"swap_pairs", swap_pairs},
                                                       {"rotate_blocks", rotate_blocks},
                                                       {"count", count},
                                                       {"copy_vector", copy_vector},
                                                       {"vote", vote},
                                                       {"divide", divide},
                                                       {"spin", spin},
                                                       {"add_twice", add_twice}};
    return kernels.count(name) != 0 ? kernels.at(name) : nullptr;
}

}  // namespace samples
