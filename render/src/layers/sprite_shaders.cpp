#include "layers/sprite_shaders.hpp"

namespace mote {
namespace {

gl::ProgramSource make_source(SpriteVariant variant) {
    const auto macro = [&](SpriteVariant bit, const char* line) {
        return std::string((variant & bit) != 0 ? line : "");
    };
    return {(variant & with_sorted_quads) != 0 ? gl::include({"sprite_instance.glsl", "captured_instances.glsl",
                                                              "sprite_corner.glsl", "sorted_sprites.vert"})
                                               : gl::include({"sprite_instance.glsl", "make_sprite_instance.glsl",
                                                              "sprite_corner.glsl", "sprites.vert"}),
            macro(with_flipbooks, "#define FLIPBOOKS\n") + macro(with_softness, "#define SOFT\n") +
                macro(with_host_textures, "#define HOST_TEXTURES\n") +
                macro(with_untextured_shapes, "#define UNTEXTURED_SHAPES\n") +
                gl::include({"sprite_instance.glsl", "scene_depth.glsl", "sprite_texture.glsl", "sprites.frag"})};
}

}  // namespace

const gl::ProgramSource& sprite_source(SpriteVariant variant) {
    static const auto sources = [] {
        std::array<gl::ProgramSource, std::size_t{2} * with_sorted_quads> all;
        for (SpriteVariant i = 0; i < all.size(); ++i) {
            all.at(i) = make_source(i);
        }
        return all;
    }();
    return sources.at(variant);
}

}  // namespace mote
