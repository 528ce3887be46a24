#include "device/splat_image.hpp"

#include <algorithm>

#include "portable/scalar.hpp"

namespace mote {

SplatImage::SplatImage(std::size_t columns, std::size_t rows)
    : width(columns), height(rows), stride(scalar::splat_stride(static_cast<std::uint32_t>(columns))) {}

void SplatImage::use_accumulators(std::size_t count) {
    while (accumulators_.size() < count) {
        accumulators_.emplace_back(pixels() * sizeof(std::uint64_t));
    }
    used_accumulators = std::max(used_accumulators, count);
}

void SplatImage::clear() {
    for (; used_accumulators != 0; --used_accumulators) {
        std::fill_n(accumulator(used_accumulators - 1), pixels(), 0);
    }
}

}  // namespace mote
