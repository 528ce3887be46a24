// A simulation's particles as GL can draw them, whichever backend holds them.
#pragma once

#include "gl/gl.hpp"
#include "simulation/simulation.hpp"

namespace mote {

class ParticleBindings {
public:
    explicit ParticleBindings(std::shared_ptr<GlContext> context) : gl(std::move(context)) {}

    void set_scene(const SceneView& view);
    /// Makes the jobs' streams readable by GL: where they are, or else in a copy.
    void open(Simulation& simulation, const JobList& list, const SceneView& view);
    [[nodiscard]] GLuint table() const { return table_.buffer(); }
    [[nodiscard]] BufferPlace place(std::size_t emitter, int stream) const;

    /// The program made of the emitter's sight and these files, in use and with the job's records bound.
    /// `rest` gives its other parts, and must be static.
    const gl::Program& use(const Job& job, std::initializer_list<std::string_view> vertex_files,
                           const gl::ProgramSource& rest);

    /// Any program, with the host's shading, in use.
    const gl::Program& use(const gl::ProgramSource& source) const { return activate(shaded(source), source); }

    /// Calls draw(range) for each part of the job's window, with the streams starting at its first slot.
    template <class Draw>
    void for_each_range(const Job& job, const gl::Program& program, GLuint divisor, Draw draw) {
        for (const SlotRange& range : job.live) {
            if (range.count != 0) {
                for (int stream = 0; stream < records::STREAM_COUNT; ++stream) {
                    gl::bind_stream(stream,
                                    contains(drawn_streams, stream) ? place(job.emitter, stream) : BufferPlace{},
                                    range.first, divisor);
                }
                glUniform1i(program.uniform("first_slot"), static_cast<GLint>(range.first));
                draw(range);
            }
        }
    }

    const std::shared_ptr<GlContext> gl;
    SceneView scene;

private:
    void copy(const JobList& list);
    const gl::Program& shaded(gl::ProgramSource source) const;
    const gl::Program& activate(const gl::Program& program, const gl::ProgramSource& source) const;

    Simulation* simulation_ = nullptr;
    bool copied_ = false;  // The streams are in `mirror_`, not in the backend's own buffers.
    gl::Buffer mirror_;
    gl::Table table_;
    std::string shading_;  // that the programs below were made with
    std::map<std::tuple<std::uint32_t, std::string_view, const gl::ProgramSource*>, const gl::Program*> programs_;
};

}  // namespace mote
