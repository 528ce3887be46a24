// The list of layers. Each is defined in a file of its own in this folder.
#include <array>

#include "layers/layer_type.hpp"

namespace mote {

extern const LayerType terrain_layer, water_layer, points_layer, ribbons_layer, sprites_layer, splats_layer;

std::span<const LayerType* const> layer_types() {
    static const std::array all{&terrain_layer, &water_layer,   &points_layer,
                                &ribbons_layer, &sprites_layer, &splats_layer};
    return all;
}

}  // namespace mote
