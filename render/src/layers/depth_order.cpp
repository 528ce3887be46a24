#include "layers/depth_order.hpp"

#include <algorithm>

namespace mote {

GLuint DepthOrder::sort(const GlDraw& draw, std::size_t count) {
    static const gl::ProgramSource keys{
        .vertex = gl::include({"sprite_instance.glsl", "captured_instances.glsl", "depth_keys.vert"}),
        .captured = {"mote_order_entry"}};
    entries_.reserve(count * sizeof(Entry), GL_DYNAMIC_COPY);
    glBindVertexArray(draw.gl.empty_vertex_array);
    draw.use(keys);
    gl::capture_into(entries_, 0, count, sizeof(Entry));
    glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, 0);
    // Software GL has no pipeline to stall, and runs the merges many times slower than the host sorts.
    draw.gl.info.software ? sort_on_host(count) : merge_on_gpu(draw.gl, count);
    return entries_;
}

void DepthOrder::merge_on_gpu(GlContext& gl, std::size_t count) {
    static const gl::ProgramSource source{.vertex = gl::include({"merge_runs.vert"}), .captured = {"mote_order_entry"}};
    spare_.reserve(count * sizeof(Entry), GL_DYNAMIC_COPY);
    const gl::Program& program = gl.program(source);
    program.use();
    glUniform1i(program.uniform("entry_count"), static_cast<GLint>(count));
    for (std::size_t run = 1; run < count; run *= 2) {
        gl.bind_buffer_texture(gl::Unit::depth_order, GL_RG32UI, entries_, count, "the sorted particles");
        glUniform1i(program.uniform("run_length"), static_cast<GLint>(run));
        gl::capture_into(spare_, 0, count, sizeof(Entry));
        std::swap(entries_, spare_);
    }
    gl.unbind_buffer_texture(gl::Unit::depth_order);
}

void DepthOrder::sort_on_host(std::size_t count) {
    unsorted_.resize(count);
    sorted_.resize(count);
    entries_.read(0, unsorted_.data(), count * sizeof(Entry));
    const std::span<const std::uint32_t> order = radix_sort_.sort<3>(count, [&](const auto& add) {
        for (const Entry& entry : unsorted_) {
            add(entry.key, entry.index);
        }
    });
    std::ranges::transform(order, sorted_.begin(), [&](std::uint32_t index) { return unsorted_[index]; });
    entries_.write(0, sorted_.data(), count * sizeof(Entry));
}

}  // namespace mote
