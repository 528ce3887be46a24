#include "draw/sheets.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace mote {

void Sheets::bind(const Plan& plan) {
    wanted_.clear();
    for (const EmitterPlan& emitter : plan.emitters) {
        if (std::ranges::find(wanted_, emitter.texture) == wanted_.end()) {
            wanted_.push_back(emitter.texture);
        }
    }
    gl::bind_texture(gl::Unit::sheets, GL_TEXTURE_2D_ARRAY, array_);
    if (wanted_ != layers_) {
        layers_.clear();
        array_ = {};
        glBindTexture(GL_TEXTURE_2D_ARRAY, array_);
        upload();
        layers_ = wanted_;
    }
}

// A smaller texture lies in its layer's corner, with its edges repeated so that its mipmaps do not fade.
void Sheets::upload() {
    width_ = std::ranges::max(wanted_, {}, &Texture::width)->width;
    height_ = std::ranges::max(wanted_, {}, &Texture::height)->height;
    const auto width = static_cast<GLsizei>(width_);
    const auto height = static_cast<GLsizei>(height_);
    glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_RGBA16, width, height, static_cast<GLsizei>(wanted_.size()), 0, GL_RGBA,
                 GL_UNSIGNED_SHORT, nullptr);
    GLint granted = 0;
    glGetTexLevelParameteriv(GL_TEXTURE_2D_ARRAY, 0, GL_TEXTURE_DEPTH, &granted);
    if (granted != std::ssize(wanted_)) {
        throw Error(
            fmt::format("this GL driver cannot hold {} sprite textures of {} x {}", wanted_.size(), width, height));
    }
    std::vector<std::array<std::uint16_t, 4>> texels(width_ * height_);
    GLint layer = 0;
    for (const std::shared_ptr<const Texture>& texture : wanted_) {
        for (std::size_t i = 0; i < texels.size(); ++i) {
            texels[i] = texture->texels[std::min(i / width_, texture->height - 1) * texture->width +
                                        std::min(i % width_, texture->width - 1)];
        }
        glTexSubImage3D(GL_TEXTURE_2D_ARRAY, 0, 0, 0, layer++, width, height, 1, GL_RGBA, GL_UNSIGNED_SHORT,
                        texels.data());
    }
    // Beyond this level, a flipbook's cells would run together.
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MAX_LEVEL, 5);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glGenerateMipmap(GL_TEXTURE_2D_ARRAY);
}

std::array<float, 4> Sheets::sheet_of(const EmitterPlan& emitter) const {
    const auto share = [](std::size_t part, std::size_t whole, std::int64_t cells) {
        return static_cast<float>(part) / static_cast<float>(whole) / static_cast<float>(cells);
    };
    return {share(emitter.texture->width, width_, emitter.columns),
            share(emitter.texture->height, height_, emitter.rows), static_cast<float>(emitter.columns),
            static_cast<float>(std::ranges::find(layers_, emitter.texture) - layers_.begin())};
}

}  // namespace mote
