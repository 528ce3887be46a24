#include "frame/light_buffer.hpp"

#include <array>

namespace mote {

void LightBuffer::begin(bool with_depth, bool with_surface) {
    if (with_surface && !surface_) {
        surface_.emplace(target.width, target.height, GL_RGBA16F);
    }
    has_surface_ = with_surface;
    if (with_depth && !depth_) {
        Depth depth;
        for (const GLuint texture : {GLuint{depth.attached}, GLuint{depth.copy}}) {
            gl::bind_texture(gl::Unit::scene_depth, GL_TEXTURE_2D, texture);
            gl::allocate_texture(texture, target.width, target.height, GL_DEPTH_COMPONENT32F);
        }
        depth_ = std::move(depth);
    }
    target.bind();
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D,
                           with_depth ? GLuint{depth_->attached} : 0, 0);
    constexpr std::array<float, 4> black{};
    glClearBufferfv(GL_COLOR, 0, black.data());
    if (with_surface) {
        constexpr std::array<GLenum, 2> buffers{GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1};
        glFramebufferTexture2D(GL_FRAMEBUFFER, buffers[1], GL_TEXTURE_2D, surface_->texture, 0);
        glDrawBuffers(buffers.size(), buffers.data());
        glColorMaski(1, GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
        glClearBufferfv(GL_COLOR, 1, black.data());
    }
    if (with_depth) {
        constexpr float farthest = 1;
        glEnable(GL_DEPTH_TEST);
        glDepthFunc(GL_LEQUAL);
        glDepthMask(GL_TRUE);
        glClearBufferfv(GL_DEPTH, 0, &farthest);
    }
}

void LightBuffer::end() const {
    target.bind();
    glDisable(GL_DEPTH_TEST);
    glDrawBuffer(GL_COLOR_ATTACHMENT0);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT1, GL_TEXTURE_2D, 0, 0);
    glColorMaski(1, GL_FALSE, GL_FALSE, GL_FALSE, GL_FALSE);
}

GLuint LightBuffer::copy_depth() const {
    gl::bind_texture(gl::Unit::scene_depth, GL_TEXTURE_2D, depth_->copy);
    glCopyTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 0, 0, target.width, target.height);
    return depth_->copy;
}

void LightBuffer::read_depth(std::vector<float>& depths) const {
    depths.resize(static_cast<std::size_t>(target.width) * static_cast<std::size_t>(target.height));
    glReadPixels(0, 0, target.width, target.height, GL_DEPTH_COMPONENT, GL_FLOAT, depths.data());
}

}  // namespace mote
