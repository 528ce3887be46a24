// The sort that orders sprites by depth on the CPU.
#pragma once

#include <array>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace mote {

/// A stable least-significant-digit radix sort of values by their keys. It keeps its memory from call to call.
class RadixSort {
public:
    static constexpr unsigned digit_bits = 11;

    /// Makes room for this many items, so that sorting them allocates nothing.
    void reserve(std::size_t count) {
        if (values_.size() < count) {
            pairs_.resize(count);
            spare_.resize(count);
            values_.resize(count);
        }
    }

    /// Calls for_each(add), which must call add(key, value) exactly `count` times. Returns the values in ascending
    /// order of key, valid until the next call. Keys must fit in `Digits` digits; three hold any key.
    template <unsigned Digits, class ForEach>
    std::span<const std::uint32_t> sort(std::size_t count, const ForEach& for_each) {
        reserve(count > values_.size() ? count + count / 2 : count);
        constexpr std::size_t buckets = std::size_t{1} << digit_bits;
        const auto digit = [](std::uint64_t pair, unsigned digit_index) {
            return (pair >> (32 + digit_index * digit_bits)) % buckets;
        };

        // Pack each key above its value, and count all digits in the same pass.
        std::array<std::array<std::uint32_t, buckets>, Digits> starts{};
        std::uint64_t* next = pairs_.data();
        for_each([&](std::uint32_t key, std::uint32_t value) {
            const std::uint64_t pair = *next++ = std::uint64_t{key} << 32U | value;
            for (unsigned digit_index = 0; digit_index < Digits; ++digit_index) {
                ++starts[digit_index][digit(pair, digit_index)];
            }
        });
        for (auto& counts : starts) {
            std::exclusive_scan(counts.begin(), counts.end(), counts.begin(), 0U);
        }

        // Scatter by each digit in turn. The last pass drops the keys.
        for (unsigned digit_index = 0; digit_index + 1 < Digits; ++digit_index) {
            for (const std::uint64_t pair : std::span(pairs_).first(count)) {
                spare_[starts[digit_index][digit(pair, digit_index)]++] = pair;
            }
            pairs_.swap(spare_);
        }
        for (const std::uint64_t pair : std::span(pairs_).first(count)) {
            values_[starts[Digits - 1][digit(pair, Digits - 1)]++] = static_cast<std::uint32_t>(pair);
        }
        return std::span(values_).first(count);
    }

private:
    std::vector<std::uint64_t> pairs_;
    std::vector<std::uint64_t> spare_;
    std::vector<std::uint32_t> values_;
};

}  // namespace mote
