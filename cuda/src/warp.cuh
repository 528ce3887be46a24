// Warp-level shuffles and reductions. Every lane of the warp must make these calls.
#pragma once

#include "launch.hpp"

namespace mote::cuda {

inline constexpr uint warp_threads = 32;
inline constexpr uint full_warp_mask = ~0U;

/// Returns the given lane's `value` to every lane.
template <class Value>
__device__ __forceinline__ Value warp_broadcast(Value value, int lane) {
    uint words[records::word_count<Value>];
    memcpy(words, &value, sizeof value);
    MOTE_UNROLL
    for (uint& word : words) {
        word = __shfl_sync(full_warp_mask, word, lane);
    }
    memcpy(&value, words, sizeof value);
    return value;
}

/// Returns the maximum over the warp to every lane.
__device__ __forceinline__ float warp_max(float value) {
    MOTE_UNROLL
    for (int distance = warp_threads / 2; distance != 0; distance /= 2) {
        value = fmaxf(value, __shfl_xor_sync(full_warp_mask, value, distance));
    }
    return value;
}

}  // namespace mote::cuda
