#include "splat_buffers.hpp"

namespace mote::cuda {

SplatTarget SplatBuffers::begin_frame(DeviceAllocator& allocator, const records::ViewUniforms& view) {
    using Sharing = DeviceAllocator::Sharing;
    const std::size_t pixels = scalar::splat_pixel_count(view);
    allocator.reserve(sums_, pixels * sizeof(std::uint64_t), Sharing::device_only);
    allocator.reserve(carries_, 3 * pixels * sizeof(uint), Sharing::device_only);
    allocator.reserve(carry_flags_, pixels * sizeof(uint), Sharing::device_only);
    allocator.reserve(wide_dots_, wide_dot_capacity * sizeof(scalar::RoundSplat), Sharing::device_only);
    allocator.reserve(wide_counts_, 2 * sizeof(uint), Sharing::device_only);
    allocator.reserve(resolved, pixels * sizeof(std::uint64_t), Sharing::with_gl);
    odd_frame_ = !odd_frame_;
    return {sums_->data<unsigned long long>(),
            carries_->data<uint>(),
            carry_flags_->data<uint>(),
            wide_dots_->data<scalar::RoundSplat>(),
            wide_counts_->data<uint>() + (odd_frame_ ? 1 : 0),
            wide_counts_->data<uint>() + (odd_frame_ ? 0 : 1)};
}

}  // namespace mote::cuda
