// RAII wrappers for GL objects, and the texture units and uniform bindings that Mote uses.
#pragma once

#include <GL/glew.h>

#include <cstddef>
#include <utility>
#include <vector>

#include "gl/native_context.hpp"

namespace mote::gl {

enum class Kind { buffer, texture, vertex_array, framebuffer, program };

/// Each sampler has its own texture unit, which is the same in all programs. HostState relies on the order: buffer
/// textures, then the array texture, then 2D textures. `sampler_names` in programs.cpp has the same order.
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
    // The simulation's shaders draw nothing, so they can reuse these two units.
    fluid_node_buffer = sprite_instances,
    fluid_look_buffer = ribbon_history,
    // The shaders that draw read no parent's events.
    depth_order = parent_position,
    // The post chain needs no depth.
    surface_color = scene_depth
};

/// Mote takes the highest of the 48 texture units and 36 uniform-buffer bindings that GL 3.3 guarantees, since hosts
/// usually take the lowest.
inline constexpr GLuint unit_count = 16;
inline constexpr GLuint first_unit = 48 - unit_count;
inline constexpr GLuint block_count = 3;
inline constexpr GLuint first_block_binding = 36 - block_count;
/// The size of the largest uniform block that prelude.glsl declares.
inline constexpr std::size_t block_bytes = 16384;

void bind_texture(Unit unit, GLenum target, GLuint texture);

GLuint create_object(Kind kind);
/// Deletes an object of this context. If that is not current, the name may be that of another context's object, so the
/// deletion waits for delete_orphans().
void delete_object(Kind kind, GLuint name, NativeContext context);
/// Deletes the objects that were destroyed while this context, which must now be current, was not.
void delete_orphans(NativeContext context);
/// Forgets those objects. A new context may be given the handle of one that is gone.
void forget_orphans(NativeContext context);

/// Owns one GL object, and converts to its name.
template <Kind Of>
class Object {
public:
    Object() : name_(create_object(Of)) {}
    Object(Object&& other) noexcept : name_(std::exchange(other.name_, 0)), context_(other.context_) {}
    Object& operator=(Object&& other) noexcept {
        std::swap(name_, other.name_);
        std::swap(context_, other.context_);
        return *this;
    }
    ~Object() { delete_object(Of, name_, context_); }

    operator GLuint() const { return name_; }

private:
    GLuint name_;
    NativeContext context_ = current_native_context();
};

using Texture = Object<Kind::texture>;
using VertexArray = Object<Kind::vertex_array>;
using Framebuffer = Object<Kind::framebuffer>;

/// A buffer object. Its functions use the GL_COPY_WRITE_BUFFER binding, which does not affect drawing.
class Buffer : public Object<Kind::buffer> {
public:
    /// Replaces the storage with uninitialised storage of this size. Throws OutOfMemory.
    void allocate(std::size_t bytes, GLenum usage);
    /// Grows the buffer if it is smaller than `bytes`, which discards its contents.
    void reserve(std::size_t bytes, GLenum usage);
    void write(std::size_t offset, const void* data, std::size_t bytes) const;
    void read(std::size_t offset, void* data, std::size_t bytes) const;
    /// Replaces the contents without waiting for draws that use the old ones. At least `padding` bytes follow the data.
    void replace(const void* data, std::size_t bytes, std::size_t padding = 0);

    [[nodiscard]] std::size_t size() const { return size_; }

private:
    std::size_t size_ = 0;
};

/// A texture and the framebuffer that draws into it.
struct RenderTarget {
    RenderTarget(std::size_t columns, std::size_t rows, GLenum format);
    /// Binds the framebuffer for drawing and reading, and sets the viewport to cover it.
    void bind() const;
    /// Reads the pixels as RGBA bytes or floats. The rows run from the top if `top_first`, and otherwise from the
    /// bottom.
    template <class Sample>
    void read(std::vector<Sample>& rgba, bool top_first) const;

    GLsizei width;
    GLsizei height;
    Texture texture;
    Framebuffer framebuffer;
};

/// Binds a 2D texture to the active unit, and gives it storage with nearest filtering. Throws Error if it is too large
/// for the driver or its memory.
void allocate_texture(GLuint texture, GLsizei width, GLsizei height, GLenum format);

/// Converts a byte offset to the pointer that older GL functions take.
inline const void* offset_pointer(std::size_t bytes) {
    return reinterpret_cast<const void*>(bytes);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace mote::gl
