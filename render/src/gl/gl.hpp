// One GL context: its limits, and the programs that all systems and renderers in it share.
#pragma once

#include <map>
#include <mote/scene.hpp>

#include "base/cache.hpp"
#include "base/memory.hpp"
#include "gl/host_state.hpp"
#include "gl/source.hpp"
#include "gl/texture_array.hpp"

namespace mote {

namespace gl {

class Program {
public:
    /// Throws Error with the compiler's log.
    explicit Program(const ProgramSource& source);

    void use() const { glUseProgram(name_); }
    [[nodiscard]] GLuint name() const { return name_; }
    /// `name` must be a literal.
    [[nodiscard]] GLint uniform(std::string_view name) const;

private:
    Object<Kind::program> name_;
    mutable std::map<std::string_view, GLint> uniforms_;
};

/// A pass's table, as uniform blocks and as a texture to gather from.
class Table {
public:
    void upload(std::span<const std::uint32_t> words);
    void bind(const Job& job) const;
    [[nodiscard]] GLuint buffer() const { return buffer_; }

private:
    Buffer buffer_;
};

/// Points the bound vertex array's attribute for this stream at a place, or disables it if there is none.
void bind_stream(int stream, const BufferPlace& place, std::size_t first_slot, GLuint divisor);

/// Runs the program in use over points, for transform feedback alone, into the ranges that are bound.
void capture(GLint first, GLsizei count);
/// Does that for `count` points, whose outputs of `bytes_each` go into the buffer from element `first` on.
void capture_into(GLuint buffer, std::size_t first, std::size_t count, std::size_t bytes_each);

}  // namespace gl

class GlContext {
public:
    /// `owner` keeps the context itself alive, if it is Mote's.
    explicit GlContext(std::shared_ptr<void> owner);

    const gl::Program& program(const gl::ProgramSource& source);
    /// Returns a layer's program for an emitter with these features, with the host's `mote_shade` if that is not empty.
    /// It puts particle_vertex_source() before the body's vertex shader, and host_shading.glsl before any fragment
    /// shader. `body` is known by its address, so it must be static.
    const gl::Program& draw_program(const gl::ProgramSource& body, std::uint32_t features, std::string_view host_glsl);
    /// Binds a buffer as a texture. Throws Error, naming `what`, if the driver's limit is below `texels`.
    void bind_buffer_texture(gl::Unit unit, GLenum format, GLuint buffer, std::size_t texels, std::string_view what);
    /// Detaches the buffer, which may then be written by transform feedback.
    void unbind_buffer_texture(gl::Unit unit);
    /// Fills the block that a draw call's own record is read from.
    void set_draw_block(const void* record, std::size_t bytes);

    /// Every use of the context is within one of these. The host's state comes back when the last ends, and any batch.
    class StateGuard {
    public:
        explicit StateGuard(GlContext& gl);
        StateGuard(const StateGuard&) = delete;
        StateGuard& operator=(const StateGuard&) = delete;
        ~StateGuard() { gl_.end_batch(); }

    private:
        GlContext& gl_;
    };

    /// Deletes the cached textures whose assets are gone. It is also done whenever the host's state is restored.
    void purge_textures();

    void begin_batch() { ++batch_depth_; }
    void end_batch();
    [[nodiscard]] const gl::HostState& host() const { return host_; }

    /// While it lives nothing is rasterised. That still takes a complete framebuffer, which it supplies.
    class RasterizerDiscard {
    public:
        explicit RasterizerDiscard(GlContext& gl);
        RasterizerDiscard(const RasterizerDiscard&) = delete;
        RasterizerDiscard& operator=(const RasterizerDiscard&) = delete;
        ~RasterizerDiscard();

    private:
        GLint draw_ = 0;
        GLint read_ = 0;
    };

private:
    std::shared_ptr<void> owner_;

public:
    const GlInfo info;
    const gl::VertexArray vertex_array;
    const gl::VertexArray empty_vertex_array;  // for shaders that have no inputs
    std::size_t max_buffer_texels = 0;
    float max_point_size = 1;
    /// These keep what was uploaded from an effect's assets for as long as a system or a PreparedEffect holds those.
    DerivedCache<Texture, gl::TextureArray> texture_arrays;
    DerivedCache<Asset, gl::Texture> asset_textures;

private:
    gl::HostState host_;
    int batch_depth_ = 0;
    bool saved_ = false;
    std::map<gl::ProgramSource, gl::Program> programs_;
    using DrawPrograms = std::map<std::pair<const gl::ProgramSource*, std::uint32_t>, const gl::Program*>;
    std::map<std::string, DrawPrograms, std::less<>> draw_programs_;  // By the host's GLSL.
    std::map<gl::Unit, gl::Texture> buffer_textures_;
    gl::Buffer draw_block_;
    gl::Buffer dummy_vertex_;
    std::unique_ptr<gl::RenderTarget> discard_target_;
};

}  // namespace mote
