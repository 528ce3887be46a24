#include "raster/sprites.hpp"

#include <mote/emitter.hpp>

namespace mote {

bool is_dot(const Emitter& emitter) {
    const Sprite& sprite = emitter.sprite;
    return sprite.align != Align::fixed &&
           sprite == Sprite{.align = sprite.align, .stretch = sprite.stretch, .softness = sprite.softness};
}

bool suits_cpu(const Emitter& emitter) {
    return is_dot(emitter) || (emitter.sprite.align == Align::camera && !emitter.sprite.texture.starts_with("host:"));
}

}  // namespace mote
