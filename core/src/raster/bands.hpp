// The CPU draws a picture a band of rows at a time, while that is in the cache.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace mote {

struct PixelBox {
    int left, right, top, end;
};

/// Rows of `stride` floats from the picture's row `top` down, with a spare row below and spare pixels to the right.
struct Band {
    static constexpr int rows = 16;

    float* pixels;
    std::size_t stride;
    int width;
    int top;
    int end;

    /// Its pixels whose centres are within these bounds.
    [[nodiscard]] PixelBox box(float left, float right, float upper, float lower) const {
        // NOLINTNEXTLINE(bugprone-incorrect-roundings): negative ones are clamped
        const auto edge = [](float at) { return static_cast<int>(at + 0.5F); };
        return {std::max(edge(left), 0), std::min(edge(right), width), std::max(edge(upper), top),
                std::min(edge(lower), end)};
    }
};

/// Leaves room to grow, so that a steady frame allocates nothing.
template <class Item>
void grow_to_fit(std::vector<Item>& items, std::size_t count) {
    if (items.size() < count) {
        items.resize(count + count / 2);
    }
}

/// Items by the bands that they touch, which are those within `half_height` of `y`.
template <class Item>
class BandBins {
public:
    void fill(std::span<const Item> items, std::size_t height) {
        const auto last_row = static_cast<float>(height - 1);
        const auto band_of = [&](float y) {
            return static_cast<std::size_t>(static_cast<int>(std::clamp(y, 0.0F, last_row)) / Band::rows);
        };
        const auto for_each_band = [&](auto visit) {
            for (const Item& item : items) {
                const std::size_t last = band_of(item.y + item.half_height - 0.5F);
                for (std::size_t band = band_of(item.y - item.half_height + 0.5F); band <= last; ++band) {
                    visit(item, band);
                }
            }
        };
        starts_.assign(band_of(last_row) + 3, 0);
        for_each_band([&](const Item& /*item*/, std::size_t band) { ++starts_[band + 2]; });
        std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
        grow_to_fit(items_, starts_.back());
        for_each_band([&](const Item& item, std::size_t band) { items_[starts_[band + 1]++] = item; });
    }

    [[nodiscard]] std::span<const Item> in_band(std::size_t band) const {
        return {items_.data() + starts_[band], items_.data() + starts_[band + 1]};
    }

private:
    std::vector<Item> items_;
    std::vector<std::uint32_t> starts_;
};

}  // namespace mote
