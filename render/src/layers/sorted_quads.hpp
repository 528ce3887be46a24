#pragma once

#include "layers/depth_order.hpp"
#include "layers/sprite_shaders.hpp"

namespace mote {

/// The sprites, ribbon segments and dots of a whole scene, which are drawn together from far to near. Layers add their
/// quads by transform feedback, and only for live slots, so the memory follows what is drawn.
class SortedQuads {
public:
    /// Returns the source of a program that captures quads. Its `files` end with a main() that calls
    /// capture_instance().
    static gl::ProgramSource capture_source(std::initializer_list<std::string_view> files);

    /// Empties the list, and makes room for `count` quads. Throws OutOfMemory.
    void begin(GlContext& gl, std::size_t count);
    /// Runs the current program on `count` vertices, and adds a quad for each.
    void capture(std::size_t count);
    /// Runs it on `count` instances of `each` vertices, and adds a quad for each vertex.
    void capture_instanced(std::size_t count, std::size_t each);
    /// Notes what some of the quads need of the program that draws them.
    void require(SpriteVariant needs) { variant_ |= needs; }
    [[nodiscard]] std::size_t size() const { return size_; }

    /// Sorts the quads, with rasterisation off. If a backend has done so already, `backend_order` is the buffer from
    /// Backend::sort_by_depth(); otherwise it is 0.
    void sort(const GlDraw& draw, GLuint backend_order);
    /// Lets shaders read the sorted keys, which depth slices need. A backend's order has none.
    void bind_keys(GlContext& gl) const;
    /// Draws the quads from place `first` in the order up to `end`.
    void draw(const GlDraw& draw, std::size_t first, std::size_t end) const;

private:
    void bind_instances(GlContext& gl) const;

    gl::Buffer instances_;
    std::size_t size_ = 0;
    SpriteVariant variant_ = 0;
    DepthOrder depth_order_;
    GLuint order_ = 0;
    std::size_t order_stride_ = 0;  // The bytes from one index in `order_` to the next.
    int small_draws_ = 0;           // The number of draws in a row that have needed little of `instances_`.
};

}  // namespace mote
