// A stand-in for a host's renderer, for the tests of embedding.
#pragma once

#include <fmt/format.h>

#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "gl/objects.hpp"
#include "support/support.hpp"
// GLEW must come first.
#if defined(_WIN32)
#include <windows.h>
#undef near
#undef far
#elif defined(__APPLE__)
#include <OpenGL/OpenGL.h>
#else
#include <EGL/egl.h>
#endif

namespace mote::test {

/// Returns a function that makes the context that is current now current again.
inline std::function<void()> make_context_restorer() {
#if defined(_WIN32)
    return [device = wglGetCurrentDC(), context = wglGetCurrentContext()] { wglMakeCurrent(device, context); };
#elif defined(__APPLE__)
    return [context = CGLGetCurrentContext()] { CGLSetCurrentContext(context); };
#else
    return [display = eglGetCurrentDisplay(), context = eglGetCurrentContext()] {
        eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context);
    };
#endif
}

/// Leaves this thread with no current context.
inline void release_context() {
#if defined(_WIN32)
    wglMakeCurrent(nullptr, nullptr);
#elif defined(__APPLE__)
    CGLSetCurrentContext(nullptr);
#else
    eglMakeCurrent(eglGetCurrentDisplay(), EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
#endif
}

/// Returns the TOML for a single particle of size 1 on the Z axis, with these extra emitter keys.
inline std::string one_particle(const std::string& keys, double z = 0) {
    return fmt::format("[[emitter]]\nburst = 1\nsize = 1\nposition = [0, 0, {}]\n{}\n", z, keys);
}
inline const std::string disc_sprite = "sprite.texture = 'mote:disc'\n";

/// Acts as a host renderer, with a framebuffer of 64 x 64 pixels and a camera at z = 4.
class Host : public GlTest {
protected:
    void bind_new_target(GLenum format = GL_RGBA32F, GLsizei samples = 0, bool with_stencil = false) {
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffer.emplace());
        const GLenum depth_format = with_stencil ? GL_DEPTH32F_STENCIL8 : GL_DEPTH_COMPONENT32F;
        const GLenum depth_attachment = with_stencil ? GL_DEPTH_STENCIL_ATTACHMENT : GL_DEPTH_ATTACHMENT;
        std::array<GLuint, 2> buffers{};
        glGenRenderbuffers(2, buffers.data());
        for (const bool is_depth : {false, true}) {
            glBindRenderbuffer(GL_RENDERBUFFER, buffers.at(is_depth ? 1 : 0));
            glRenderbufferStorageMultisample(GL_RENDERBUFFER, samples, is_depth ? depth_format : format, 64, 64);
            glFramebufferRenderbuffer(GL_FRAMEBUFFER, is_depth ? depth_attachment : GL_COLOR_ATTACHMENT0,
                                      GL_RENDERBUFFER, buffers.at(is_depth ? 1 : 0));
        }
        glViewport(0, 0, 64, 64);
        clear(1);
    }

    /// Returns the RGBA of all the pixels, in rows from the bottom.
    static std::vector<glm::vec4> pixels() {
        std::vector<glm::vec4> all(std::size_t{64} * 64);
        glReadPixels(0, 0, 64, 64, GL_RGBA, GL_FLOAT, all.data());
        return all;
    }

    static void clear(float depth) {
        constexpr std::array<float, 4> black{};
        glClearBufferfv(GL_COLOR, 0, black.data());
        glClearBufferfv(GL_DEPTH, 0, &depth);
    }

    static glm::vec4 pixel(int x = 32, int y = 32) {
        glm::vec4 value;
        glReadPixels(x, y, 1, 1, GL_RGBA, GL_FLOAT, glm::value_ptr(value));
        return value;
    }

    void draw_effect(const std::string& toml) {
        System system = create_system(parse_effect(toml), {BackendKind::gl}, shared_context());
        draw(*shared_context(), system, scene);
    }

    glm::mat4 view = glm::lookAt(glm::vec3(0, 0, 4), glm::vec3(0), glm::vec3(0, 1, 0));
    glm::mat4 projection = glm::perspective(0.5F, 1.0F, 0.5F, 20.0F);
    SceneView scene{glm::value_ptr(view), glm::value_ptr(projection)};
    std::optional<gl::Framebuffer> framebuffer;
};

}  // namespace mote::test
