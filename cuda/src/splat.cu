// Splatting: each particle adds its light to 64-bit pixels with atomics.
#include <algorithm>

#include "splat.hpp"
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

// A driver that also runs a display has a watchdog that kills any kernel after two seconds, and CUDA cannot recover.
// This is about the number of additions to pixels that a slow GPU can make in that time.
constexpr double max_pixels_per_launch = 0x1p33;

constexpr uint has_carries = 1U << 3U;

// Adds to a channel's count of carries. The thread that takes the count to its limit records that, because later
// additions may wrap the count around.
__device__ __forceinline__ void carry(const SplatTarget& target, uint pixel, uint channel, uint count) {
    const uint before = atomicAdd(target.carries + 3 * pixel + channel, count);
    const bool saturates = before + count >= scalar::max_carries;
    if (before == 0 || saturates) {
        atomicOr(target.carry_flags + pixel, has_carries | (saturates ? 1U << channel : 0));
    }
}

// Makes tap number `i` hold this light, less the part that is carried at once.
__device__ __forceinline__ void set_tap(const SplatTarget& target, Taps& taps, uint i, uint pixel, scalar::Real3 light,
                                        float dither) {
    taps.pixels[i] = pixel;
    taps.lights[i] =
        scalar::splat_word(light, dither, [&](uint channel, uint count) { carry(target, pixel, channel, count); });
}

// Adds the taps to the image. One atomic adds all three channels of a tap, and all four atomics are issued before any
// result is used. The thread that wraps a channel around counts the two carries that this stands for, so the total is
// the same in any order. A wrap also adds one level to the next channel, which is negligible beside the two million
// levels that caused it.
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
        // A tap's top bits are clear, so a channel has wrapped if its top bit has gone from 1 to 0.
        if (const Pixel wrapped = before[i] & ~(before[i] + taps.lights[i]) & scalar::splat_guard_bits; wrapped != 0) {
            NOT_UNROLLED
            for (uint channel = 0; channel < 3; ++channel) {
                if (scalar::splat_channel(wrapped, channel) != 0) {
                    carry(target, taps.pixels[i], channel, 2);
                }
            }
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
                const uint column = dot.left + at % columns;
                const uint row = dot.top + at / columns;
                if (const float weight = dot.weight(column, row); weight > 0) {
                    set_tap(target, taps, i, scalar::splat_index(view, column, row), dot.peak * weight,
                            scalar::dot_dither(dot.key, column, row));
                }
            }
        }
        add_taps(target, taps);
    }
}

// Returns the most pixels that a warp draws of one dot.
__host__ __device__ uint max_dot_pixels(const ViewUniforms& view) {
    return static_cast<uint>(view.max_round_diameter * view.max_round_diameter);
}

// Returns the most wide dots that the resolve takes. It adds them without atomics, which is over twice as fast.
__device__ __forceinline__ uint max_wide_dots(const ViewUniforms& view) {
    constexpr auto max_pixels = static_cast<float>(2 * max_pixels_per_launch);
    return scalar::to_uint(scalar::min(max_pixels / scalar::to_real(view.width * view.height), wide_dot_capacity));
}

// Draws each thread's dot. A thread draws a small dot by itself. The whole warp draws each larger one, which balances
// the work and coalesces the atomics. A wide dot is left to the resolve or, if that has too many, is drawn at an evenly
// spaced sample of its pixels, which then get all its light. Every lane must call this.
__device__ __forceinline__ void add_dots(const SplatTarget& target, const ViewUniforms& view, const RoundSplat& own) {
    constexpr uint max_pixels_per_thread = 64;
    bool needs_warp = own.area() > max_pixels_per_thread;
    if (!needs_warp) {
        add_dot(target, view, own, 0, 1);
    } else if (own.area() > max_dot_pixels(view)) {
        if (const uint place = atomicAdd(target.wide_count, 1U); place < max_wide_dots(view)) {
            target.wide_dots[place] = own;
            needs_warp = false;
        }
    }
    for (uint large = __ballot_sync(full_warp_mask, needs_warp); large != 0; large &= large - 1) {
        RoundSplat dot = warp_broadcast(own, __ffs(static_cast<int>(large)) - 1);
        const uint spacing = (dot.area() - 1) / max_dot_pixels(view) + 1;
        dot.peak = dot.peak * scalar::to_real(spacing);
        add_dot(target, view, dot, (dot.key >> 16U) % spacing + threadIdx.x % warp_threads * spacing,
                warp_threads * spacing);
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
                    atomicAdd(&levels_[channel][entry], scalar::splat_channel(light, channel));
                }
                return true;
            }
        }
        return false;
    }

    /// Returns this thread's entry as one tap, less the part that is carried at once.
    __device__ __forceinline__ Taps take_own_entry(const SplatTarget& target) const {
        Taps taps{{pixels_[threadIdx.x]}, {}};
        MOTE_UNROLL
        for (uint channel = 0; channel < 3; ++channel) {
            const uint level = levels_[channel][threadIdx.x];
            taps.lights[0] |= Pixel{level & SPLAT_MAX} << channel * SPLAT_BITS;
            if (level > SPLAT_MAX) {
                carry(target, taps.pixels[0], channel, level / (SPLAT_MAX + 1));
            }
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
        add_taps(target, sums.take_own_entry(target));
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
        const float dither = scalar::splat_dither(deposit.key);
        if (deposit.round) {
            dot = {view, deposit.splat.x, deposit.splat.y, deposit.splat.diameter, deposit.light, deposit.key};
        } else if (visible && view.filtered == 0) {
            set_tap(target, taps, 0, deposit.pixel, deposit.light, dither);
        } else if (visible) {
            MOTE_UNROLL
            for (uint tap = 0; tap < Taps::count; ++tap) {
                set_tap(target, taps, tap, deposit.pixel + tap / 2 * scalar::splat_stride(view.width) + tap % 2,
                        deposit.light * physics.tap_weight(deposit, static_cast<int>(tap)), dither);
            }
        }
    });
    add_or_merge_taps(target, taps, visible);
    add_dots(target, view, dot);
}

// Returns the levels that a pixel's carries stand for, and clears them.
__device__ __forceinline__ scalar::Real3 take_carries(const SplatTarget& target, uint pixel, uint flags) {
    const auto take = [&](uint channel) {
        uint& count = target.carries[3 * pixel + channel];
        const uint taken = (flags >> channel) % 2 != 0 ? scalar::max_carries : count;
        count = 0;
        return scalar::to_real(taken) * scalar::carry_levels;
    };
    target.carry_flags[pixel] = 0;
    return {take(0), take(1), take(2)};
}

// Returns the levels that the first `count` wide dots add to a pixel. Each dot's are whole, as they are on the CPU, so
// their sum is the same in any order unless the pixel is thousands of times brighter than white.
__device__ __forceinline__ scalar::Real3 wide_dot_levels(const SplatTarget& target, uint count, uint column, uint row) {
    scalar::Real3 sum = scalar::zero3();
    NOT_UNROLLED
    for (uint i = 0; i < count; ++i) {
        const RoundSplat& dot = target.wide_dots[i];
        if (const float weight = dot.weight(column, row); weight > 0) {
            const float offset = scalar::dot_dither(dot.key, column, row) + 0.5F;
            const auto level = [&](float peak) {
                return scalar::floor(scalar::min(peak * weight, scalar::max_carries * scalar::carry_levels) + offset);
            };
            sum = sum + scalar::Real3(level(dot.peak.x), level(dot.peak.y), level(dot.peak.z));
        }
    }
    return sum;
}

// Writes each finished pixel to `pixels`, and clears the target.
__global__ void resolve(const __grid_constant__ ViewUniforms view, const SplatTarget target, Pixel* pixels) {
    const uint i = blockIdx.x * block_threads + threadIdx.x;
    if (i >= scalar::splat_pixel_count(view)) {
        return;
    }
    Pixel pixel = target.sums[i];
    const uint flags = target.carry_flags[i];
    const uint wide_count = *target.wide_count;
    target.sums[i] = 0;
    if (i == 0) {
        *target.next_wide_count = 0;
    }
    if ((pixel & scalar::splat_guard_bits) != 0 || flags != 0 || wide_count != 0) {
        const auto level = [&](uint channel) { return scalar::to_real(scalar::splat_channel(pixel, channel)); };
        const uint column = i % scalar::splat_stride(view.width) - 1;
        const uint row = i / scalar::splat_stride(view.width) - 1;
        const uint dots = column < view.width && row < view.height ? min(wide_count, max_wide_dots(view)) : 0;
        pixel = scalar::finished_pixel(scalar::Real3(level(0), level(1), level(2)) +
                                       (flags != 0 ? take_carries(target, i, flags) : scalar::zero3()) +
                                       wide_dot_levels(target, dots, column, row));
    }
    pixels[i] = pixel;
}

// A launch takes only as many particles as it could draw in time if all were dots of the most pixels.
uint max_splat_blocks(const ViewUniforms& view) {
    return static_cast<uint>(std::clamp(max_pixels_per_launch / max_dot_pixels(view) / block_threads, 1.0, 0x1p31));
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

cudaError_t launch_resolve(const ViewUniforms& view, SplatTarget target, Pixel* pixels, cudaStream_t stream) {
    return enqueue(resolve, {blocks_for(scalar::splat_pixel_count(view))}, stream, view, target, pixels);
}

}  // namespace mote::cuda
