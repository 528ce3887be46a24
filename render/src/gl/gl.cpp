#include "gl/gl.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <mutex>

namespace mote {
namespace gl {

// A bound range must be as long as the block's declaration, so the buffer is padded for the last record.
void Table::upload(std::span<const std::uint32_t> words) {
    buffer_.replace(words.data(), words.size_bytes(), block_bytes);
}

void Table::bind(const Job& job) const {
    glBindBufferRange(GL_UNIFORM_BUFFER, first_block_binding + records::EMITTER_BLOCK, buffer_,
                      GLintptr{4} * job.emitter_at, block_bytes);
    glBindBufferRange(GL_UNIFORM_BUFFER, first_block_binding + records::FORCE_SET_BLOCK, buffer_,
                      GLintptr{4} * job.force_set_at, block_bytes);
}

void bind_stream(int stream, const BufferPlace& place, std::size_t first_slot, GLuint divisor) {
    const auto attribute = static_cast<GLuint>(stream);
    if (place.buffer == 0) {
        glDisableVertexAttribArray(attribute);
        return;
    }
    glBindBuffer(GL_ARRAY_BUFFER, place.buffer);
    glVertexAttribIPointer(attribute, 4, GL_UNSIGNED_INT, 0,
                           offset_pointer(place.offset + first_slot * sizeof(StreamEntry)));
    glVertexAttribDivisor(attribute, divisor);
    glEnableVertexAttribArray(attribute);
    glBindBuffer(GL_ARRAY_BUFFER, 0);
}

void capture(GLint first, GLsizei count) {
    glBeginTransformFeedback(GL_POINTS);
    glDrawArrays(GL_POINTS, first, count);
    glEndTransformFeedback();
}

void capture_into(GLuint buffer, std::size_t first, std::size_t count, std::size_t bytes_each) {
    glBindBufferRange(GL_TRANSFORM_FEEDBACK_BUFFER, 0, buffer, static_cast<GLintptr>(first * bytes_each),
                      static_cast<GLsizeiptr>(count * bytes_each));
    capture(0, static_cast<GLsizei>(count));
}

}  // namespace gl

namespace {

// Loads GL's function pointers for the current context, checks its version, and describes its driver.
GlInfo load_functions() {
    const auto text = [](GLenum name) { return std::string(reinterpret_cast<const char*>(glGetString(name))); };
    // Under EGL, GLEW reports that there is no GLX display, but only after it has loaded GL's own functions.
    const GLenum status = glewInit();
    if ((status != GLEW_OK && status != GLEW_ERROR_NO_GLX_DISPLAY) || GLEW_VERSION_3_3 == 0) {
        throw Error(fmt::format("Mote needs OpenGL 3.3, and this is {}; request a context of version 3.3 or later",
                                text(GL_VERSION)));
    }
    GlInfo info{text(GL_RENDERER), text(GL_VERSION)};
    info.software = std::ranges::any_of(
        std::array{"llvmpipe", "softpipe", "SWR", "SwiftShader", "Software Renderer", "Basic Render"},
        [&](const char* name) { return info.renderer.find(name) != std::string::npos; });
    return info;
}

}  // namespace

GlContext::GlContext(std::shared_ptr<void> owner) : owner_(std::move(owner)), info(load_functions()) {
    GLint texels = 0;
    glGetIntegerv(GL_MAX_TEXTURE_BUFFER_SIZE, &texels);
    max_buffer_texels = static_cast<std::size_t>(texels);
    std::array<float, 2> point_sizes{};
    glGetFloatv(GL_POINT_SIZE_RANGE, point_sizes.data());
    max_point_size = point_sizes[1];
    const StateGuard guard(*this);
    draw_block_.allocate(gl::block_bytes, GL_STREAM_DRAW);
    // In a compatibility profile, AMD's drivers draw nothing unless attribute 0 is enabled. The huge divisor makes
    // every vertex read the same dummy entry.
    dummy_vertex_.allocate(sizeof(StreamEntry), GL_STATIC_DRAW);
    glBindVertexArray(empty_vertex_array);
    gl::bind_stream(0, {dummy_vertex_, 0}, 0, std::numeric_limits<GLint>::max());
    glBindVertexArray(0);
}

std::shared_ptr<GlContext> GlContext::of_current(std::shared_ptr<void> owner) {
    static std::mutex mutex;
    static std::map<gl::NativeContext, std::weak_ptr<GlContext>> contexts;
    const gl::NativeContext native = gl::current_native_context();
    if (native == nullptr) {
        throw Error("no OpenGL context is current on this thread; make one current first, or use Context::headless()");
    }
    // The lock also covers loading GLEW's function pointers, which are global.
    const std::scoped_lock lock(mutex);
    std::erase_if(contexts, [](const auto& entry) { return entry.second.expired(); });
    std::shared_ptr<GlContext> context = contexts[native].lock();
    // A handle does not prove that the context is the same one, since a new context may get that of a destroyed one.
    if (!context || owner || !context->finds_its_objects()) {
        gl::forget_orphans(native);
        contexts[native] = context = std::shared_ptr<GlContext>(new GlContext(std::move(owner)));
    }
    return context;
}

bool GlContext::finds_its_objects() const {
    if (glIsBuffer(draw_block_) == 0) {
        return false;
    }
    GLint bound = 0;
    GLint size = 0;
    glGetIntegerv(GL_COPY_READ_BUFFER, &bound);
    glBindBuffer(GL_COPY_READ_BUFFER, draw_block_);
    glGetBufferParameteriv(GL_COPY_READ_BUFFER, GL_BUFFER_SIZE, &size);
    glBindBuffer(GL_COPY_READ_BUFFER, static_cast<GLuint>(bound));
    return static_cast<std::size_t>(size) == draw_block_.size();
}

void GlContext::check_current() const {
    if (const gl::NativeContext current = gl::current_native_context(); current != native_) {
        throw Error(
            fmt::format("{} OpenGL context is current on this thread; make the one that this Context stands "
                        "for current before the call",
                        current == nullptr ? "no" : "another"));
    }
}

void GlContext::bind_buffer_texture(gl::Unit unit, GLenum format, GLuint buffer, std::size_t texels,
                                    std::string_view what) {
    if (texels > max_buffer_texels) {
        throw Error(fmt::format("{} take {} texels, and this GL driver's limit is {}; make the effect smaller", what,
                                texels, max_buffer_texels));
    }
    gl::bind_texture(unit, GL_TEXTURE_BUFFER, buffer_textures_[unit]);
    glTexBuffer(GL_TEXTURE_BUFFER, format, buffer);
}

void GlContext::unbind_buffer_texture(gl::Unit unit) { bind_buffer_texture(unit, GL_R32UI, 0, 0, ""); }

// A driver may treat all three blocks as active even if a shader reads only one, so the buffer is bound to all of them.
// Table::bind() replaces the first two.
void GlContext::set_draw_block(const void* record, std::size_t bytes) {
    draw_block_.replace(record, bytes);
    for (GLuint binding = 0; binding < gl::block_count; ++binding) {
        glBindBufferBase(GL_UNIFORM_BUFFER, gl::first_block_binding + binding, draw_block_);
    }
}

void GlContext::purge_textures() {
    sprite_textures.purge();
    asset_textures.purge();
}

void GlContext::end_batch() {
    if (--batch_depth_ == 0 && std::exchange(saved_, false)) {
        host_.restore();
        purge_textures();
        programs.trim();
        gl::delete_orphans(native_);
    }
}

GlContext::StateGuard::StateGuard(GlContext& gl) : gl_(gl) {
    if (!gl.saved_) {
        gl.check_current();
        gl.host_.save();
        gl.saved_ = true;
    }
    gl.begin_batch();
}

GlContext::RasterizerDiscard::RasterizerDiscard(GlContext& gl) {
    glGetIntegerv(GL_DRAW_FRAMEBUFFER_BINDING, &draw_);
    glGetIntegerv(GL_READ_FRAMEBUFFER_BINDING, &read_);
    if (!gl.discard_target_) {
        gl.discard_target_ = std::make_unique<gl::RenderTarget>(1, 1, GL_RGBA8);
    }
    glBindFramebuffer(GL_FRAMEBUFFER, gl.discard_target_->framebuffer);
    glEnable(GL_RASTERIZER_DISCARD);
}

GlContext::RasterizerDiscard::~RasterizerDiscard() {
    for (GLuint binding = 0; binding < 4; ++binding) {
        glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, binding, 0);
    }
    glDisable(GL_RASTERIZER_DISCARD);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, static_cast<GLuint>(draw_));
    glBindFramebuffer(GL_READ_FRAMEBUFFER, static_cast<GLuint>(read_));
}

Context Context::current() { return Context(GlContext::of_current()); }
const GlInfo& Context::info() const { return gl_->info; }

}  // namespace mote
