#include "gl/host_state.hpp"

#include <span>

namespace mote::gl {
namespace {

// save() disables all of these. The last two exist only in the compatibility profile.
constexpr std::array<GLenum, 26> enable_flags{
    GL_CULL_FACE,           GL_DEPTH_TEST,         GL_STENCIL_TEST,
    GL_SCISSOR_TEST,        GL_RASTERIZER_DISCARD, GL_PROGRAM_POINT_SIZE,
    GL_PRIMITIVE_RESTART,   GL_MULTISAMPLE,        GL_SAMPLE_ALPHA_TO_COVERAGE,
    GL_SAMPLE_COVERAGE,     GL_COLOR_LOGIC_OP,     GL_DITHER,
    GL_POLYGON_OFFSET_FILL, GL_POLYGON_SMOOTH,     GL_DEPTH_CLAMP,
    GL_FRAMEBUFFER_SRGB,    GL_CLIP_DISTANCE0,     GL_CLIP_DISTANCE1,
    GL_CLIP_DISTANCE2,      GL_CLIP_DISTANCE3,     GL_CLIP_DISTANCE4,
    GL_CLIP_DISTANCE5,      GL_CLIP_DISTANCE0 + 6, GL_CLIP_DISTANCE0 + 7,
    GL_ALPHA_TEST,          GL_POINT_SMOOTH};

struct Target {
    GLenum target;
    GLenum binding;
};
constexpr std::array<Target, 7> buffer_targets{{{GL_ARRAY_BUFFER, GL_ARRAY_BUFFER_BINDING},
                                                {GL_COPY_READ_BUFFER, GL_COPY_READ_BUFFER},
                                                {GL_COPY_WRITE_BUFFER, GL_COPY_WRITE_BUFFER},
                                                {GL_PIXEL_PACK_BUFFER, GL_PIXEL_PACK_BUFFER_BINDING},
                                                {GL_PIXEL_UNPACK_BUFFER, GL_PIXEL_UNPACK_BUFFER_BINDING},
                                                {GL_UNIFORM_BUFFER, GL_UNIFORM_BUFFER_BINDING},
                                                {GL_TRANSFORM_FEEDBACK_BUFFER, GL_TRANSFORM_FEEDBACK_BUFFER_BINDING}}};

// save() resets these to GL's defaults: 4 for the two alignments, which must come first, and 0 for the rest.
constexpr std::array<GLenum, 12> pixel_stores{GL_PACK_ALIGNMENT,    GL_UNPACK_ALIGNMENT,    GL_PACK_ROW_LENGTH,
                                              GL_PACK_SKIP_ROWS,    GL_PACK_SKIP_PIXELS,    GL_PACK_SWAP_BYTES,
                                              GL_UNPACK_ROW_LENGTH, GL_UNPACK_SKIP_ROWS,    GL_UNPACK_SKIP_PIXELS,
                                              GL_UNPACK_SWAP_BYTES, GL_UNPACK_IMAGE_HEIGHT, GL_UNPACK_SKIP_IMAGES};
constexpr std::array<GLenum, 6> blend_parameters{GL_BLEND_SRC_RGB,   GL_BLEND_DST_RGB,      GL_BLEND_SRC_ALPHA,
                                                 GL_BLEND_DST_ALPHA, GL_BLEND_EQUATION_RGB, GL_BLEND_EQUATION_ALPHA};

// Returns the texture target that Mote uses on one of its units.
Target texture_target(std::size_t index) {
    const auto unit = static_cast<Unit>(index);
    return unit < Unit::sprite_textures    ? Target{GL_TEXTURE_BUFFER, GL_TEXTURE_BINDING_BUFFER}
           : unit == Unit::sprite_textures ? Target{GL_TEXTURE_2D_ARRAY, GL_TEXTURE_BINDING_2D_ARRAY}
                                           : Target{GL_TEXTURE_2D, GL_TEXTURE_BINDING_2D};
}

// An indexed buffer binding point, with the names by which its buffer, start and size are queried.
struct IndexedTarget {
    GLenum target, binding, start, size;
    GLuint index;
};

// The indices cover Mote's uniform blocks, and then the four transform feedback outputs.
IndexedTarget indexed_target(std::size_t i) {
    const auto index = static_cast<GLuint>(i);
    return index < block_count ? IndexedTarget{GL_UNIFORM_BUFFER, GL_UNIFORM_BUFFER_BINDING, GL_UNIFORM_BUFFER_START,
                                               GL_UNIFORM_BUFFER_SIZE, first_block_binding + index}
                               : IndexedTarget{GL_TRANSFORM_FEEDBACK_BUFFER, GL_TRANSFORM_FEEDBACK_BUFFER_BINDING,
                                               GL_TRANSFORM_FEEDBACK_BUFFER_START, GL_TRANSFORM_FEEDBACK_BUFFER_SIZE,
                                               index - block_count};
}

GLint get_integer(GLenum name) {
    GLint value = 0;
    glGetIntegerv(name, &value);
    return value;
}

GLuint as_unsigned(GLint value) { return static_cast<GLuint>(value); }

}  // namespace

void HostState::use_host_target() const {
    use_host_clip_space(true);
    for (std::size_t i = 0; i < enable_flags.size(); ++i) {
        if ((enable_flags[i] == GL_SCISSOR_TEST || enable_flags[i] == GL_STENCIL_TEST) && enable_flags_[i] != 0) {
            glEnable(enable_flags[i]);
        }
    }
    const auto& [red, green, blue, alpha] = draw_buffers_[0].mask;
    glColorMaski(0, red, green, blue, alpha);
}

void HostState::use_host_clip_space(bool host) const {
    if (depth_range_ != std::array{0.0, 1.0}) {
        host ? glDepthRange(depth_range_[0], depth_range_[1]) : glDepthRange(0, 1);
    }
    if (clip_origin != GL_LOWER_LEFT || clip_depth != GL_NEGATIVE_ONE_TO_ONE) {
        glClipControl(host ? as_unsigned(clip_origin) : GL_LOWER_LEFT,
                      host ? as_unsigned(clip_depth) : GL_NEGATIVE_ONE_TO_ONE);
    }
}

void HostState::save_bindings() {
    program_ = get_integer(GL_CURRENT_PROGRAM);
    vertex_array_ = get_integer(GL_VERTEX_ARRAY_BINDING);
    draw_framebuffer = get_integer(GL_DRAW_FRAMEBUFFER_BINDING);
    read_framebuffer_ = get_integer(GL_READ_FRAMEBUFFER_BINDING);
    for (std::size_t i = 0; i < buffer_targets.size(); ++i) {
        buffers_[i] = get_integer(buffer_targets[i].binding);
    }
    feedback_object_ = GLEW_ARB_transform_feedback2 ? get_integer(GL_TRANSFORM_FEEDBACK_BINDING) : 0;
    if (feedback_object_ != 0) {
        glBindTransformFeedback(GL_TRANSFORM_FEEDBACK, 0);
    }
    for (const Target& target : buffer_targets) {
        glBindBuffer(target.target, 0);
    }
    for (std::size_t i = 0; i < indexed_.size(); ++i) {
        const IndexedTarget target = indexed_target(i);
        glGetIntegeri_v(target.binding, target.index, &indexed_[i].buffer);
        glGetInteger64i_v(target.start, target.index, &indexed_[i].start);
        glGetInteger64i_v(target.size, target.index, &indexed_[i].size);
        if (indexed_[i].buffer != 0) {
            glBindBufferBase(target.target, target.index, 0);
        }
    }
    active_texture_ = get_integer(GL_ACTIVE_TEXTURE);
    for (GLuint i = 0; i < unit_count; ++i) {
        glActiveTexture(GL_TEXTURE0 + first_unit + i);
        units_[i] = {get_integer(texture_target(i).binding), get_integer(GL_SAMPLER_BINDING)};
        glBindSampler(first_unit + i, 0);
    }
}

void HostState::restore_bindings() const {
    for (GLuint i = 0; i < unit_count; ++i) {
        bind_texture(static_cast<Unit>(i), texture_target(i).target, as_unsigned(units_[i][0]));
        glBindSampler(first_unit + i, as_unsigned(units_[i][1]));
    }
    glActiveTexture(as_unsigned(active_texture_));
    // Setting an indexed binding also sets the general binding, so restore the indexed ones first.
    for (std::size_t i = 0; i < indexed_.size(); ++i) {
        const IndexedTarget target = indexed_target(i);
        const IndexedBinding& saved = indexed_[i];
        if (saved.buffer == 0 || saved.size == 0) {
            glBindBufferBase(target.target, target.index, as_unsigned(saved.buffer));
        } else {
            glBindBufferRange(target.target, target.index, as_unsigned(saved.buffer), saved.start, saved.size);
        }
    }
    if (feedback_object_ != 0) {
        glBindTransformFeedback(GL_TRANSFORM_FEEDBACK, as_unsigned(feedback_object_));
    }
    for (std::size_t i = 0; i < buffer_targets.size(); ++i) {
        glBindBuffer(buffer_targets[i].target, as_unsigned(buffers_[i]));
    }
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, as_unsigned(draw_framebuffer));
    glBindFramebuffer(GL_READ_FRAMEBUFFER, as_unsigned(read_framebuffer_));
    glBindVertexArray(as_unsigned(vertex_array_));
    // If the host deleted its program while that was in use, GL destroyed it when Mote switched programs.
    glUseProgram(glIsProgram(as_unsigned(program_)) != 0 ? as_unsigned(program_) : 0);
}

// Saves each draw buffer's blending and colour mask, and then lets only the first draw buffer be written.
void HostState::save_blending() {
    glGetFloatv(GL_BLEND_COLOR, blend_color_.data());
    for (GLuint i = 0; i < draw_buffers; ++i) {
        DrawBuffer& saved = draw_buffers_[i];
        saved.blends = glIsEnabledi(GL_BLEND, i);
        glGetBooleani_v(GL_COLOR_WRITEMASK, i, saved.mask.data());
        for (std::size_t k = 0; k < blend_parameters.size(); ++k) {
            GLEW_ARB_draw_buffers_blend ? glGetIntegeri_v(blend_parameters[k], i, &saved.blending[k])
                                        : glGetIntegerv(blend_parameters[k], &saved.blending[k]);
        }
    }
    glDisable(GL_BLEND);
    glColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_FALSE);
    glColorMaski(0, GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
}

void HostState::restore_blending() const {
    glBlendColor(blend_color_[0], blend_color_[1], blend_color_[2], blend_color_[3]);
    for (GLuint i = 0; i < draw_buffers; ++i) {
        const auto& [blends, mask, b] = draw_buffers_[i];
        blends != 0 ? glEnablei(GL_BLEND, i) : glDisablei(GL_BLEND, i);
        glColorMaski(i, mask[0], mask[1], mask[2], mask[3]);
        if (i == 0) {
            glBlendFuncSeparate(as_unsigned(b[0]), as_unsigned(b[1]), as_unsigned(b[2]), as_unsigned(b[3]));
            glBlendEquationSeparate(as_unsigned(b[4]), as_unsigned(b[5]));
        } else if (b != draw_buffers_[0].blending) {
            glBlendFuncSeparateiARB(i, as_unsigned(b[0]), as_unsigned(b[1]), as_unsigned(b[2]), as_unsigned(b[3]));
            glBlendEquationSeparateiARB(i, as_unsigned(b[4]), as_unsigned(b[5]));
        }
    }
}

void HostState::save() {
    compatibility_ = (get_integer(GL_CONTEXT_PROFILE_MASK) & GL_CONTEXT_COMPATIBILITY_PROFILE_BIT) != 0;
    save_bindings();
    save_blending();
    for (std::size_t i = 0; i < enable_flags.size() - (compatibility_ ? 0 : 2); ++i) {
        enable_flags_[i] = glIsEnabled(enable_flags[i]);
        glDisable(enable_flags[i]);
    }
    for (std::size_t i = 0; i < pixel_stores.size(); ++i) {
        pixel_stores_[i] = get_integer(pixel_stores[i]);
        glPixelStorei(pixel_stores[i], i < 2 ? 4 : 0);
    }
    glGetIntegerv(GL_VIEWPORT, viewport.data());
    glGetBooleanv(GL_DEPTH_WRITEMASK, &depth_mask_);
    glDepthMask(GL_FALSE);
    depth_function = get_integer(GL_DEPTH_FUNC);
    glGetDoublev(GL_DEPTH_RANGE, depth_range_.data());
    glGetIntegerv(GL_POLYGON_MODE, polygon_mode_.data());
    glPolygonMode(GL_FRONT_AND_BACK, GL_FILL);
    if (GLEW_ARB_clip_control) {
        clip_origin = get_integer(GL_CLIP_ORIGIN);
        clip_depth = get_integer(GL_CLIP_DEPTH_MODE);
    }
    use_host_clip_space(false);
}

void HostState::restore() const {
    use_host_clip_space(true);
    glPolygonMode(GL_FRONT_AND_BACK, as_unsigned(polygon_mode_[0]));
    if (compatibility_) {
        glPolygonMode(GL_BACK, as_unsigned(polygon_mode_[1]));
    }
    glDepthFunc(as_unsigned(depth_function));
    glDepthMask(depth_mask_);
    glViewport(viewport[0], viewport[1], viewport[2], viewport[3]);
    for (std::size_t i = 0; i < pixel_stores.size(); ++i) {
        glPixelStorei(pixel_stores[i], pixel_stores_[i]);
    }
    for (std::size_t i = 0; i < enable_flags.size() - (compatibility_ ? 0 : 2); ++i) {
        enable_flags_[i] != 0 ? glEnable(enable_flags[i]) : glDisable(enable_flags[i]);
    }
    restore_blending();
    restore_bindings();
}

}  // namespace mote::gl
