#pragma once

#include "gl/gl.hpp"
#include "simulation/simulation.hpp"

namespace mote {

/// Gives GL a system's streams and records, whichever backend holds them.
class ParticleBindings {
public:
    /// Uploads the table, and copies the jobs' streams into a GL buffer unless the backend has them in one already.
    void upload(const GlContext& gl, Simulation& simulation, const JobList& list);

    [[nodiscard]] const gl::Table& table() const { return table_; }
    /// Returns where a stream lies. The buffer is 0 if the emitter lacks the stream.
    [[nodiscard]] BufferPlace stream_place(std::size_t emitter, int stream) const;

    /// Calls draw(range) for each of the job's live ranges, with the vertex attributes starting at its first slot.
    /// `divisor` is 0 for one vertex per particle, and 1 for one instance per particle.
    template <class Draw>
    void for_each_range(const Job& job, const gl::Program& program, GLuint divisor, Draw draw) const {
        table_.bind(job);
        for (const SlotRange& range : job.live) {
            if (range.count != 0) {
                bind_streams(job, range.first, divisor);
                glUniform1i(program.uniform("first_slot"), static_cast<GLint>(range.first));
                draw(range);
            }
        }
    }

private:
    void copy_streams(const JobList& list);
    void bind_streams(const Job& job, std::uint32_t first_slot, GLuint divisor) const;

    Simulation* simulation_ = nullptr;
    bool copied_ = false;  // The streams are in `staging_`, not in the backend's own buffers.
    gl::Buffer staging_;
    std::vector<EmitterLayout>
        staged_;  // Where they lie in it. It has room only for the drawn streams of the emitters that were copied.
    gl::Table table_;
};

}  // namespace mote
