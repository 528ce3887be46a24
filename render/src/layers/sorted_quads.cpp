#include "layers/sorted_quads.hpp"

namespace mote {
namespace {

// A sorted draw reads each quad's index from this attribute. It is 0 because a compatibility profile needs attribute 0
// to be enabled.
constexpr GLuint index_attribute = 0;
// The number of four-word texels in the shaders' SpriteInstance.
constexpr std::size_t instance_texels = 5;
constexpr std::size_t instance_bytes = instance_texels * 4 * sizeof(float);
// After this many draws that each need under a quarter of the memory, it is given back.
constexpr int max_small_draws = 120;

}  // namespace

gl::ProgramSource SortedQuads::capture_source(std::initializer_list<std::string_view> files) {
    return {.vertex = gl::include({"sprite_instance.glsl", "capture_instance.glsl"}) + gl::include(files),
            .captured = {"mote_instance0", "mote_instance1", "mote_instance2", "mote_instance3", "mote_instance4"},
            .interleaved = true};
}

void SortedQuads::bind_instances(GlContext& gl) const {
    gl.bind_buffer_texture(gl::Unit::sprite_instances, GL_RGBA32UI, instances_, size_ * instance_texels,
                           "the sorted sprites and ribbons");
}

void SortedQuads::begin(GlContext& gl, std::size_t count) {
    small_draws_ = 4 * count * instance_bytes < instances_.size() ? small_draws_ + 1 : 0;
    if (small_draws_ > max_small_draws) {
        *this = {};
    }
    instances_.reserve(count * instance_bytes, GL_DYNAMIC_COPY);
    // Transform feedback may write only to a buffer that is bound nowhere else, and a failed draw may have left it
    // bound.
    gl.unbind_buffer_texture(gl::Unit::sprite_instances);
    gl.unbind_buffer_texture(gl::Unit::depth_order);
    size_ = 0;
    variant_ = with_sorted_quads;
}

void SortedQuads::capture(std::size_t count) {
    gl::capture_into(instances_, size_, count, instance_bytes);
    size_ += count;
}

void SortedQuads::capture_instanced(std::size_t count, std::size_t each) {
    glBindBufferRange(GL_TRANSFORM_FEEDBACK_BUFFER, 0, instances_, static_cast<GLintptr>(size_ * instance_bytes),
                      static_cast<GLsizeiptr>(count * each * instance_bytes));
    glBeginTransformFeedback(GL_POINTS);
    glDrawArraysInstanced(GL_POINTS, 0, static_cast<GLsizei>(each), static_cast<GLsizei>(count));
    glEndTransformFeedback();
    size_ += count * each;
}

void SortedQuads::sort(const GlDraw& draw, GLuint backend_order) {
    bind_instances(draw.gl);
    order_ = backend_order != 0 ? backend_order : depth_order_.sort(draw, size_);
    order_stride_ = backend_order != 0 ? sizeof(std::uint32_t) : sizeof(DepthOrder::Entry);
}

void SortedQuads::bind_keys(GlContext& gl) const {
    gl.bind_buffer_texture(gl::Unit::depth_order, GL_RG32UI, order_, size_, "the sorted particles");
}

void SortedQuads::draw(const GlDraw& draw, std::size_t first, std::size_t end) const {
    // The order replaces the streams as the only vertex input.
    draw.use(sprite_source(variant_));
    bind_instances(draw.gl);
    for (int stream = 0; stream < records::STREAM_COUNT; ++stream) {
        gl::bind_stream(stream, {}, 0, 0);
    }
    glBindBuffer(GL_ARRAY_BUFFER, order_);
    glVertexAttribIPointer(index_attribute, 1, GL_UNSIGNED_INT, static_cast<GLsizei>(order_stride_),
                           gl::offset_pointer(first * order_stride_));
    glVertexAttribDivisor(index_attribute, 1);
    glEnableVertexAttribArray(index_attribute);
    glBindBuffer(GL_ARRAY_BUFFER, 0);
    glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, static_cast<GLsizei>(end - first));
    glDisableVertexAttribArray(index_attribute);
    draw.gl.unbind_buffer_texture(gl::Unit::sprite_instances);
}

}  // namespace mote
