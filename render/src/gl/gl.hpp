// One GL context: its limits, and the programs that all systems and renderers in it share.
#pragma once

#include <map>
#include <mote/context.hpp>

#include "gl/objects.hpp"
#include "gl/source.hpp"

namespace mote {

namespace gl {

/// Every sampler has a texture unit of its own, the same in all programs.
enum class Unit {
    assets,
    table,
    parent_place,
    parent_motion,
    parent_paint,
    cards,
    sheets,
    scene_depth,
    history,
    source,
    glow,
    splats
};

void bind_texture(Unit unit, GLenum target, GLuint texture);

class Program {
public:
    /// Throws Error with the compiler's log.
    explicit Program(const ProgramSource& source);

    void use() const { glUseProgram(name_); }
    [[nodiscard]] GLint uniform(const char* name) const { return glGetUniformLocation(name_, name); }

private:
    Object<Kind::program> name_;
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

/// Where slot 0 of a stream lies.
struct StreamPlace {
    GLuint buffer = 0;
    std::size_t offset = 0;
};

/// Points the bound vertex array's attribute for this stream at a place, or disables it if there is none.
void bind_stream(int stream, const StreamPlace& place, std::size_t first_slot, GLuint divisor);

/// Runs the program in use over points, for transform feedback alone, into the ranges that are bound.
void capture(GLint first, GLsizei count);

}  // namespace gl

class Gl {
public:
    /// `owner` keeps the context itself alive, if it is Mote's.
    explicit Gl(std::shared_ptr<void> owner);

    const gl::Program& program(const gl::ProgramSource& source);
    /// Binds a buffer as a texture. Throws Error, naming `what`, if the driver's limit is below `texels`.
    void bind_buffer_texture(gl::Unit unit, GLenum format, GLuint buffer, std::size_t texels, std::string_view what);
    /// Detaches the buffer, which may then be written by transform feedback.
    void unbind_buffer_texture(gl::Unit unit);
    /// Fills the block that a draw call's own record is read from.
    void set_call_block(const void* record, std::size_t bytes);

    /// While it lives nothing is rasterised. That still takes a complete framebuffer, which it supplies.
    class Discarding {
    public:
        explicit Discarding(Gl& gl);
        Discarding(const Discarding&) = delete;
        Discarding& operator=(const Discarding&) = delete;
        ~Discarding();

    private:
        GLint draw_ = 0;
        GLint read_ = 0;
    };

private:
    std::shared_ptr<void> owner_;

public:
    const GlInfo info;
    const gl::VertexArray vertex_array;
    const gl::VertexArray empty_vertex_array;
    std::size_t most_texels = 0;
    float largest_point = 1;

private:
    std::map<gl::ProgramSource, gl::Program> programs_;
    std::map<gl::Unit, gl::Texture> buffer_textures_;
    gl::Buffer call_block_;
    std::unique_ptr<gl::Surface> speck_;
};

}  // namespace mote
