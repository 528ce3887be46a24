// The keys that sprites are sorted by.
#include "thread.cuh"

namespace mote::cuda {
namespace {

using records::ALL_FEATURES;
using records::LensRecord;

template <class Table>
__global__ void __launch_bounds__(block_threads)
    depths(const Launch launch, const __grid_constant__ Table table, const __grid_constant__ LensRecord lens,
           uint* keys, uint* numbers) {
    with_slot<ALL_FEATURES>(launch, table.words, blockIdx.x, [&](auto& physics) {
        const uint slot = physics.storage.slot;
        const Range& range = *physics.storage.range;
        const uint at = range.before + (slot - range.first_slot);
        keys[at] = physics.depth_key(lens, physics.load_particle(slot));
        numbers[at] = range.base + slot;
    });
}

}  // namespace

cudaError_t launch_depths(const Launch& launch, const AnyTable& table, const LensRecord& lens, uint* keys,
                          uint* numbers, cudaStream_t stream) {
    return with_table(table, [&](const auto& words) {
        return enqueue(depths<std::decay_t<decltype(words)>>, {launch.blocks}, stream, launch, words, lens, keys,
                       numbers);
    });
}

}  // namespace mote::cuda
