// Computes the keys by which sprites are sorted from far to near.
#include "thread.cuh"

namespace mote::cuda {
namespace {

using records::ALL_FEATURES;
using records::ViewUniforms;

// Writes each live slot's depth key, and its number among the live slots. Both arrays are densely packed.
template <class Table>
__global__ void __launch_bounds__(block_threads)
    depths(const LaunchParams launch, const __grid_constant__ Table table, const __grid_constant__ ViewUniforms view,
           uint* keys, uint* indices) {
    with_slot<ALL_FEATURES>(launch, table.words, blockIdx.x, [&](auto& physics) {
        const uint slot = physics.storage.slot;
        const LaunchRange& range = *physics.storage.range;
        const uint at = range.slots_before + (slot - range.first_slot);
        keys[at] = physics.depth_key(view, physics.load_particle(slot));
        indices[at] = at;
    });
}

}  // namespace

cudaError_t launch_depths(const LaunchParams& launch, const AnyTable& table, const ViewUniforms& view, uint* keys,
                          uint* indices, cudaStream_t stream) {
    return with_table(table, [&](const auto& words) {
        return enqueue(depths<std::decay_t<decltype(words)>>, {launch.blocks}, stream, launch, words, view, keys,
                       indices);
    });
}

}  // namespace mote::cuda
