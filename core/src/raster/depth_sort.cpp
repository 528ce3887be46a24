#include "raster/depth_sort.hpp"

#include <numeric>

namespace mote {

std::span<const std::uint32_t> DepthSort::sort(std::span<const Job> jobs, std::span<const std::uint32_t> keys) {
    constexpr unsigned digit_bits = 11;
    constexpr std::size_t buckets = std::size_t{1} << digit_bits;
    const auto digit = [](std::uint64_t pair, unsigned place) { return (pair >> (32 + place * digit_bits)) % buckets; };
    std::array<std::array<std::uint32_t, buckets>, 3> starts{};
    pairs_.clear();
    for (const Job& job : jobs) {
        for (const SlotRange& range : job.live) {
            for (std::uint32_t number = job.base + range.first; number < job.base + range.first + range.count;
                 ++number) {
                const std::uint64_t pair = pairs_.emplace_back(std::uint64_t{keys[number]} << 32U | number);
                for (unsigned place = 0; place < 3; ++place) {
                    ++starts[place][digit(pair, place)];
                }
            }
        }
    }
    for (auto& counts : starts) {
        std::exclusive_scan(counts.begin(), counts.end(), counts.begin(), 0U);
    }
    spare_.resize(pairs_.size());
    order_.resize(pairs_.size());
    for (unsigned place = 0; place < 2; ++place) {
        for (const std::uint64_t pair : pairs_) {
            spare_[starts[place][digit(pair, place)]++] = pair;
        }
        pairs_.swap(spare_);
    }
    for (const std::uint64_t pair : pairs_) {
        order_[starts[2][digit(pair, 2)]++] = static_cast<std::uint32_t>(pair);
    }
    return order_;
}

}  // namespace mote
