#include "gl/texture_array.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace mote::gl {

// Every layer is as large as the largest texture. A smaller texture lies in its layer's corner, and its edge texels
// fill the rest, so that its mipmaps do not fade at the edges.
TextureArray::TextureArray(std::span<const std::shared_ptr<const mote::Texture>> textures)
    : width_(std::ranges::max(textures, {}, &mote::Texture::width)->width),
      height_(std::ranges::max(textures, {}, &mote::Texture::height)->height) {
    bind();
    const auto width = static_cast<GLsizei>(width_);
    const auto height = static_cast<GLsizei>(height_);
    glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_RGBA16, width, height, static_cast<GLsizei>(textures.size()), 0, GL_RGBA,
                 GL_UNSIGNED_SHORT, nullptr);
    GLint actual_layers = 0;
    glGetTexLevelParameteriv(GL_TEXTURE_2D_ARRAY, 0, GL_TEXTURE_DEPTH, &actual_layers);
    if (actual_layers != std::ssize(textures)) {
        throw Error(
            fmt::format("this GL driver cannot hold {} sprite textures of {} x {}; use fewer or smaller textures",
                        textures.size(), width, height));
    }
    std::vector<std::array<std::uint16_t, 4>> texels(width_ * height_);
    GLint layer = 0;
    for (const std::shared_ptr<const mote::Texture>& texture : textures) {
        for (std::size_t i = 0; i < texels.size(); ++i) {
            texels[i] = texture->texels[std::min(i / width_, texture->height - 1) * texture->width +
                                        std::min(i % width_, texture->width - 1)];
        }
        glTexSubImage3D(GL_TEXTURE_2D_ARRAY, 0, 0, 0, layer++, width, height, 1, GL_RGBA, GL_UNSIGNED_SHORT,
                        texels.data());
    }
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MAX_LEVEL, max_mip_level);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glGenerateMipmap(GL_TEXTURE_2D_ARRAY);
}

std::array<float, 4> TextureArray::atlas_of(const Plan& plan, std::size_t index) const {
    const EmitterPlan& emitter = plan.emitters[index];
    const auto cell_extent = [](std::size_t part, std::size_t whole, std::int64_t cells) {
        return static_cast<float>(part) / static_cast<float>(whole) / static_cast<float>(cells);
    };
    if (emitter.host_texture >= 0) {
        return {cell_extent(1, 1, emitter.columns), cell_extent(1, 1, emitter.rows),
                static_cast<float>(emitter.columns), static_cast<float>(-1 - emitter.host_texture)};
    }
    return {cell_extent(plan.textures[emitter.texture]->width, width_, emitter.columns),
            cell_extent(plan.textures[emitter.texture]->height, height_, emitter.rows),
            static_cast<float>(emitter.columns), static_cast<float>(emitter.texture)};
}

}  // namespace mote::gl
