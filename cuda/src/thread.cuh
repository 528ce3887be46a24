// Maps a thread to its particle's slot, and gives the physics access to that slot's streams.
#pragma once

#include "enqueue.cuh"
#include "portable/scalar.hpp"

// The expression interpreter's registers, in dynamic shared memory. They are interleaved by thread to avoid bank
// conflicts.
extern __shared__ float mote_registers[];

namespace mote::cuda {

struct SharedRegisters {
    __device__ float& operator[](int index) const {
        return mote_registers[static_cast<uint>(index) * block_threads + threadIdx.x];
    }
};

/// Shared memory in which each thread can spill one value of this type, to free registers. The accesses are volatile,
/// or the compiler would keep the value in registers as well.
template <class Value>
struct SharedSpill {
    static constexpr uint size = records::word_count<Value>;

    __device__ __forceinline__ static volatile uint& word(uint index) {
        __shared__ uint words[size][block_threads];
        return words[index][threadIdx.x];
    }

    __device__ __forceinline__ static void store(const Value& value) {
        uint words[size];
        memcpy(words, &value, sizeof value);
        MOTE_UNROLL
        for (uint i = 0; i < size; ++i) {
            word(i) = words[i];
        }
    }

    __device__ __forceinline__ static void load(Value& value) {
        uint words[size];
        MOTE_UNROLL
        for (uint i = 0; i < size; ++i) {
            words[i] = word(i);
        }
        memcpy(&value, words, sizeof value);
    }
};

/// The storage interface through which the physics reads and writes one thread's slot.
struct ThreadStorage {
    uint4* state;
    const LaunchRange* range;
    uint slot;

    __device__ uint4& entry(const StreamLayout& layout, int stream, uint at) const {
        // Only the streams that the emitter has are stored. Position and velocity always come first.
        const uint rank = stream <= records::STREAM_VELOCITY
                              ? static_cast<uint>(stream)
                              : static_cast<uint>(__popc(layout.streams & ((1U << stream) - 1)));
        return state[std::size_t{layout.offset} * stream_alignment + std::size_t{rank} * layout.stride + at];
    }

    __device__ static scalar::StreamValue to_stream_value(uint4 words) {
        return scalar::make_stream_value(
            {scalar::from_bits(words.x), scalar::from_bits(words.y), scalar::from_bits(words.z)}, words.w);
    }

    __device__ scalar::StreamValue read(int stream) const { return to_stream_value(entry(range->own, stream, slot)); }
    __device__ scalar::StreamValue read_parent(int stream, uint at) const {
        return to_stream_value(entry(range->parent, stream, at));
    }

    __device__ void write(int stream, bool where, const scalar::StreamValue& value) const {
        if (where) {
            entry(range->own, stream, slot) = {scalar::bits_of(value.xyz.x), scalar::bits_of(value.xyz.y),
                                               scalar::bits_of(value.xyz.z), value.w};
        }
    }

    // These two implement the physics' SET_ASIDE and TAKE_BACK.
    template <bool Wanted, class Value>
    __device__ __forceinline__ static void save_to_shared(const Value& value) {
        if constexpr (Wanted) {
            SharedSpill<Value>::store(value);
        }
    }

    template <bool Wanted, class Value>
    __device__ __forceinline__ static void restore_from_shared(Value& value) {
        if constexpr (Wanted) {
            SharedSpill<Value>::load(value);
        }
    }

    __device__ __forceinline__ static scalar::Real3 evaluate(const uint* code, const uint* uniforms,
                                                             const scalar::Variables& variables) {
        return scalar::interpret(code, uniforms, variables, SharedRegisters{});
    }
};

/// Calls work(physics) if this thread has a slot. `block` is the thread block's index among all the table's blocks, and
/// `Allowed` is the set of features to compile in.
template <uint Allowed, class Work>
__device__ __forceinline__ void with_slot(const LaunchParams& launch, const uint* table, uint block, Work work) {
    // Binary-search for the last range that starts at or before this block.
    const auto* range = reinterpret_cast<const LaunchRange*>(table + launch.ranges_at);
    for (uint remaining = launch.range_count; remaining > 1; remaining -= remaining / 2) {
        range += range[remaining / 2].first_block <= block ? remaining / 2 : 0;
    }
    const uint index = (block - range->first_block) * block_threads + threadIdx.x;
    if (index < range->count) {
        scalar::Physics<Allowed, ThreadStorage> physics({table + range->emitter_at,
                                                         table + range->force_set_at,
                                                         table,
                                                         launch.assets,
                                                         {launch.nodes, launch.heat_and_light},
                                                         table},
                                                        {launch.state, range, range->first_slot + index});
        work(physics);
    }
}

}  // namespace mote::cuda
