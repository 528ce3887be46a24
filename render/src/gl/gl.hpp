// Mote's state for one GL context: the context's limits, and the programs and textures that all its systems and
// renderers share.
#pragma once

#include <map>
#include <mote/scene.hpp>

#include "base/cache.hpp"
#include "base/memory.hpp"
#include "gl/host_state.hpp"
#include "gl/programs.hpp"
#include "gl/texture_array.hpp"

namespace mote {

namespace gl {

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
    /// Returns the one GlContext of the GL context that is current, which is made if there is none. `owner` keeps a new
    /// headless context alive, and is null for a host's context.
    static std::shared_ptr<GlContext> of_current(std::shared_ptr<void> owner = {});
    /// Throws Error unless this context is current on the calling thread.
    void check_current() const;

    /// These are ProgramCache::fixed() and ProgramCache::draw().
    const gl::Program& program(const gl::ProgramSource& source) { return programs.fixed(source); }
    const gl::Program& draw_program(const gl::ProgramSource& body, std::uint32_t features, std::string_view host_glsl) {
        return programs.draw(body, features, host_glsl);
    }
    /// Binds a buffer as a texture. Throws Error, naming `what`, if the driver's limit is below `texels`.
    void bind_buffer_texture(gl::Unit unit, GLenum format, GLuint buffer, std::size_t texels, std::string_view what);
    /// Detaches the buffer, which may then be written by transform feedback.
    void unbind_buffer_texture(gl::Unit unit);
    /// Uploads the record that shaders read from DRAW_BLOCK, such as the view or the blur weights.
    void set_draw_block(const void* record, std::size_t bytes);

    /// Saves the host's GL state, and must enclose every use of the context. Guards nest: the state is restored when
    /// the last guard or batch ends. Throws Error if the context is not current.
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
    explicit GlContext(std::shared_ptr<void> owner);
    /// Returns whether the current GL context has this object's own buffers.
    [[nodiscard]] bool finds_its_objects() const;

    std::shared_ptr<void> owner_;  // It comes first, so that the context outlives the GL objects below.
    const gl::NativeContext native_ = gl::current_native_context();

public:
    const GlInfo info;
    const gl::VertexArray vertex_array;        ///< For shaders that read particles' streams.
    const gl::VertexArray empty_vertex_array;  ///< For shaders that have no inputs.
    std::size_t max_buffer_texels = 0;
    float max_point_size = 1;  ///< In pixels.
    /// These keep an effect's uploaded sprite and terrain textures for as long as any system or PreparedEffect uses
    /// them.
    gl::TextureArray sprite_textures;
    DerivedCache<Asset, gl::Texture> asset_textures;
    gl::ProgramCache programs;  ///< It is trimmed whenever the host's state is restored.

private:
    gl::HostState host_;
    int batch_depth_ = 0;
    bool saved_ = false;  // `host_` holds state that has not been restored yet.
    std::map<gl::Unit, gl::Texture> buffer_textures_;
    gl::Buffer draw_block_;
    gl::Buffer dummy_vertex_;
    std::unique_ptr<gl::RenderTarget> discard_target_;
};

}  // namespace mote
