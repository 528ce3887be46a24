#include "layers/particle_bindings.hpp"

namespace mote {

void ParticleBindings::set_scene(const SceneView& view) {
    scene = view;
    if (const std::string_view glsl = view.shading != nullptr ? std::string_view(view.shading->glsl) : "";
        shading_ != glsl) {
        shading_ = glsl;
        programs_.clear();
    }
}

void ParticleBindings::open(Simulation& simulation, const JobList& list, const SceneView& view) {
    set_scene(view);
    simulation_ = &simulation;
    const Capabilities capabilities = simulation.backend().capabilities();
    if (capabilities.gl_context != nullptr && capabilities.gl_context != gl.get()) {
        throw InputError("a gl system must be drawn with the Context that it was made with");
    }
    copied_ = !capabilities.gl_streams;
    if (copied_) {
        copy(list);
    }
    simulation.backend().release_to_gl();
    table_.upload(list.table);
}

// The backend writes straight into the mapped buffer.
void ParticleBindings::copy(const JobList& list) {
    const Layout& layout = simulation_->layout();
    mirror_.reserve(layout.entries * sizeof(StreamEntry), GL_STREAM_DRAW);
    glBindBuffer(GL_COPY_WRITE_BUFFER, mirror_);
    const auto unmap = [](StreamEntry* /*mapped*/) { glUnmapBuffer(GL_COPY_WRITE_BUFFER); };
    const std::unique_ptr<StreamEntry, decltype(unmap)> entries(
        static_cast<StreamEntry*>(glMapBufferRange(GL_COPY_WRITE_BUFFER, 0, static_cast<GLsizeiptr>(mirror_.size()),
                                                   GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT)));
    if (!entries) {
        throw OutOfMemory(mirror_.size(), "a mapped OpenGL buffer");
    }
    for (const Job& job : list.jobs) {
        for (int stream = 0; stream < records::STREAM_COUNT; ++stream) {
            for (const SlotRange& range : job.live) {
                if (const EmitterLayout& emitter = layout.emitters[job.emitter];
                    contains(emitter.streams & drawn_streams, stream)) {
                    simulation_->backend().read(
                        job.emitter, stream, range.first,
                        {entries.get() + emitter.stream_offset(stream) + range.first, range.count});
                }
            }
        }
    }
}

BufferPlace ParticleBindings::place(std::size_t emitter, int stream) const {
    if (!copied_) {
        return simulation_->backend().gl_stream(emitter, stream);
    }
    const EmitterLayout& layout = simulation_->layout().emitters[emitter];
    return {layout.has(stream) ? GLuint{mirror_} : 0, layout.stream_offset(stream) * sizeof(StreamEntry)};
}

const gl::Program& ParticleBindings::use(const Job& job, std::initializer_list<std::string_view> vertex_files,
                                         const gl::ProgramSource& rest) {
    const gl::Program*& program = programs_[{job.features & drawn_features(), *std::rbegin(vertex_files), &rest}];
    if (program == nullptr) {
        gl::ProgramSource source = rest;
        source.vertex = gl::particle_vertex_source(job.features) + gl::include(vertex_files);
        program = &shaded(std::move(source));
    }
    table_.bind(job);
    return activate(*program, rest);
}

const gl::Program& ParticleBindings::shaded(gl::ProgramSource source) const {
    if (!source.fragment.empty()) {
        source.fragment = (shading_.empty() ? "" : "#define SHADED\n") + gl::include({"shade.glsl"}) + source.fragment;
        source.host_fragment = shading_;
    }
    return gl->program(source);
}

const gl::Program& ParticleBindings::activate(const gl::Program& program, const gl::ProgramSource& source) const {
    program.use();
    if (!source.fragment.empty() && !shading_.empty() && scene.shading->set_uniforms) {
        scene.shading->set_uniforms(program.name());
    }
    return program;
}

}  // namespace mote
