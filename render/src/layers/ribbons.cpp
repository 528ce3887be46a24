#include "layers/ribbons.hpp"

namespace mote {
namespace {

void copy_positions(const ParticleBindings& bindings, const Job& job, GLuint buffer, std::size_t first_entry) {
    const BufferPlace source = bindings.place(job.emitter, records::STREAM_POSITION);
    glBindBuffer(GL_COPY_READ_BUFFER, source.buffer);
    glBindBuffer(GL_COPY_WRITE_BUFFER, buffer);
    for (const SlotRange& range : job.live) {
        glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER,
                            static_cast<GLintptr>(source.offset + range.first * sizeof(StreamEntry)),
                            static_cast<GLintptr>((first_entry + range.first) * sizeof(StreamEntry)),
                            static_cast<GLsizeiptr>(range.count * sizeof(StreamEntry)));
    }
    glBindBuffer(GL_COPY_READ_BUFFER, 0);
}

}  // namespace

void Ribbons::draw(ParticleBindings& bindings, const Simulation& simulation, const JobList& list, float since_step) {
    static const gl::ProgramSource shading{.fragment = gl::include({"ribbons.glsl"})};
    for (const Job& job : list.jobs) {
        auto& [clock, positions] = histories_[job.emitter];
        const std::size_t capacity = simulation.layout().emitters[job.emitter].capacity;
        const std::size_t entries = RibbonClock::places(simulation, job.emitter) * capacity;
        positions.reserve(entries * sizeof(StreamEntry), GL_DYNAMIC_COPY);
        if (const std::optional<std::size_t> place = clock.advance(simulation, job.emitter, since_step)) {
            copy_positions(bindings, job, positions, *place * capacity);
        }
        const auto count = static_cast<GLsizei>(clock.snapshots().size());
        const gl::Program& program = bindings.use(job, {"ribbons.glsl"}, shading);
        bindings.gl->bind_buffer_texture(gl::Unit::history, GL_RGBA32UI, positions, entries, "the ribbons");
        glUniform1i(program.uniform("snapshot_count"), count);
        glUniform3fv(program.uniform("snapshots"), count, &clock.snapshots()[0].place);
        glUniform1f(program.uniform("duration"), clock.duration());
        bindings.for_each_range(job, program, 1, [&](const SlotRange& range) {
            glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 2 * count + 2, static_cast<GLsizei>(range.count));
        });
    }
    bindings.gl->unbind_buffer_texture(gl::Unit::history);
}

}  // namespace mote
