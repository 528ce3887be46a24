// Owners of GL objects.
#pragma once

#include <GL/glew.h>

#include <cstddef>
#include <utility>
#include <vector>

namespace mote::gl {

enum class Kind { buffer, texture, vertex_array, framebuffer, program };

/// Every sampler has a texture unit of its own, the same in all programs: buffers, then the array, then pictures.
enum class Unit {
    assets,
    table,
    parent_position,
    parent_velocity,
    parent_color,
    sprite_instances,
    ribbon_history,
    sprite_textures,
    scene_depth,
    source,
    bloom,
    splats,
    host0,
    host1,
    host2,
    host3,
    // A step draws nothing, so it borrows these.
    fluid_node_buffer = sprite_instances,
    fluid_look_buffer = ribbon_history
};

/// Mote takes the last of the 48 units and 36 uniform-buffer bindings that GL 3.3 promises, away from the host's.
inline constexpr GLuint unit_count = 16;
inline constexpr GLuint first_unit = 48 - unit_count;
inline constexpr GLuint block_count = 3;
inline constexpr GLuint first_block_binding = 36 - block_count;
/// The largest block that prelude.glsl declares.
inline constexpr std::size_t block_bytes = 16384;

void bind_texture(Unit unit, GLenum target, GLuint texture);

GLuint create_object(Kind kind);
void delete_object(Kind kind, GLuint name);

template <Kind Of>
class Object {
public:
    Object() : name_(create_object(Of)) {}
    Object(Object&& other) noexcept : name_(std::exchange(other.name_, 0)) {}
    Object& operator=(Object&& other) noexcept {
        std::swap(name_, other.name_);
        return *this;
    }
    ~Object() { delete_object(Of, name_); }

    operator GLuint() const { return name_; }

private:
    GLuint name_;
};

using Texture = Object<Kind::texture>;
using VertexArray = Object<Kind::vertex_array>;
using Framebuffer = Object<Kind::framebuffer>;

/// Its calls use the copy-write binding, which drawing never looks at.
class Buffer : public Object<Kind::buffer> {
public:
    /// Throws OutOfMemory.
    void allocate(std::size_t bytes, GLenum usage);
    /// Grows, losing the contents, unless it is large enough.
    void reserve(std::size_t bytes, GLenum usage);
    void write(std::size_t offset, const void* data, std::size_t bytes) const;
    void read(std::size_t offset, void* data, std::size_t bytes) const;
    /// Replaces the contents without waiting for draws that use the old ones. `spare` bytes follow them.
    void replace(const void* data, std::size_t bytes, std::size_t padding = 0);

    [[nodiscard]] std::size_t size() const { return size_; }

private:
    std::size_t size_ = 0;
};

/// A texture and the framebuffer that draws into it.
struct RenderTarget {
    RenderTarget(std::size_t columns, std::size_t rows, GLenum format);
    /// Binds it for drawing and reading, with its viewport.
    void bind() const;
    /// Reads it as RGBA bytes or floats, in rows from the top if `top_first`, and otherwise in GL's order.
    template <class Sample>
    void read(std::vector<Sample>& rgba, bool top_first) const;

    GLsizei width;
    GLsizei height;
    Texture texture;
    Framebuffer framebuffer;
};

/// Binds a 2D texture to the active unit and gives it unfiltered storage. Throws OutOfMemory.
void allocate_texture(GLuint texture, GLsizei width, GLsizei height, GLenum format);

/// A byte offset as the pointer that older GL calls take.
inline const void* offset_pointer(std::size_t bytes) {
    return reinterpret_cast<const void*>(bytes);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace mote::gl
