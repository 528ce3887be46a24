// Puts the sprites and ribbon segments of one band of the CPU's canvas in depth order.
#pragma once

#include "raster/radix_sort.hpp"
#include "raster/ribbons.hpp"
#include "raster/sprites.hpp"

namespace mote {

/// Collects what one band holds, and blends it from far to near. Things of equal depth are blended in the order that
/// they were added. It keeps its memory from band to band.
class BandOrder {
public:
    /// Makes room for this many sprites.
    void reserve(std::size_t count);
    void clear();
    void add(std::span<const ScreenSprite> sprites);
    /// Adds the ribbons' segments that touch the band.
    void add(std::span<const ScreenRibbon> ribbons, const Band& band);
    /// Blends all that was added since clear().
    void blend(const Band& band, const SpriteAtlas* atlases);

private:
    /// A sprite's value is its index, and a segment's is its index plus `first_segment`.
    struct Item {
        std::uint32_t key;
        std::uint32_t value;
    };
    static constexpr std::uint32_t first_segment = 1U << 31U;

    std::span<const std::uint32_t> sort();

    std::vector<ScreenSprite> sprites_;
    std::vector<RibbonSegment> segments_;
    std::vector<Item> items_;
    RadixSort sort_;
};

}  // namespace mote
