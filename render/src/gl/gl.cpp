#include "gl/gl.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <mutex>

namespace mote {
namespace gl {
namespace {

// The shaders' samplers, in the order of Unit.
constexpr std::array sampler_names{"assets",          "table",
                                   "parent_position", "parent_velocity",
                                   "parent_color",    "sprite_instances",
                                   "ribbon_history",  "sprite_textures",
                                   "scene_depth",     "source",
                                   "bloom",           "splats",
                                   "host0",           "host1",
                                   "host2",           "host3"};
// The shaders' uniform blocks, in the order of EMITTER_BLOCK, FORCE_SET_BLOCK and DRAW_BLOCK.
constexpr std::array block_names{"mote_EmitterBlock", "mote_ForceSetBlock", "mote_DrawBlock"};

void compile_and_attach(GLuint program, GLenum type, const std::string& text) {
    const GLuint shader = glCreateShader(type);
    const char* characters = text.c_str();
    glShaderSource(shader, 1, &characters, nullptr);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
    GLint compiled = 0;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (compiled == 0) {
        std::array<char, 2048> log{};
        glGetShaderInfoLog(shader, log.size(), nullptr, log.data());
        throw Error(fmt::format("OpenGL cannot compile a shader: {}", log.data()));
    }
}

}  // namespace

Program::Program(const ProgramSource& source) {
    compile_and_attach(name_, GL_VERTEX_SHADER, expand("#define VERTEX_SHADER\n" + source.vertex));
    if (!source.fragment.empty()) {
        compile_and_attach(name_, GL_FRAGMENT_SHADER, expand(source.fragment));
    }
    if (!source.host_fragment.empty()) {
        compile_and_attach(name_, GL_FRAGMENT_SHADER, "#version 330 core\n#line 1\n" + source.host_fragment);
    }
    std::vector<const char*> captured;
    std::ranges::transform(source.captured, std::back_inserter(captured), &std::string::c_str);
    glTransformFeedbackVaryings(name_, static_cast<GLsizei>(captured.size()), captured.data(),
                                source.interleaved ? GL_INTERLEAVED_ATTRIBS : GL_SEPARATE_ATTRIBS);
    glLinkProgram(name_);
    GLint linked = 0;
    glGetProgramiv(name_, GL_LINK_STATUS, &linked);
    if (linked == 0) {
        std::array<char, 2048> log{};
        glGetProgramInfoLog(name_, log.size(), nullptr, log.data());
        throw Error(fmt::format("OpenGL cannot link a program: {}", log.data()));
    }
    // GLSL 3.30 cannot declare bindings, so assign each sampler and block its fixed one here.
    use();
    for (std::size_t unit = 0; unit < sampler_names.size(); ++unit) {
        glUniform1i(uniform(sampler_names.at(unit)), static_cast<GLint>(first_unit + unit));
    }
    glUniform1i(uniform("fluid_node_buffer"),
                static_cast<GLint>(first_unit) + static_cast<GLint>(Unit::fluid_node_buffer));
    glUniform1i(uniform("fluid_look_buffer"),
                static_cast<GLint>(first_unit) + static_cast<GLint>(Unit::fluid_look_buffer));
    for (GLuint binding = 0; binding < block_names.size(); ++binding) {
        if (const GLuint index = glGetUniformBlockIndex(name_, block_names.at(binding)); index != GL_INVALID_INDEX) {
            glUniformBlockBinding(name_, index, first_block_binding + binding);
        }
    }
}

GLint Program::uniform(std::string_view name) const {
    const auto [entry, added] = uniforms_.emplace(name, -1);
    return added ? entry->second = glGetUniformLocation(name_, fmt::format("mote_{}", name).c_str()) : entry->second;
}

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
    if (glGetString(GL_VERSION) == nullptr) {
        throw Error("no OpenGL context is current on this thread; make one current first, or use Context::headless()");
    }
    // GLEW's function pointers are global, so only one thread may load them at a time.
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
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

const gl::Program& GlContext::program(const gl::ProgramSource& source) {
    return programs_.try_emplace(source, source).first->second;
}

const gl::Program& GlContext::draw_program(const gl::ProgramSource& body, std::uint32_t features,
                                           std::string_view host_glsl) {
    auto shaded = draw_programs_.find(host_glsl);
    if (shaded == draw_programs_.end()) {
        shaded = draw_programs_.try_emplace(std::string(host_glsl)).first;
    }
    const gl::Program*& found = shaded->second[{&body, features & drawn_features()}];
    if (found == nullptr) {
        gl::ProgramSource source = body;
        source.vertex = gl::particle_vertex_source(features) + body.vertex;
        if (!body.fragment.empty()) {
            source.fragment =
                (host_glsl.empty() ? "" : "#define SHADED\n") + gl::include({"host_shading.glsl"}) + body.fragment;
            source.host_fragment = host_glsl;
        }
        found = &program(source);
    }
    return *found;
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
    for (GLuint binding = 0; binding < gl::block_names.size(); ++binding) {
        glBindBufferBase(GL_UNIFORM_BUFFER, gl::first_block_binding + binding, draw_block_);
    }
}

void GlContext::purge_textures() {
    texture_arrays.purge();
    asset_textures.purge();
}

void GlContext::end_batch() {
    if (--batch_depth_ == 0 && std::exchange(saved_, false)) {
        host_.restore();
        purge_textures();
    }
}

GlContext::StateGuard::StateGuard(GlContext& gl) : gl_(gl) {
    gl.begin_batch();
    if (!std::exchange(gl.saved_, true)) {
        gl.host_.save();
    }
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

Context Context::current() { return Context(std::make_shared<GlContext>(nullptr)); }
const GlInfo& Context::info() const { return gl_->info; }

}  // namespace mote
