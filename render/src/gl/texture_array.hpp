#pragma once

#include "gl/objects.hpp"
#include "plan/plan.hpp"

namespace mote::gl {

/// An effect's sprite textures as the layers of one array texture, so that one draw can use them all.
class TextureArray {
public:
    /// Uploads the textures in order. Throws Error if the driver cannot hold them.
    explicit TextureArray(std::span<const std::shared_ptr<const mote::Texture>> textures);

    void bind() const { bind_texture(Unit::sprite_textures, GL_TEXTURE_2D_ARRAY, array_); }
    /// Returns the `atlas` uniform for the emitter at `index`: the width and height of a flipbook cell in texture
    /// coordinates, the number of columns, and the layer. The host's textures have layers -1 to -4.
    [[nodiscard]] std::array<float, 4> atlas_of(const Plan& plan, std::size_t index) const;

private:
    std::size_t width_;
    std::size_t height_;
    Texture array_;
};

}  // namespace mote::gl
