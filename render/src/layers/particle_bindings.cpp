#include "layers/particle_bindings.hpp"

namespace mote {

void ParticleBindings::upload(const GlContext& gl, Simulation& simulation, const JobList& list) {
    simulation_ = &simulation;
    const Capabilities capabilities = simulation.backend().capabilities();
    if (capabilities.gl_context != nullptr && capabilities.gl_context != &gl) {
        throw InputError("a gl system must be drawn with the Context that it was made with");
    }
    copied_ = !capabilities.gl_streams;
    if (copied_ && !list.jobs.empty()) {
        copy_streams(list);
    }
    table_.upload(list.table);
}

// Has the backend write the jobs' live ranges directly into the mapped staging buffer.
void ParticleBindings::copy_streams(const JobList& list) {
    const Layout& layout = simulation_->layout();
    staged_.assign(layout.emitters.size(), {});
    std::size_t total = 0;
    for (const Job& job : list.jobs) {
        EmitterLayout& emitter = staged_[job.emitter] = layout.emitters[job.emitter];
        emitter.streams &= drawn_streams;
        emitter.offset = total;
        total += emitter.entries();
    }
    staging_.reserve(total * sizeof(StreamEntry), GL_STREAM_DRAW);
    glBindBuffer(GL_COPY_WRITE_BUFFER, staging_);
    const auto unmap = [](StreamEntry* /*mapped*/) { glUnmapBuffer(GL_COPY_WRITE_BUFFER); };
    const std::unique_ptr<StreamEntry, decltype(unmap)> entries(
        static_cast<StreamEntry*>(glMapBufferRange(GL_COPY_WRITE_BUFFER, 0, static_cast<GLsizeiptr>(staging_.size()),
                                                   GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT)));
    if (!entries) {
        throw OutOfMemory(staging_.size(), "a mapped OpenGL buffer");
    }
    for (const Job& job : list.jobs) {
        for (int stream = 0; stream < records::STREAM_COUNT; ++stream) {
            for (const SlotRange& range : job.live) {
                if (const EmitterLayout& emitter = staged_[job.emitter]; emitter.has(stream)) {
                    simulation_->backend().read(
                        job.emitter, stream, range.first,
                        {entries.get() + emitter.stream_offset(stream) + range.first, range.count});
                }
            }
        }
    }
}

BufferPlace ParticleBindings::stream_place(std::size_t emitter, int stream) const {
    if (!copied_) {
        return simulation_->backend().gl_stream(emitter, stream);
    }
    const EmitterLayout& layout = staged_[emitter];
    return {layout.has(stream) ? GLuint{staging_} : 0, layout.stream_offset(stream) * sizeof(StreamEntry)};
}

void ParticleBindings::bind_streams(const Job& job, std::uint32_t first_slot, GLuint divisor) const {
    for (int stream = 0; stream < records::STREAM_COUNT; ++stream) {
        gl::bind_stream(stream, contains(drawn_streams, stream) ? stream_place(job.emitter, stream) : BufferPlace{},
                        first_slot, divisor);
    }
}

}  // namespace mote
