// Draws the particles as green squares with the host's own shader, which reads Mote's buffers directly.
#include <cstdio>
#include <mote/mote.hpp>

#include "host.hpp"

int main() try {
    Host host("Mote's buffers");
    const GLuint program = Host::link(mote::vertex_glsl() + R"(
        out float fade;
        void main() {
            mote_Vertex particle = mote_vertex(gl_VertexID);
            fade = particle.color.a;
            gl_Position = particle.alive ? camera * vec4(particle.position, 1) : vec4(0, 0, 2, 1);
        })",
                                      "in float fade; out vec4 color; void main() { color = vec4(0, fade, 0, 1); }");
    glUniformBlockBinding(program, glGetUniformBlockIndex(program, "mote_EmitterBlock"), 0);
    glPointSize(2);

    const mote::Context context = mote::Context::current();
    mote::System sparks = mote::create_system(mote::load_preset("fountain"), {mote::BackendKind::gl}, context);
    while (host.next_frame()) {
        sparks.advance(host.seconds);
        host.use(program);
        for (const mote::EmitterBuffers& emitter : mote::gl_buffers(context, sparks)) {
            // Bind stream i as the uvec4 attribute at location i, where mote_vertex() reads it.
            for (GLuint i = 0; i < emitter.streams.size(); ++i) {
                glDisableVertexAttribArray(i);
                if (emitter.streams[i].buffer != 0) {
                    glBindBuffer(GL_ARRAY_BUFFER, emitter.streams[i].buffer);
                    glVertexAttribIPointer(i, 4, GL_UNSIGNED_INT, 16,
                                           reinterpret_cast<const void*>(emitter.streams[i].offset));
                    glEnableVertexAttribArray(i);
                }
            }
            glBindBufferRange(GL_UNIFORM_BUFFER, 0, emitter.block.buffer, static_cast<GLintptr>(emitter.block.offset),
                              static_cast<GLsizeiptr>(emitter.block_bytes));
            // Draw the slots that may be alive. The vertex shader moves dead particles outside the clip volume.
            for (const mote::SlotRange& range : emitter.ranges) {
                glDrawArrays(GL_POINTS, static_cast<GLint>(range.first), static_cast<GLsizei>(range.count));
            }
        }
    }
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
