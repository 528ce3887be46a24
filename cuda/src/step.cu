// The step: one fused kernel that reads a particle, runs its physics and writes it back in place.
#include "thread.cuh"

namespace mote::cuda {
namespace {

using records::ALL_FEATURES;
using records::HAS_EXPRESSIONS;
using records::LEAN_FEATURES;

template <uint Allowed>
__device__ __forceinline__ void step_thread(const Launch& launch, const uint* table) {
    with_slot<Allowed>(launch, table, [](auto& physics) { physics.step_slot(physics.storage.slot); });
}

template <uint Allowed>
__global__ void __launch_bounds__(block_threads, 1) step(const Launch launch) {
    step_thread<Allowed>(launch, launch.table);
}

// Its records come from the constant bank, and nothing is uploaded for it.
__global__ void __launch_bounds__(block_threads)
    step_from_arguments(const Launch launch, const __grid_constant__ Parcel table) {
    step_thread<LEAN_FEATURES>(launch, table.words);
}

// `zero` hides from the compiler that nothing changes.
__global__ void __launch_bounds__(block_threads)
    move(const Launch launch, const __grid_constant__ Parcel table, uint zero) {
    with_slot<0>(launch, table.words, [zero](auto& physics) {
        const ThreadStorage& storage = physics.storage;
        uint4& first = storage.entry(storage.range->own, records::STREAM_POSITION, storage.slot);
        uint4& second = storage.entry(storage.range->own, records::STREAM_VELOCITY, storage.slot);
        const uint4 a = first;
        const uint4 b = second;
        first = {a.x ^ zero, a.y ^ zero, a.z ^ zero, a.w ^ zero};
        second = {b.x ^ zero, b.y ^ zero, b.z ^ zero, b.w ^ zero};
    });
}

__global__ void unpack(const __grid_constant__ Parcel parcel, uint count, uint* destination) {
    const uint i = blockIdx.x * block_threads + threadIdx.x;
    if (i < count) {
        destination[i] = parcel.words[i];
    }
}

}  // namespace

cudaError_t launch_step(const Launch& launch, const Parcel& table, cudaStream_t stream) {
    return enqueue(step_from_arguments, launch.blocks, 0, stream, launch, table);
}

cudaError_t launch_step(const Launch& launch, Variant variant, int registers, cudaStream_t stream) {
    if (variant == Variant::expressions) {
        return enqueue(step<ALL_FEATURES>, launch.blocks,
                       static_cast<std::size_t>(registers) * block_threads * sizeof(float), stream, launch);
    }
    return enqueue(variant == Variant::lean ? step<LEAN_FEATURES> : step<ALL_FEATURES & ~HAS_EXPRESSIONS>,
                   launch.blocks, 0, stream, launch);
}

cudaError_t launch_move(const Launch& launch, const Parcel& table, cudaStream_t stream) {
    return enqueue(move, launch.blocks, 0, stream, launch, table, 0U);
}

cudaError_t launch_unpack(const Parcel& parcel, uint count, uint* destination, cudaStream_t stream) {
    return enqueue(unpack, blocks_for(count), 0, stream, parcel, count, destination);
}

cudaError_t probe_kernels() {
    cudaFuncAttributes attributes{};
    return cudaFuncGetAttributes(&attributes, unpack);
}

}  // namespace mote::cuda
