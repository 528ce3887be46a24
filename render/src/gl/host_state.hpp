// The host's GL state. It is saved when a call of Mote's first needs the context, and restored when that call ends.
#pragma once

#include <array>

#include "gl/objects.hpp"

namespace mote::gl {

class HostState {
public:
    /// Saves the state, and then sets the defaults that Mote's drawing assumes.
    void save();
    void restore() const;
    /// Brings back the state that says where the host's draws may land, for drawing into its scene: its clip control,
    /// depth range, scissor test, stencil test and colour mask.
    void use_host_target() const;

    static constexpr std::size_t draw_buffers = 8;
    GLint draw_framebuffer = 0;
    std::array<GLint, 4> viewport{};
    GLint depth_function = GL_LESS;
    GLint clip_origin = GL_LOWER_LEFT;
    GLint clip_depth = GL_NEGATIVE_ONE_TO_ONE;

private:
    struct IndexedBinding {
        GLint buffer;
        GLint64 start;
        GLint64 size;
    };
    struct DrawBuffer {
        GLboolean blends;
        std::array<GLboolean, 4> mask;
        std::array<GLint, 6> blending;
    };

    /// Selects the host's clip control and depth range if `host` is true, and otherwise GL's defaults.
    void use_host_clip_space(bool host) const;
    void save_bindings();
    void save_blending();
    void restore_bindings() const;
    void restore_blending() const;

    bool compatibility_ = false;
    GLint program_ = 0;
    GLint vertex_array_ = 0;
    GLint read_framebuffer_ = 0;
    GLint feedback_object_ = 0;
    GLint active_texture_ = 0;
    GLboolean depth_mask_ = 0;
    std::array<GLdouble, 2> depth_range_{};
    std::array<GLint, 2> polygon_mode_{};
    std::array<GLfloat, 4> blend_color_{};
    std::array<GLboolean, 32> enable_flags_{};
    std::array<GLint, 8> buffers_{};
    std::array<GLint, 16> pixel_stores_{};
    std::array<std::array<GLint, 2>, unit_count> units_{};  // Each unit's texture and sampler object.
    std::array<IndexedBinding, block_count + 4> indexed_{};
    std::array<DrawBuffer, draw_buffers> draw_buffers_{};
};

}  // namespace mote::gl
