#include "raster/band_order.hpp"

#include <algorithm>
#include <bit>

namespace mote {

void BandOrder::reserve(std::size_t count) {
    sprites_.reserve(count);
    items_.reserve(count);
    sort_.reserve(count);
}

void BandOrder::clear() {
    sprites_.clear();
    segments_.clear();
    items_.clear();
}

void BandOrder::add(std::span<const ScreenSprite> sprites) {
    auto index = static_cast<std::uint32_t>(sprites_.size());
    sprites_.insert(sprites_.end(), sprites.begin(), sprites.end());
    for (const ScreenSprite& sprite : sprites) {
        items_.push_back({sprite.depth_key, index++});
    }
}

void BandOrder::add(std::span<const ScreenRibbon> ribbons, const Band& band) {
    for (const ScreenRibbon& ribbon : ribbons) {
        for (RibbonSegment segment{&ribbon, 1}; segment.joint < ribbon.joints.size(); ++segment.joint) {
            if (segment.touches_rows(band.top, band.end)) {
                items_.push_back({segment.depth_key(), first_segment + static_cast<std::uint32_t>(segments_.size())});
                segments_.push_back(segment);
            }
        }
    }
}

// Returns the items' values from far to near. A narrow range of keys takes two radix passes instead of three.
std::span<const std::uint32_t> BandOrder::sort() {
    std::uint32_t min_key = ~0U;
    std::uint32_t max_key = 0;
    for (const Item& item : items_) {
        min_key = std::min(min_key, item.key);
        max_key = std::max(max_key, item.key);
    }
    const auto add_all = [&](const auto& add) {
        for (const Item& item : items_) {
            add(item.key - min_key, item.value);
        }
    };
    return max_key - min_key < 1U << (2 * RadixSort::digit_bits) ? sort_.sort<2>(items_.size(), add_all)
                                                                 : sort_.sort<3>(items_.size(), add_all);
}

void BandOrder::blend(const Band& band, const SpriteAtlas* atlases) {
    const std::span<const std::uint32_t> order = sort();
    // Each run of sprites, and each run of segments, goes to its own kernel.
    for (auto first = order.begin(); first != order.end();) {
        const bool are_sprites = *first < first_segment;
        const auto end = std::find_if(first, order.end(),
                                      [&](std::uint32_t value) { return (value < first_segment) != are_sprites; });
        are_sprites ? blend_sprites(band, sprites_.data(), {first, end}, atlases)
                    : blend_segments(band, segments_.data(), {first, end}, first_segment);
        first = end;
    }
}

}  // namespace mote
