// Passing values between the threads of a warp. All its threads must make these calls.
#pragma once

#include "launch.hpp"

namespace mote::cuda {

inline constexpr uint warp_threads = 32;
inline constexpr uint whole_warp = ~0U;

template <class Value>
__device__ __forceinline__ Value value_in_lane(Value value, int lane) {
    uint words[records::word_count<Value>];
    memcpy(words, &value, sizeof value);
    MOTE_UNROLL
    for (uint& word : words) {
        word = __shfl_sync(whole_warp, word, lane);
    }
    memcpy(&value, words, sizeof value);
    return value;
}

__device__ __forceinline__ float largest_in_warp(float value) {
    MOTE_UNROLL
    for (int distance = warp_threads / 2; distance != 0; distance /= 2) {
        value = fmaxf(value, __shfl_xor_sync(whole_warp, value, distance));
    }
    return value;
}

}  // namespace mote::cuda
