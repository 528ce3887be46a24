// Properties that can be computed from an effect's description alone.
#pragma once

#include <algorithm>
#include <mote/effect.hpp>

namespace mote {

inline double cell_size_of(const Fluid& fluid) {
    return std::max({fluid.size.x, fluid.size.y, fluid.size.z}) / static_cast<double>(fluid.resolution);
}

/// Returns the number of cells along each axis, which is at least 1.
inline std::array<int, 3> cells_of(const Fluid& fluid) {
    const auto along = [&](double extent) {
        return std::max(static_cast<int>(std::lround(extent / cell_size_of(fluid))), 1);
    };
    return {along(fluid.size.x), along(fluid.size.y), along(fluid.size.z)};
}

/// Returns the words that a row of fluid cells occupies: a whole number of pairs of the widest SIMD vectors, plus room
/// for the ghost cells.
inline int padded_row_words(int cells) { return (cells + 31) / 32 * 32 + 16; }

inline bool has_water(const Effect& effect) { return effect.fluid && effect.fluid->surface.enabled; }

inline bool has_terrain(const Effect& effect) {
    return std::ranges::any_of(effect.colliders,
                               [](const Collider& collider) { return std::holds_alternative<Terrain>(collider.type); });
}

/// Whether the fluid's temperature or shadow colours the emitter's particles.
inline bool uses_fluid_color(const Emitter& emitter) {
    return emitter.heat_color != Gradient{} || emitter.shadow_color != Color{};
}

/// Whether an emitter's sprites are the plain soft dot, which needs no texture.
inline bool has_plain_dot_sprite(const Emitter& emitter) {
    const Sprite& sprite = emitter.sprite;
    return sprite.align != Align::fixed &&
           sprite == Sprite{.align = sprite.align, .stretch = sprite.stretch, .softness = sprite.softness};
}

/// Whether the CPU can rasterise an emitter's sprites. They must be plain dots, or face the camera and use a texture
/// that is not the host's.
inline bool can_rasterize_on_cpu(const Emitter& emitter) {
    return has_plain_dot_sprite(emitter) ||
           (emitter.sprite.align == Align::camera && !emitter.sprite.texture.starts_with("host:"));
}

}  // namespace mote
