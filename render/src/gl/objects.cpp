#include "gl/objects.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <mutex>

#include "base/memory.hpp"

namespace mote::gl {

namespace {

// Binds a buffer to GL_COPY_WRITE_BUFFER while it lives. The buffer is unbound afterwards, because one that transform
// feedback writes must not be bound anywhere else.
struct ScopedCopyBinding {
    explicit ScopedCopyBinding(GLuint buffer) { glBindBuffer(GL_COPY_WRITE_BUFFER, buffer); }
    ScopedCopyBinding(const ScopedCopyBinding&) = delete;
    ScopedCopyBinding& operator=(const ScopedCopyBinding&) = delete;
    ~ScopedCopyBinding() { glBindBuffer(GL_COPY_WRITE_BUFFER, 0); }
};

void delete_now(Kind kind, GLuint name) {
    switch (kind) {
        case Kind::buffer: glDeleteBuffers(1, &name); break;
        case Kind::texture: glDeleteTextures(1, &name); break;
        case Kind::vertex_array: glDeleteVertexArrays(1, &name); break;
        case Kind::framebuffer: glDeleteFramebuffers(1, &name); break;
        case Kind::program: glDeleteProgram(name); break;
    }
}

// The objects that were destroyed while their context was not current.
struct Orphans {
    using List = std::vector<std::pair<Kind, GLuint>>;
    std::mutex mutex;
    std::map<NativeContext, List> by_context;
};

// This is never destroyed, because a host's static objects may own GL objects.
Orphans& orphans() {
    static auto* const all = new Orphans;
    return *all;
}

Orphans::List take_orphans(NativeContext context) {
    const std::scoped_lock lock(orphans().mutex);
    const auto node = orphans().by_context.extract(context);
    return node ? std::move(node.mapped()) : Orphans::List();
}

}  // namespace

void bind_texture(Unit unit, GLenum target, GLuint texture) {
    glActiveTexture(GL_TEXTURE0 + first_unit + static_cast<GLenum>(unit));
    glBindTexture(target, texture);
}

GLuint create_object(Kind kind) {
    GLuint name = 0;
    switch (kind) {
        case Kind::buffer: glGenBuffers(1, &name); break;
        case Kind::texture: glGenTextures(1, &name); break;
        case Kind::vertex_array: glGenVertexArrays(1, &name); break;
        case Kind::framebuffer: glGenFramebuffers(1, &name); break;
        case Kind::program: name = glCreateProgram(); break;
    }
    return name;
}

void delete_object(Kind kind, GLuint name, NativeContext context) {
    if (name == 0) {
        return;
    }
    if (context == current_native_context()) {
        delete_now(kind, name);
    } else {
        const std::scoped_lock lock(orphans().mutex);
        orphans().by_context[context].emplace_back(kind, name);
    }
}

void delete_orphans(NativeContext context) {
    for (const auto& [kind, name] : take_orphans(context)) {
        delete_now(kind, name);
    }
}

void forget_orphans(NativeContext context) { take_orphans(context); }

// Reading glGetError() would clear an error that the host has not read yet, so a failure is told by the buffer's size.
void Buffer::allocate(std::size_t bytes, GLenum usage) {
    const ScopedCopyBinding binding(*this);
    glBufferData(GL_COPY_WRITE_BUFFER, static_cast<GLsizeiptr>(bytes), nullptr, usage);
    GLint64 actual_size = 0;
    glGetBufferParameteri64v(GL_COPY_WRITE_BUFFER, GL_BUFFER_SIZE, &actual_size);
    size_ = static_cast<std::size_t>(actual_size);
    if (size_ != bytes) {
        throw OutOfMemory(bytes, "an OpenGL buffer");
    }
}

void Buffer::reserve(std::size_t bytes, GLenum usage) {
    if (bytes > size_) {
        allocate(size_ == 0 ? bytes : bytes + bytes / 2, usage);
    }
}

void Buffer::write(std::size_t offset, const void* data, std::size_t bytes) const {
    const ScopedCopyBinding binding(*this);
    glBufferSubData(GL_COPY_WRITE_BUFFER, static_cast<GLintptr>(offset), static_cast<GLsizeiptr>(bytes), data);
}

void Buffer::read(std::size_t offset, void* data, std::size_t bytes) const {
    const ScopedCopyBinding binding(*this);
    glGetBufferSubData(GL_COPY_WRITE_BUFFER, static_cast<GLintptr>(offset), static_cast<GLsizeiptr>(bytes), data);
}

void Buffer::replace(const void* data, std::size_t bytes, std::size_t padding) {
    reserve(bytes + padding, GL_STREAM_DRAW);
    const ScopedCopyBinding binding(*this);
    glBufferData(GL_COPY_WRITE_BUFFER, static_cast<GLsizeiptr>(size_), nullptr, GL_STREAM_DRAW);
    write(0, data, bytes);
}

void allocate_texture(GLuint texture, GLsizei width, GLsizei height, GLenum format) {
    GLint max_size = 0;
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &max_size);
    if (width > max_size || height > max_size) {
        throw Error(
            fmt::format("a picture of {} x {} exceeds this GL driver's limit of {} pixels a side; use a smaller size",
                        width, height, max_size));
    }
    const bool integer = format == GL_RG32UI;
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, static_cast<GLint>(format), width, height, 0,
                 integer                           ? GL_RG_INTEGER
                 : format == GL_DEPTH_COMPONENT32F ? GL_DEPTH_COMPONENT
                                                   : GL_RGBA,
                 integer ? GL_UNSIGNED_INT : GL_UNSIGNED_BYTE, nullptr);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    GLint actual_width = 0;
    glGetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_WIDTH, &actual_width);
    if (actual_width != width) {
        throw Error(
            fmt::format("a picture of {} x {} does not fit in the GPU's memory; use a smaller size", width, height));
    }
}

RenderTarget::RenderTarget(std::size_t columns, std::size_t rows, GLenum format)
    : width(static_cast<GLsizei>(columns)), height(static_cast<GLsizei>(rows)) {
    bind_texture(Unit::source, GL_TEXTURE_2D, texture);
    allocate_texture(texture, width, height, format);
    glBindTexture(GL_TEXTURE_2D, 0);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
        throw Error(
            fmt::format("OpenGL cannot draw into a picture of {} x {}: the driver reports an incomplete framebuffer",
                        width, height));
    }
    constexpr std::array<float, 4> black{};
    glClearBufferfv(GL_COLOR, 0, black.data());
}

void RenderTarget::bind() const {
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glViewport(0, 0, width, height);
}

template <class Sample>
void RenderTarget::read(std::vector<Sample>& rgba, bool top_first) const {
    const auto row = 4 * static_cast<std::ptrdiff_t>(width);
    resize_on_huge_pages(rgba, static_cast<std::size_t>(row * height));
    bind();
    glReadPixels(0, 0, width, height, GL_RGBA, std::is_same_v<Sample, float> ? GL_FLOAT : GL_UNSIGNED_BYTE,
                 rgba.data());
    for (std::ptrdiff_t y = 0; top_first && y < height / 2; ++y) {
        std::swap_ranges(rgba.begin() + y * row, rgba.begin() + (y + 1) * row, rgba.end() - (y + 1) * row);
    }
}

template void RenderTarget::read(std::vector<float>&, bool) const;
template void RenderTarget::read(std::vector<std::uint8_t>&, bool) const;

}  // namespace mote::gl
