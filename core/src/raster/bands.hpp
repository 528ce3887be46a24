// The CPU draws a picture one band of rows at a time, so that the pixels being blended stay in the cache.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace mote {

/// A rectangle of pixels. The column `right` and the row `end` are just outside it.
struct PixelBox {
    int left, right, top, end;
};

/// The picture's rows from `top` up to `end`, as interleaved RGBA with `stride` floats to a row. There is a spare row
/// below and there are spare pixels to the right, so that blending can write whole vectors.
struct Band {
    static constexpr int rows = 16;

    float* pixels;
    std::size_t stride;
    int width;
    int top;
    int end;
    /// The distance in floats from a pixel to its surface colour, which has the same layout, or 0 if that is not kept.
    std::size_t surface_offset = 0;

    /// Returns the band's pixels whose centres lie within these bounds.
    [[nodiscard]] PixelBox box(float left, float right, float upper, float lower) const {
        // NOLINTNEXTLINE(bugprone-incorrect-roundings): negative results are clamped
        const auto edge = [](float at) { return static_cast<int>(at + 0.5F); };
        return {std::max(edge(left), 0), std::min(edge(right), width), std::max(edge(upper), top),
                std::min(edge(lower), end)};
    }
};

/// Makes `items` hold at least `count` elements. It grows by half as much again, so that a steady frame allocates
/// nothing.
template <class Item>
void grow_to_fit(std::vector<Item>& items, std::size_t count) {
    if (items.size() < count) {
        items.resize(count + count / 2);
    }
}

/// Sorts items into a bin for each band. An item is copied to every band within `half_height` of its `y`.
template <class Item>
class BandBins {
public:
    /// Replaces the contents of the bins. `height` is the picture's, in pixels.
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
        // This is a counting sort. Counts are kept two entries along, so that the scatter, which advances the entry one
        // along, leaves each band's start at the band's own index.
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
