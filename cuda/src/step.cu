// The step: one fused kernel that reads a particle, runs its physics and writes it back in place.
#include <array>
#include <utility>

#include "thread.cuh"

namespace mote::cuda {
namespace {

// Six resident blocks per multiprocessor leave each thread 80 registers. The variant with every feature needs more.
template <uint Features>
constexpr int resident_blocks = Features == records::ALL_FEATURES ? 3 : 6;

template <uint Features, class Table>
__global__ void __launch_bounds__(block_threads, resident_blocks<Features>)
    step(const LaunchParams launch, const __grid_constant__ Table table) {
    with_slot<Features>(launch, table.words, blockIdx.x,
                        [](auto& physics) { physics.step_slot(physics.storage.slot); });
}

// The benchmarks' memory floor: reads and rewrites each slot's position and velocity. The XOR with `zero` stops the
// compiler from removing the accesses.
template <class Table>
__global__ void __launch_bounds__(block_threads)
    move(const LaunchParams launch, const __grid_constant__ Table table, uint zero) {
    with_slot<0>(launch, table.words, blockIdx.x, [zero](auto& physics) {
        const ThreadStorage& storage = physics.storage;
        uint4& first = storage.entry(storage.range->own, records::STREAM_POSITION, storage.slot);
        uint4& second = storage.entry(storage.range->own, records::STREAM_VELOCITY, storage.slot);
        const uint4 a = first;
        const uint4 b = second;
        first = {a.x ^ zero, a.y ^ zero, a.z ^ zero, a.w ^ zero};
        second = {b.x ^ zero, b.y ^ zero, b.z ^ zero, b.w ^ zero};
    });
}

// Copies words from the kernel's arguments to device memory, which makes a small upload without a memcpy.
__global__ void unpack(const __grid_constant__ InlineConstants table, uint count, uint* destination) {
    const uint i = blockIdx.x * block_threads + threadIdx.x;
    if (i < count) {
        destination[i] = table.words[i];
    }
}

// Returns the instantiation of `step` for a variant and a kind of table.
template <std::size_t... Variant>
auto step_kernel(std::size_t variant, const InlineConstants& /*table*/, std::index_sequence<Variant...> /*all*/) {
    return std::array{step<step_variants[Variant], InlineConstants>...}[variant];
}

// Few effects need a table in device memory, so only the lean and the widest variant are compiled for one.
template <class All>
auto step_kernel(std::size_t variant, const DeviceTable& /*table*/, All /*all*/) {
    return variant == 0 ? step<step_variants[0], DeviceTable> : step<records::ALL_FEATURES, DeviceTable>;
}

}  // namespace

cudaError_t launch_step(const LaunchParams& launch, const AnyTable& table, std::size_t variant, int registers,
                        cudaStream_t stream) {
    return with_table(table, [&](const auto& words) {
        return enqueue(step_kernel(variant, words, std::make_index_sequence<std::size(step_variants)>()),
                       {launch.blocks, static_cast<std::size_t>(registers) * block_threads * sizeof(float)}, stream,
                       launch, words);
    });
}

cudaError_t launch_move(const LaunchParams& launch, const AnyTable& table, cudaStream_t stream) {
    return with_table(table, [&](const auto& words) {
        return enqueue(move<std::decay_t<decltype(words)>>, {launch.blocks}, stream, launch, words, 0U);
    });
}

cudaError_t launch_unpack(const InlineConstants& table, uint count, uint* destination, cudaStream_t stream) {
    return enqueue(unpack, {blocks_for(count)}, stream, table, count, destination);
}

cudaError_t probe_kernels() {
    cudaFuncAttributes attributes{};
    return cudaFuncGetAttributes(&attributes, unpack);
}

}  // namespace mote::cuda
