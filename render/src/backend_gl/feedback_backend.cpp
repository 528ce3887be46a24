#include "backend_gl/feedback_backend.hpp"

#include <algorithm>

namespace mote {
namespace {

using gl::Unit;

// OpenGL 3.3 guarantees only four separate feedback outputs. An emitter with more streams is stepped once for each
// group of four.
constexpr std::size_t max_feedback_outputs = 4;
constexpr std::array parent_units{Unit::parent_position, Unit::parent_velocity, Unit::parent_color};

void copy_slots(GLuint from, GLuint to, const LiveRanges& ranges) {
    glBindBuffer(GL_COPY_READ_BUFFER, from);
    glBindBuffer(GL_COPY_WRITE_BUFFER, to);
    for (const SlotRange& range : ranges) {
        if (range.count != 0) {
            const auto offset = static_cast<GLintptr>(range.first * sizeof(StreamEntry));
            glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, offset, offset,
                                static_cast<GLsizeiptr>(range.count * sizeof(StreamEntry)));
        }
    }
    glBindBuffer(GL_COPY_READ_BUFFER, 0);
    glBindBuffer(GL_COPY_WRITE_BUFFER, 0);
}

}  // namespace

BackendStatus FeedbackBackend::status() const {
    return {BackendKind::gl, "gl", gl_->info.renderer, "OpenGL " + gl_->info.version, ""};
}

void FeedbackBackend::allocate(const Layout& layout) {
    const GlContext::StateGuard guard(*gl_);
    if (gl_->info.software) {
        check_host_memory(2 * layout.entries * sizeof(StreamEntry));
    }
    std::vector<EmitterState> emitters(layout.emitters.size());
    for (std::size_t i = 0; i < emitters.size(); ++i) {
        emitters[i].layout = layout.emitters[i];
        for (int stream = 0; stream < records::STREAM_COUNT && layout.emitters[i].capacity != 0; ++stream) {
            if (layout.emitters[i].has(stream)) {
                emitters[i].streams.push_back(stream);
                for (gl::Buffer& buffer : emitters[i].buffers[stream]) {
                    buffer.allocate(layout.emitters[i].capacity * sizeof(StreamEntry), GL_DYNAMIC_COPY);
                }
            }
        }
    }
    // Only the current buffer of each pair needs clearing, because a pass writes every slot of the other buffer that is
    // later read. The exception is the counts of dropped births, which are read from slots that are not live.
    const std::vector<StreamEntry> zeros(std::min<std::size_t>(layout.entries, 65536));
    for (EmitterState& emitter : emitters) {
        for (const auto& [stream, pair] : emitter.buffers) {
            for (const gl::Buffer& buffer : std::span(pair).first(stream == records::STREAM_DROPS ? 2 : 1)) {
                for (std::size_t at = 0; at < buffer.size(); at += std::span(zeros).size_bytes()) {
                    buffer.write(at, zeros.data(), std::min(std::span(zeros).size_bytes(), buffer.size() - at));
                }
            }
        }
    }
    emitters_ = std::move(emitters);
}

void FeedbackBackend::configure(std::span<const std::uint32_t> assets, int /*registers*/) {
    const GlContext::StateGuard guard(*gl_);
    assets_ = assets;
    asset_buffer_.allocate(assets.size_bytes() + sizeof(std::uint32_t), GL_STATIC_DRAW);
    asset_buffer_.write(0, assets.data(), assets.size_bytes());
    for (EmitterState& emitter : emitters_) {
        emitter.programs.clear();
    }
    for (const auto& program : std::exchange(programs_, {})) {
        gl_->programs.mark_replaced(*program);
    }
}

void FeedbackBackend::wait() {
    gl_->check_current();
    glFinish();
}

BufferPlace FeedbackBackend::gl_stream(std::size_t emitter, int stream) const {
    const auto found = emitters_[emitter].buffers.find(stream);
    return {found == emitters_[emitter].buffers.end() ? 0 : GLuint{found->second.at(emitters_[emitter].current)}, 0};
}

void FeedbackBackend::run(const Pass& pass) {
    const GlContext::StateGuard guard(*gl_);
    const GlContext::RasterizerDiscard discard(*gl_);
    gl_->set_draw_block(nullptr, 0);
    table_.upload(pass.table);
    gl_->bind_buffer_texture(Unit::table, GL_R32UI, table_.buffer(), pass.table.size(),
                             "the emitters and their bursts");
    gl_->bind_buffer_texture(Unit::assets, GL_R32UI, asset_buffer_, assets_.size(), "the effect's files");
    if (pass.fluid.nodes != nullptr) {
        fluid_node_buffer_.replace(pass.fluid.nodes, pass.fluid.count * sizeof(StreamEntry));
        gl_->bind_buffer_texture(Unit::fluid_node_buffer, GL_RGBA32UI, fluid_node_buffer_, pass.fluid.count,
                                 "the fluid's cells");
    }
    if (pass.fluid.heat_and_light != nullptr) {
        fluid_look_buffer_.replace(pass.fluid.heat_and_light, pass.fluid.count * sizeof(std::uint32_t));
        gl_->bind_buffer_texture(Unit::fluid_look_buffer, GL_R32UI, fluid_look_buffer_, pass.fluid.count,
                                 "the fluid's cells");
    }
    glBindVertexArray(gl_->vertex_array);
    for (const Phase& phase : pass.phases) {
        for (const Job& job : phase.jobs) {
            run_job(pass.table, job, phase.kernel);
        }
    }
    glBindVertexArray(0);
}

// Steps one emitter from its current buffers into the others. It then swaps them or, if only some of the live slots can
// change, copies those back.
void FeedbackBackend::run_job(std::span<const std::uint32_t> table, const Job& job, Kernel kernel) {
    EmitterState& emitter = emitters_[job.emitter];
    // Bind the inputs: the records, the emitter's streams and, for a sub-emitter, its parent's event streams.
    table_.bind(job);
    for (int stream = 0; stream < records::STREAM_COUNT; ++stream) {
        gl::bind_stream(stream, gl_stream(job.emitter, stream), 0, 0);
    }
    const bool child = (job.features & records::IS_CHILD) != 0;
    for (int part = 0; part < 3 && child; ++part) {
        const int event = records::record_at<records::EmitterRecord>(&table[job.emitter_at]).link.stream;
        gl_->bind_buffer_texture(parent_units.at(static_cast<std::size_t>(part)), GL_RGBA32UI,
                                 gl_stream(emitter.layout.parent, event + part).buffer,
                                 emitters_[emitter.layout.parent].layout.capacity, "a sub-emitter's parents");
    }

    // Run the kernel over the slots that can change, once for each group of outputs. Programs are compiled on first
    // use.
    std::vector<const gl::Program*>& programs = emitter.programs[{kernel, job.features}];
    for (std::size_t group = 0; group * max_feedback_outputs < emitter.streams.size(); ++group) {
        const std::span remaining = std::span(emitter.streams).subspan(group * max_feedback_outputs);
        const std::span outputs = remaining.first(std::min(remaining.size(), max_feedback_outputs));
        if (programs.size() == group) {
            const gl::ProgramSource source = gl::step_source(table, job, emitter.layout, assets_, outputs, kernel);
            programs.push_back(programs_.insert(gl_->programs.step(source)).first->get());
        }
        programs[group]->use();
        for (const SlotRange& range : job.changing) {
            for (GLuint i = 0; i < outputs.size() && range.count != 0; ++i) {
                glBindBufferRange(GL_TRANSFORM_FEEDBACK_BUFFER, i, emitter.buffers[outputs[i]].at(1 - emitter.current),
                                  static_cast<GLintptr>(range.first * sizeof(StreamEntry)),
                                  static_cast<GLsizeiptr>(range.count * sizeof(StreamEntry)));
            }
            if (range.count != 0) {
                gl::capture(static_cast<GLint>(range.first), static_cast<GLsizei>(range.count));
            }
        }
        // Unbind the outputs, so that they are not still bound for a group with fewer outputs, or while a sub-emitter
        // reads them.
        for (GLuint i = 0; i < outputs.size(); ++i) {
            glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, i, 0);
        }
    }
    for (std::size_t part = 0; part < 3 && child; ++part) {
        gl_->unbind_buffer_texture(parent_units.at(part));
    }
    if (slot_count(job.changing) == slot_count(job.live)) {
        emitter.current = 1 - emitter.current;
        return;
    }
    for (const auto& [stream, pair] : emitter.buffers) {
        copy_slots(pair.at(1 - emitter.current), pair.at(emitter.current), job.changing);
    }
}

void FeedbackBackend::read(std::size_t emitter, int stream, std::uint32_t first, std::span<StreamEntry> entries) {
    const GlContext::StateGuard guard(*gl_);
    emitters_[emitter]
        .buffers.at(stream)
        .at(emitters_[emitter].current)
        .read(first * sizeof(StreamEntry), entries.data(), entries.size_bytes());
}

void FeedbackBackend::write(std::size_t emitter, int stream, std::uint32_t first,
                            std::span<const StreamEntry> entries) {
    const GlContext::StateGuard guard(*gl_);
    emitters_[emitter]
        .buffers.at(stream)
        .at(emitters_[emitter].current)
        .write(first * sizeof(StreamEntry), entries.data(), entries.size_bytes());
}

}  // namespace mote
