// Splatting, and the keys that sprites are sorted by.
#include "portable/round_splat.hpp"
#include "thread.cuh"

namespace mote::cuda {
namespace {

using records::ALL_FEATURES;
using records::LensRecord;
using records::SPLAT_BITS;

// One atomic adds all three channels. Whoever sets a channel's top bit marks it as full, since later additions may
// wrap it. The total is the same in any order; a wrap leaks one level into the next channel, for two million in its
// own.
struct AtomicSink {
    SplatTarget target;

    __device__ void operator()(uint pixel, unsigned long long light) const {
        if (light == 0) {
            return;
        }
        const unsigned long long before = atomicAdd(target.sums + pixel, light);
        if (const unsigned long long filled = (before + light) & ~before & scalar::splat_guards; filled != 0) {
            atomicOr(target.overflows + pixel, filled);
        }
    }
};

template <class Table>
__global__ void __launch_bounds__(block_threads)
    splat(const Launch launch, const __grid_constant__ Table table, const __grid_constant__ LensRecord lens,
          const SplatTarget target) {
    with_slot<ALL_FEATURES>(launch, table.words, [&](auto& physics) {
        const auto deposit = physics.deposit_of(lens, physics.load_particle(physics.storage.slot));
        const AtomicSink add{target};
        if (deposit.round) {
            scalar::splat_round(lens, deposit.splat.x, deposit.splat.y, deposit.splat.diameter, deposit.light,
                                deposit.dither, add);
        } else if (deposit.visible && lens.filtered == 0) {
            add(deposit.pixel, scalar::splat_word(deposit.light, deposit.dither));
        } else if (deposit.visible) {
            for (uint tap = 0; tap < 4; ++tap) {
                add(deposit.pixel + tap / 2 * scalar::splat_stride(lens.width) + tap % 2,
                    scalar::splat_word(
                        scalar::within_splat_range(deposit.light) * physics.tap_weight(deposit, static_cast<int>(tap)),
                        deposit.dither));
            }
        }
    });
}

__global__ void resolve(const SplatTarget target, uint count, unsigned long long* pixels) {
    const uint i = blockIdx.x * block_threads + threadIdx.x;
    if (i >= count) {
        return;
    }
    const unsigned long long overflows = target.overflows[i];
    pixels[i] = scalar::saturate_channels(target.sums[i] & ~(1ULL << 3 * SPLAT_BITS), overflows);
    target.sums[i] = 0;
    if (overflows != 0) {
        target.overflows[i] = 0;
    }
}

template <class Table>
__global__ void __launch_bounds__(block_threads)
    depths(const Launch launch, const __grid_constant__ Table table, const __grid_constant__ LensRecord lens,
           uint* keys, uint* numbers) {
    with_slot<ALL_FEATURES>(launch, table.words, [&](auto& physics) {
        const uint slot = physics.storage.slot;
        const Range& range = *physics.storage.range;
        const uint at = range.before + (slot - range.first_slot);
        keys[at] = physics.depth_key(lens, physics.load_particle(slot));
        numbers[at] = range.base + slot;
    });
}

}  // namespace

cudaError_t launch_splat(const Launch& launch, const AnyTable& table, const LensRecord& lens, SplatTarget target,
                         cudaStream_t stream) {
    return with_table(table, [&](const auto& words) {
        return enqueue(splat<std::decay_t<decltype(words)>>, {launch.blocks}, stream, launch, words, lens, target);
    });
}

cudaError_t launch_resolve(SplatTarget target, uint count, unsigned long long* pixels, cudaStream_t stream) {
    return enqueue(resolve, {blocks_for(count)}, stream, target, count, pixels);
}

cudaError_t launch_depths(const Launch& launch, const AnyTable& table, const LensRecord& lens, uint* keys,
                          uint* numbers, cudaStream_t stream) {
    return with_table(table, [&](const auto& words) {
        return enqueue(depths<std::decay_t<decltype(words)>>, {launch.blocks}, stream, launch, words, lens, keys,
                       numbers);
    });
}

}  // namespace mote::cuda
