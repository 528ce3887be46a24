// Ribbons are strips that follow particles, through copies of their positions that are taken as frames are drawn.
#include "layers/sorted_quads.hpp"
#include "raster/canvas.hpp"
#include "raster/ribbon_clock.hpp"

namespace mote {
namespace {

// Copies the job's live positions into a ribbon history, in which slot 0 goes to `first_entry`.
void copy_positions(const ParticleBindings& bindings, const Job& job, GLuint buffer, std::size_t first_entry) {
    const BufferPlace source = bindings.stream_place(job.emitter, records::STREAM_POSITION);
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

// The positions are copied from one GL buffer to another, so ribbons need no work from the backends.
class GlRibbons final : public GlLayer {
public:
    void draw(const GlDraw& draw) override {
        static const gl::ProgramSource source{gl::include({"ribbon_section.glsl", "ribbons.glsl"}),
                                              gl::include({"ribbons.glsl"})};
        record(draw);
        for_each_range(draw, source, [](const SlotRange& range, std::size_t segments) {
            glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, static_cast<GLsizei>(2 * segments + 2),
                                  static_cast<GLsizei>(range.count));
        });
    }

    std::size_t begin_capture(const GlDraw& draw) override {
        record(draw);
        std::size_t segments = 0;
        for (const Job& job : draw.list.jobs) {
            segments += slot_count(job.live) * histories_.at(job.emitter).clock.snapshots().size();
        }
        return segments;
    }

    void capture(const GlDraw& draw, SortedQuads& quads) override {
        static const gl::ProgramSource source =
            SortedQuads::capture_source({"ribbon_section.glsl", "capture_ribbons.vert"});
        quads.require(with_untextured_shapes);
        for_each_range(draw, source, [&](const SlotRange& range, std::size_t segments) {
            quads.capture_instanced(range.count, segments);
        });
    }

private:
    static std::size_t capacity_of(const GlDraw& draw, const Job& job) {
        return draw.simulation.layout().emitters[job.emitter].capacity;
    }

    static std::size_t history_entries(const GlDraw& draw, const Job& job) {
        return RibbonClock::history_length(draw.simulation, job.emitter) * capacity_of(draw, job);
    }

    // Advances each job's clock, and copies its positions if a recording is due.
    void record(const GlDraw& draw) {
        for (const Job& job : draw.list.jobs) {
            auto& [clock, positions] = histories_[job.emitter];
            positions.reserve(history_entries(draw, job) * sizeof(StreamEntry), GL_DYNAMIC_COPY);
            if (const std::optional<std::size_t> history_index =
                    clock.advance(draw.simulation, job.emitter, draw.view.since_step)) {
                copy_positions(draw.particles, job, positions, *history_index * capacity_of(draw, job));
            }
        }
    }

    // Calls run(range, segments in each ribbon) for each live range, with one instance for each particle.
    template <class Run>
    void for_each_range(const GlDraw& draw, const gl::ProgramSource& source, Run run) const {
        for (const Job& job : draw.list.jobs) {
            const auto& [clock, positions] = histories_.at(job.emitter);
            const std::size_t segments = clock.snapshots().size();
            const gl::Program& program = draw.use(source, job.features);
            draw.gl.bind_buffer_texture(gl::Unit::ribbon_history, GL_RGBA32UI, positions, history_entries(draw, job),
                                        "the ribbons");
            glUniform1i(program.uniform("snapshot_count"), static_cast<GLint>(segments));
            glUniform3fv(program.uniform("snapshots"), static_cast<GLsizei>(2 * segments),
                         &clock.snapshots()[0].history_index);
            glUniform1f(program.uniform("duration"), clock.duration());
            draw.particles.for_each_range(job, program, 1, [&](const SlotRange& range) { run(range, segments); });
        }
        draw.gl.unbind_buffer_texture(gl::Unit::ribbon_history);
    }

    struct History {
        RibbonClock clock;
        gl::Buffer positions;
    };

    std::map<std::size_t, History> histories_;  // By emitter.
};

class CpuRibbons final : public CpuLayer {
public:
    void add_to(Canvas& canvas, const LayerInput& input, const float* /*depths*/) override {
        canvas.add_ribbons(input.simulation, input.simulation.backend().host_slices(input.list), histories_,
                           input.view);
    }

private:
    std::map<std::size_t, RibbonHistory> histories_;  // By emitter.
};

}  // namespace

extern const LayerType ribbons_layer{
    .name = "ribbons",
    .draws_emitter = [](const Emitter& emitter, RendererKind /*kind*/) { return emitter.ribbon.duration > 0; },
    .sorting = Sorting::by_segment,
    .cpu_can_draw = [](const Emitter& /*emitter*/) { return true; },
    .make_gl = make_layer<GlRibbons>,
    .make_cpu = make_layer<CpuRibbons>,
};

}  // namespace mote
