#include "device/splat_image.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "portable/round_splat.hpp"

namespace mote {

void SplatAccumulator::carry(std::size_t pixel, unsigned channel, std::uint32_t count) {
    if (carries_.as<Carries>() == nullptr) {
        carries_ = PageBuffer(pixel_count_ * sizeof(Carries));
    }
    Carries& carries = carries_.as<Carries>()[pixel];
    if (carries == Carries{}) {
        carried_.push_back(pixel);
    }
    carries[channel] = std::min(carries[channel] + count, scalar::max_carries);
}

void SplatAccumulator::carry_overflow(std::size_t pixel) {
    for (unsigned channel = 0; channel < 3; ++channel) {
        if (scalar::splat_channel(pixels()[pixel], channel) > records::SPLAT_MAX) {
            carry(pixel, channel, 1);
        }
    }
    pixels()[pixel] &= ~scalar::splat_guard_bits;
}

SplatAccumulator::Carries SplatAccumulator::take_carries(std::size_t pixel) {
    return carried_.empty() ? Carries{} : std::exchange(carries_.as<Carries>()[pixel], {});
}

SplatImage::SplatImage(std::size_t columns, std::size_t rows)
    : width(columns), height(rows), stride(scalar::splat_stride(static_cast<std::uint32_t>(columns))) {}

void SplatImage::use_accumulators(std::size_t count) {
    while (accumulators_.size() < count) {
        accumulators_.emplace_back(pixels());
    }
    used_accumulators = std::max(used_accumulators, count);
}

// The sums are integers, so they do not depend on how the particles were shared among the accumulators.
void SplatImage::gather_bright_pixel(std::size_t pixel) {
    std::array<std::uint64_t, 3> levels{};
    for (SplatAccumulator& each : std::span(accumulators_).first(used_accumulators)) {
        const std::uint64_t packed = std::exchange(each.pixels()[pixel], 0);
        const SplatAccumulator::Carries carries = each.take_carries(pixel);
        for (unsigned channel = 0; channel < 3; ++channel) {
            levels[channel] +=
                scalar::splat_channel(packed, channel) + std::uint64_t{carries[channel]} * (records::SPLAT_MAX + 1);
        }
    }
    const auto level = [&](std::size_t channel) {
        return std::min(static_cast<float>(levels[channel]), scalar::max_carries * scalar::carry_levels);
    };
    accumulators_[0].pixels()[pixel] = scalar::finished_pixel({level(0), level(1), level(2)});
}

void SplatImage::finish() {
    for (SplatAccumulator& each : std::span(accumulators_).first(used_accumulators)) {
        for (const std::size_t pixel : each.carried_) {
            // A pixel's carries are gone if an earlier accumulator listed it too.
            if (each.carries_.as<SplatAccumulator::Carries>()[pixel] != SplatAccumulator::Carries{}) {
                gather_bright_pixel(pixel);
            }
        }
        each.carried_.clear();
    }
}

void SplatImage::clear_border() {
    for (; used_accumulators != 0; --used_accumulators) {
        for (const std::size_t row : {std::size_t{0}, height + 1}) {
            std::fill_n(accumulator(used_accumulators - 1).pixels() + row * stride, stride, 0);
        }
    }
}

void SplatImage::clear() {
    finish();
    for (; used_accumulators != 0; --used_accumulators) {
        std::fill_n(accumulator(used_accumulators - 1).pixels(), pixels(), 0);
    }
}

}  // namespace mote
