#include "layers/texture_array.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace mote {

void TextureArray::bind(GlContext& gl, const Plan& plan, std::shared_ptr<TextureArray>& sheets) {
    const auto serves = [&](const std::shared_ptr<TextureArray>& some) {
        return some && std::ranges::all_of(plan.emitters, [&](const EmitterPlan& e) {
                   return std::ranges::count(some->layers_, e.texture) != 0;
               });
    };
    if (!serves(sheets)) {
        std::erase_if(gl.sheets, [](const std::weak_ptr<TextureArray>& known) { return known.expired(); });
        const auto found = std::ranges::find_if(gl.sheets, serves, &std::weak_ptr<TextureArray>::lock);
        sheets = found != gl.sheets.end() ? found->lock() : nullptr;
    }
    if (!sheets) {
        const auto fresh = std::make_shared<TextureArray>();
        for (const EmitterPlan& emitter : plan.emitters) {
            if (std::ranges::count(fresh->layers_, emitter.texture) == 0) {
                fresh->layers_.push_back(emitter.texture);
            }
        }
        gl::bind_texture(gl::Unit::sheets, GL_TEXTURE_2D_ARRAY, fresh->array_);
        fresh->upload();
        gl.sheets.push_back(sheets = fresh);
    }
    gl::bind_texture(gl::Unit::sheets, GL_TEXTURE_2D_ARRAY, sheets->array_);
}

// A smaller texture lies in its layer's corner, with its edges repeated so that its mipmaps do not fade.
void TextureArray::upload() {
    width_ = std::ranges::max(layers_, {}, &Texture::width)->width;
    height_ = std::ranges::max(layers_, {}, &Texture::height)->height;
    const auto width = static_cast<GLsizei>(width_);
    const auto height = static_cast<GLsizei>(height_);
    glTexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_RGBA16, width, height, static_cast<GLsizei>(layers_.size()), 0, GL_RGBA,
                 GL_UNSIGNED_SHORT, nullptr);
    GLint granted = 0;
    glGetTexLevelParameteriv(GL_TEXTURE_2D_ARRAY, 0, GL_TEXTURE_DEPTH, &granted);
    if (granted != std::ssize(layers_)) {
        throw Error(
            fmt::format("this GL driver cannot hold {} sprite textures of {} x {}", layers_.size(), width, height));
    }
    std::vector<std::array<std::uint16_t, 4>> texels(width_ * height_);
    GLint layer = 0;
    for (const std::shared_ptr<const Texture>& texture : layers_) {
        for (std::size_t i = 0; i < texels.size(); ++i) {
            texels[i] = texture->texels[std::min(i / width_, texture->height - 1) * texture->width +
                                        std::min(i % width_, texture->width - 1)];
        }
        glTexSubImage3D(GL_TEXTURE_2D_ARRAY, 0, 0, 0, layer++, width, height, 1, GL_RGBA, GL_UNSIGNED_SHORT,
                        texels.data());
    }
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MAX_LEVEL, last_mipmap);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glGenerateMipmap(GL_TEXTURE_2D_ARRAY);
}

std::array<float, 4> TextureArray::sheet_of(const EmitterPlan& emitter) const {
    const auto share = [](std::size_t part, std::size_t whole, std::int64_t cells) {
        return static_cast<float>(part) / static_cast<float>(whole) / static_cast<float>(cells);
    };
    if (emitter.host_texture >= 0) {
        return {share(1, 1, emitter.columns), share(1, 1, emitter.rows), static_cast<float>(emitter.columns),
                static_cast<float>(-1 - emitter.host_texture)};
    }
    return {share(emitter.texture->width, width_, emitter.columns),
            share(emitter.texture->height, height_, emitter.rows), static_cast<float>(emitter.columns),
            static_cast<float>(std::ranges::find(layers_, emitter.texture) - layers_.begin())};
}

}  // namespace mote
