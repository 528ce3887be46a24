// Splatting: each particle adds its light to 64-bit pixels with atomics.
#include <algorithm>

#include "portable/round_splat.hpp"
#include "thread.cuh"
#include "warp.cuh"

namespace mote::cuda {
namespace {

using records::SPLAT_BITS;
using records::SPLAT_MAX;
using records::ViewUniforms;
using scalar::RoundSplat;
using Pixel = unsigned long long;

// Up to four additions to the splat image. A tap whose light is zero is skipped.
struct Taps {
    static constexpr uint count = 4;
    uint pixels[count];
    Pixel lights[count];
};

// Adds the taps to the image. One atomic adds all three channels of a tap, and all four atomics are issued before any
// result is used. The thread that sets a channel's top bit records the overflow, because later additions may wrap the
// channel. The total is the same in any order. A wrap carries one level into the next channel, which is negligible
// beside the two million levels that caused it.
__device__ __forceinline__ void add_taps(const SplatTarget& target, const Taps& taps) {
    Pixel before[Taps::count] = {};
    MOTE_UNROLL
    for (uint i = 0; i < Taps::count; ++i) {
        if (taps.lights[i] != 0) {
            before[i] = atomicAdd(target.sums + taps.pixels[i], taps.lights[i]);
        }
    }
    MOTE_UNROLL
    for (uint i = 0; i < Taps::count; ++i) {
        if (const Pixel filled = (before[i] + taps.lights[i]) & ~before[i] & scalar::splat_guard_bits; filled != 0) {
            atomicOr(target.overflows + taps.pixels[i], filled);
        }
    }
}

// Adds every `stride`th pixel of a dot's bounding square, starting at pixel number `first`.
__device__ __forceinline__ void add_dot(const SplatTarget& target, const ViewUniforms& view, const RoundSplat& dot,
                                        uint first, uint stride) {
    const uint columns = dot.right - dot.left;
    NOT_UNROLLED
    for (uint start = first; start < dot.area(); start += Taps::count * stride) {
        Taps taps{};
        MOTE_UNROLL
        for (uint i = 0; i < Taps::count; ++i) {
            if (const uint at = start + i * stride; at < dot.area()) {
                dot.add_pixel(view, dot.left + at % columns, dot.top + at / columns, [&](uint pixel, Pixel light) {
                    taps.pixels[i] = pixel;
                    taps.lights[i] = light;
                });
            }
        }
        add_taps(target, taps);
    }
}

// Draws each thread's dot. A thread draws a small dot by itself. The whole warp draws each larger one, which balances
// the work and coalesces the atomics. Every lane must call this.
__device__ __forceinline__ void add_dots(const SplatTarget& target, const ViewUniforms& view, const RoundSplat& own) {
    constexpr uint max_pixels_per_thread = 64;
    if (own.area() <= max_pixels_per_thread) {
        add_dot(target, view, own, 0, 1);
    }
    for (uint large = __ballot_sync(full_warp_mask, own.area() > max_pixels_per_thread); large != 0;
         large &= large - 1) {
        add_dot(target, view, warp_broadcast(own, __ffs(static_cast<int>(large)) - 1), threadIdx.x % warp_threads,
                warp_threads);
    }
}

// A hash table in shared memory, with an entry for each thread, that sums a block's light by pixel.
class BlockHashTable {
public:
    __device__ __forceinline__ void clear() {
        pixels_[threadIdx.x] = empty_key;
        MOTE_UNROLL
        for (uint channel = 0; channel < 3; ++channel) {
            levels_[channel][threadIdx.x] = 0;
        }
    }

    /// Adds light to a pixel's entry, by linear probing. Returns false if there was no room.
    __device__ __forceinline__ bool add(uint pixel, Pixel light) {
        constexpr uint max_probes = 4;
        NOT_UNROLLED
        for (uint probe = 0; probe < max_probes; ++probe) {
            const uint entry = (scalar::mix_bits(pixel) / (1U << 16U) + probe) % block_threads;
            if (const uint key = atomicCAS(pixels_ + entry, empty_key, pixel); key == empty_key || key == pixel) {
                MOTE_UNROLL
                for (uint channel = 0; channel < 3; ++channel) {
                    atomicAdd(&levels_[channel][entry], static_cast<uint>(light >> channel * SPLAT_BITS) & SPLAT_MAX);
                }
                return true;
            }
        }
        return false;
    }

    /// Returns this thread's entry as one tap. Clamping loses nothing, because a channel that saturates here also
    /// saturates in the image.
    __device__ __forceinline__ Taps own_entry() const {
        Taps taps{{pixels_[threadIdx.x]}, {}};
        MOTE_UNROLL
        for (uint channel = 0; channel < 3; ++channel) {
            taps.lights[0] |= Pixel{min(levels_[channel][threadIdx.x], SPLAT_MAX)} << channel * SPLAT_BITS;
        }
        return taps;
    }

private:
    static constexpr uint empty_key = ~0U;
    uint pixels_[block_threads];
    uint levels_[3][block_threads];
};

// Adds each thread's taps. Atomics on one pixel are serialised, so a block whose particles crowd together first sums
// them in shared memory. If several threads hit the same pixel as the next lane, the block's particles probably cover a
// few dozen pixels at most. Every thread of the block must call this.
__device__ __forceinline__ void add_or_merge_taps(const SplatTarget& target, Taps taps, bool visible) {
    constexpr int min_matches_to_merge = 4;
    // A thread with nothing visible takes a value that matches no other thread's.
    const uint own = visible ? taps.pixels[0] : ~threadIdx.x;
    const uint neighbour = __shfl_sync(full_warp_mask, own, static_cast<int>(threadIdx.x + 1));
    if (__syncthreads_count(own == neighbour) >= min_matches_to_merge) {
        __shared__ BlockHashTable sums;
        sums.clear();
        __syncthreads();
        MOTE_UNROLL
        for (uint i = 0; i < Taps::count; ++i) {
            taps.lights[i] = taps.lights[i] == 0 || sums.add(taps.pixels[i], taps.lights[i]) ? 0 : taps.lights[i];
        }
        __syncthreads();
        add_taps(target, sums.own_entry());
    }
    add_taps(target, taps);
}

// Splats one particle per thread: as a round dot if it is large, and otherwise as one nearest tap or four bilinear
// taps.
template <class Table>
__global__ void __launch_bounds__(block_threads)
    splat(const LaunchParams launch, const __grid_constant__ Table table, const __grid_constant__ ViewUniforms view,
          const SplatTarget target, uint first_block) {
    Taps taps{};
    RoundSplat dot{};
    bool visible = false;
    with_slot<records::ALL_FEATURES>(launch, table.words, first_block + blockIdx.x, [&](auto& physics) {
        const auto deposit = physics.splat_contribution(view, physics.load_particle(physics.storage.slot));
        visible = deposit.visible;
        if (deposit.round) {
            dot = {view, deposit.splat.x, deposit.splat.y, deposit.splat.diameter, deposit.light, deposit.dither};
        } else if (visible && view.filtered == 0) {
            taps = {{deposit.pixel}, {scalar::splat_word(deposit.light, deposit.dither)}};
        } else if (visible) {
            const scalar::Real3 light = scalar::clamp_to_splat_range(deposit.light);
            MOTE_UNROLL
            for (uint tap = 0; tap < Taps::count; ++tap) {
                taps.pixels[tap] = deposit.pixel + tap / 2 * scalar::splat_stride(view.width) + tap % 2;
                taps.lights[tap] =
                    scalar::splat_word(light * physics.tap_weight(deposit, static_cast<int>(tap)), deposit.dither);
            }
        }
    });
    add_or_merge_taps(target, taps, visible);
    add_dots(target, view, dot);
}

// Writes each pixel's saturated sum to `pixels`, and clears the target.
__global__ void resolve(const SplatTarget target, uint count, Pixel* pixels) {
    const uint i = blockIdx.x * block_threads + threadIdx.x;
    if (i >= count) {
        return;
    }
    const Pixel overflows = target.overflows[i];
    pixels[i] = scalar::saturate_channels(target.sums[i] & ~(1ULL << 3 * SPLAT_BITS), overflows);
    target.sums[i] = 0;
    if (overflows != 0) {
        target.overflows[i] = 0;
    }
}

// A driver that also runs a display has a watchdog that kills any kernel after two seconds, and CUDA cannot recover. A
// launch therefore takes only as many particles as a slow GPU can draw in that time if all are dots of the largest
// size.
uint max_splat_blocks(const ViewUniforms& view) {
    constexpr double max_pixels = 0x1p33;
    const double pixels_per_particle = view.filtered != 0 ? view.max_round_diameter * view.max_round_diameter : 1;
    return static_cast<uint>(std::max(max_pixels / pixels_per_particle / block_threads, 1.0));
}

}  // namespace

cudaError_t launch_splat(const LaunchParams& launch, const AnyTable& table, const ViewUniforms& view,
                         SplatTarget target, cudaStream_t stream) {
    const uint max_blocks = max_splat_blocks(view);
    cudaError_t status = cudaSuccess;
    for (uint first = 0; first < launch.blocks && status == cudaSuccess; first += max_blocks) {
        status = with_table(table, [&](const auto& words) {
            return enqueue(splat<std::decay_t<decltype(words)>>, {std::min(launch.blocks - first, max_blocks)}, stream,
                           launch, words, view, target, first);
        });
    }
    return status;
}

cudaError_t launch_resolve(SplatTarget target, uint count, Pixel* pixels, cudaStream_t stream) {
    return enqueue(resolve, {blocks_for(count)}, stream, target, count, pixels);
}

}  // namespace mote::cuda
