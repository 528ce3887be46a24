// Mote's state for one GL context: the context's limits, and the programs and textures that all its systems and
// renderers share.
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

/// A linked program, whose samplers and uniform blocks are assigned to Mote's fixed units and bindings.
class Program {
public:
    /// Compiles and links the source, and leaves the program in use. Throws Error with the driver's log if that fails.
    explicit Program(const ProgramSource& source);

    void use() const { glUseProgram(name_); }
    [[nodiscard]] GLuint name() const { return name_; }
    /// Returns a uniform's location, or -1. `name` has no `mote_` prefix, and must be a literal because the cache keeps
    /// it.
    [[nodiscard]] GLint uniform(std::string_view name) const;

private:
    Object<Kind::program> name_;
    mutable std::map<std::string_view, GLint> uniforms_;
};

/// A pass's table of records in a GL buffer, which shaders read as uniform blocks and as a buffer texture.
class Table {
public:
    void upload(std::span<const std::uint32_t> words);
    /// Binds the job's emitter record and force set to their uniform blocks.
    void bind(const Job& job) const;
    [[nodiscard]] GLuint buffer() const { return buffer_; }

private:
    Buffer buffer_;
};

/// Points the bound vertex array's attribute for this stream at `first_slot` of a buffer. Disables the attribute if the
/// buffer is 0.
void bind_stream(int stream, const BufferPlace& place, std::size_t first_slot, GLuint divisor);

/// Runs the current program on `count` points, and captures its outputs in the bound transform feedback ranges.
void capture(GLint first, GLsizei count);
/// Runs the current program on `count` points, and captures `bytes_each` for each point in `buffer`, starting at
/// element `first`.
void capture_into(GLuint buffer, std::size_t first, std::size_t count, std::size_t bytes_each);

}  // namespace gl

/// The object behind a Context handle.
class GlContext {
public:
    /// Adopts the current GL context. `owner` keeps a headless context alive, and is null for a host's context.
    explicit GlContext(std::shared_ptr<void> owner);

    /// Returns the program for this source, which is compiled the first time and then cached.
    const gl::Program& program(const gl::ProgramSource& source);
    /// Returns a layer's program for an emitter with these features, linked with `host_glsl` unless that is empty. It
    /// puts particle_vertex_source() before the body's vertex shader, and host_shading.glsl before any fragment shader.
    /// The cache is keyed by the address of `body`, which must therefore be static.
    const gl::Program& draw_program(const gl::ProgramSource& body, std::uint32_t features, std::string_view host_glsl);
    /// Binds a buffer as a texture. Throws Error, naming `what`, if the driver's limit is below `texels`.
    void bind_buffer_texture(gl::Unit unit, GLenum format, GLuint buffer, std::size_t texels, std::string_view what);
    /// Detaches the buffer, which may then be written by transform feedback.
    void unbind_buffer_texture(gl::Unit unit);
    /// Uploads the record that shaders read from DRAW_BLOCK, such as the view or the blur weights.
    void set_draw_block(const void* record, std::size_t bytes);

    /// Saves the host's GL state, and must enclose every use of the context. Guards nest: the state is restored when
    /// the last guard or batch ends.
    class StateGuard {
    public:
        explicit StateGuard(GlContext& gl);
        StateGuard(const StateGuard&) = delete;
        StateGuard& operator=(const StateGuard&) = delete;
        ~StateGuard() { gl_.end_batch(); }

    private:
        GlContext& gl_;
    };

    /// Deletes the cached textures whose assets are gone. This also happens whenever the host's state is restored.
    void purge_textures();

    /// A batch delays restoring the host's state, so that a series of guards saves and restores it only once.
    void begin_batch() { ++batch_depth_; }
    void end_batch();
    /// Returns the host's saved state. It is valid while a StateGuard lives.
    [[nodiscard]] const gl::HostState& host() const { return host_; }

    /// Turns rasterisation off while it lives, for transform feedback. GL still requires a complete framebuffer, so it
    /// binds one of a single pixel.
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
    std::shared_ptr<void> owner_;  // It comes first, so that the context outlives the GL objects below.

public:
    const GlInfo info;
    const gl::VertexArray vertex_array;        ///< For shaders that read particles' streams.
    const gl::VertexArray empty_vertex_array;  ///< For shaders that have no inputs.
    std::size_t max_buffer_texels = 0;
    float max_point_size = 1;  ///< In pixels.
    /// These keep an effect's uploaded sprite and terrain textures for as long as any system or PreparedEffect uses
    /// them.
    DerivedCache<Texture, gl::TextureArray> texture_arrays;
    DerivedCache<Asset, gl::Texture> asset_textures;

private:
    gl::HostState host_;
    int batch_depth_ = 0;
    bool saved_ = false;  // `host_` holds state that has not been restored yet.
    std::map<gl::ProgramSource, gl::Program> programs_;
    using DrawPrograms = std::map<std::pair<const gl::ProgramSource*, std::uint32_t>, const gl::Program*>;
    std::map<std::string, DrawPrograms, std::less<>> draw_programs_;  // By the host's GLSL.
    std::map<gl::Unit, gl::Texture> buffer_textures_;
    gl::Buffer draw_block_;
    gl::Buffer dummy_vertex_;
    std::unique_ptr<gl::RenderTarget> discard_target_;
};

}  // namespace mote
