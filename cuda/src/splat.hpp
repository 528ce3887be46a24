// The splat kernels' arguments and the functions that launch them. nvcc reads this header, so it is C++17.
#pragma once

#include "launch.hpp"
#include "portable/round_splat.hpp"

namespace mote::cuda {

/// The accumulation buffers for splatting. All but `wide_dots` are zero between frames.
struct SplatTarget {
    /// Each pixel packs three channels of SPLAT_BITS bits, which wrap around.
    unsigned long long* sums;
    /// Three counts of carries for each pixel.
    uint* carries;
    /// For each pixel, bit c is set if channel c's count has saturated, and bit 3 if any count is above zero.
    uint* carry_flags;
    /// The dots that are too wide for a warp to draw. launch_resolve() adds them to the pixels.
    scalar::RoundSplat* wide_dots;
    /// Frames take turns with two counters, so that the resolve can clear one while all its threads read the other.
    uint* wide_count;
    uint* next_wide_count;
};
/// The room in SplatTarget::wide_dots.
inline constexpr uint wide_dot_capacity = 16384;

/// Enqueues kernels that add the particles' light to the target, and returns the launches' status.
cudaError_t launch_splat(const LaunchParams& launch, const AnyTable& table, const records::ViewUniforms& view,
                         SplatTarget target, cudaStream_t stream);
/// Enqueues a kernel that writes the finished splat image to `pixels`, and clears the target for the next frame.
cudaError_t launch_resolve(const records::ViewUniforms& view, SplatTarget target, unsigned long long* pixels,
                           cudaStream_t stream);

}  // namespace mote::cuda
