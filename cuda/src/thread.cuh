// From a thread to its particle.
#pragma once

#include <cuda_runtime.h>

#include "launch.hpp"
#include "portable/scalar.hpp"

// Expression registers, interleaved by thread so that no two threads of a warp share a bank.
extern __shared__ float mote_registers[];

namespace mote::cuda {

struct SharedRegisters {
    __device__ float& operator[](int index) const {
        return mote_registers[static_cast<uint>(index) * block_threads + threadIdx.x];
    }
};

struct ThreadStorage {
    uint4* state;
    const Range* range;
    uint slot;

    __device__ uint4& entry(const Place& place, int stream, uint at) const {
        const uint rank = stream <= records::STREAM_VELOCITY
                              ? static_cast<uint>(stream)
                              : static_cast<uint>(__popc(place.streams & ((1U << stream) - 1)));
        return state[std::size_t{place.offset} * place_unit + std::size_t{rank} * place.stride + at];
    }

    __device__ static scalar::Quad quad_of(uint4 words) {
        return scalar::make_quad({scalar::from_bits(words.x), scalar::from_bits(words.y), scalar::from_bits(words.z)},
                                 words.w);
    }

    __device__ scalar::Quad read(int stream) const { return quad_of(entry(range->own, stream, slot)); }
    __device__ scalar::Quad read_parent(int stream, uint at) const { return quad_of(entry(range->parent, stream, at)); }

    __device__ void write(int stream, bool where, const scalar::Quad& quad) const {
        if (where) {
            entry(range->own, stream, slot) = {scalar::bits_of(quad.xyz.x), scalar::bits_of(quad.xyz.y),
                                               scalar::bits_of(quad.xyz.z), quad.w};
        }
    }

    __device__ __forceinline__ static scalar::Real3 evaluate(const uint* code, const uint* uniforms,
                                                             const scalar::Variables& variables) {
        return scalar::interpret(code, uniforms, variables, SharedRegisters{});
    }
};

/// Calls work(physics) if this thread has a slot.
template <uint Allowed, class Work>
__device__ __forceinline__ void with_slot(const Launch& launch, const uint* table, Work work) {
    const auto* range = reinterpret_cast<const Range*>(table + launch.ranges_at);
    for (uint left = launch.range_count; left > 1; left -= left / 2) {
        range += range[left / 2].first_block <= blockIdx.x ? left / 2 : 0;
    }
    const uint index = (blockIdx.x - range->first_block) * block_threads + threadIdx.x;
    if (index < range->count) {
        scalar::Physics<Allowed, ThreadStorage> physics(
            {table + range->emitter_at, table + range->scene_at, table, launch.assets, {launch.nodes, launch.looks}},
            {launch.state, range, range->first_slot + index});
        work(physics);
    }
}

inline uint blocks_for(uint threads) { return (threads + block_threads - 1) / block_threads; }

template <class... Parameters, class... Arguments>
cudaError_t enqueue(void (*kernel)(Parameters...), uint blocks, std::size_t shared_bytes, cudaStream_t stream,
                    const Arguments&... arguments) {
    cudaLaunchConfig_t config{};
    config.gridDim = blocks;
    config.blockDim = block_threads;
    config.dynamicSmemBytes = shared_bytes;
    config.stream = stream;
    return cudaLaunchKernelEx(&config, kernel, arguments...);
}

}  // namespace mote::cuda
