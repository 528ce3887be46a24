#include "draw/ribbons.hpp"

namespace mote {

void Ribbons::record(History& history, const Stage& stage, const Job& job, double time, double interval) {
    const std::size_t places = history.times.size();
    if (history.taken != 0 && time < history.times[(history.taken - 1) % places] + interval * (1 - 1e-6)) {
        return;
    }
    const std::size_t place = history.taken++ % places;
    history.times[place] = time;
    const gl::StreamPlace source = stage.place(job.emitter, records::STREAM_POSITION);
    glBindBuffer(GL_COPY_READ_BUFFER, source.buffer);
    glBindBuffer(GL_COPY_WRITE_BUFFER, history.positions);
    for (const SlotRange& range : job.window) {
        glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER,
                            static_cast<GLintptr>(source.offset + range.first * sizeof(Entry)),
                            static_cast<GLintptr>((place * history.capacity + range.first) * sizeof(Entry)),
                            static_cast<GLsizeiptr>(range.count * sizeof(Entry)));
    }
    glBindBuffer(GL_COPY_READ_BUFFER, 0);
}

void Ribbons::draw(Stage& stage, const Simulation& simulation, const Pass& pass, float lead) {
    static const gl::ProgramSource shading{.fragment = gl::include({"ribbons.frag"})};
    if (std::exchange(run_, simulation.run()) != simulation.run()) {
        histories_.clear();
    }
    const double now = simulation.elapsed();
    for (const Job& job : pass.jobs) {
        const Ribbon& ribbon = simulation.plan().effect.emitters[job.emitter].ribbon;
        History& history = histories_[job.emitter];
        const std::uint32_t capacity = simulation.layout().emitters[job.emitter].capacity;
        const auto places = static_cast<std::size_t>(ribbon.segments) + 1;
        if (history.capacity != capacity || history.times.size() != places) {
            history.positions.allocate(places * capacity * sizeof(Entry), GL_DYNAMIC_COPY);
            history.times.resize(places);
            history.taken = 0;
            history.capacity = capacity;
        }
        record(history, stage, job, now, ribbon.duration / static_cast<double>(ribbon.segments));
        // Newest first, up to the first that is older than the ribbon.
        std::array<std::array<float, 2>, 66> snapshots{};
        std::size_t count = 0;
        for (double age = 0; count < std::min(history.taken, places) && age < ribbon.duration; ++count) {
            const std::size_t place = (history.taken - 1 - count) % places;
            age = now - history.times[place] + lead;
            snapshots.at(count) = {static_cast<float>(place), narrow(age)};
        }
        const gl::Program& program = stage.use(job, {"ribbons.vert"}, shading);
        stage.gl->bind_buffer_texture(gl::Unit::history, GL_RGBA32UI, history.positions, places * capacity,
                                      "the ribbons");
        glUniform1i(program.uniform("snapshot_count"), static_cast<GLint>(count));
        glUniform2fv(program.uniform("snapshots"), static_cast<GLsizei>(count), snapshots[0].data());
        glUniform1f(program.uniform("duration"), narrow(ribbon.duration));
        stage.for_each_range(job, program, 1, [&](const SlotRange& range) {
            glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, static_cast<GLsizei>(2 * count + 2),
                                  static_cast<GLsizei>(range.count));
        });
    }
    stage.gl->unbind_buffer_texture(gl::Unit::history);
}

}  // namespace mote
