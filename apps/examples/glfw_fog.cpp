// Draws Mote in a GLFW host that has its own GLEW. A wall hides part of a fountain, and the host's fog dims the sparks.
#include <cstdio>
#include <mote/mote.hpp>

#include "host.hpp"

int main() try {
    Host host("Mote in GLFW");
    const GLuint wall = Host::link(
        "void main() { gl_Position = camera * vec4(-3 * (gl_VertexID & 1), 1.1 * (gl_VertexID >> 1), 2.5, 1); }",
        "out vec4 color; void main() { color = vec4(0.1, 0.3, 0.2, 1); }");
    // Mote calls mote_shade() in its shaders, and calls the lambda so that the host can set the uniforms.
    const mote::Shading fog{
        "uniform float density;\n"
        "const vec3 eye = vec3(0, 1.2, 5);\n"
        "vec4 mote_shade(vec4 color, vec3 position) { return color * exp(-density * distance(position, eye)); }",
        [](unsigned program) { glUniform1f(glGetUniformLocation(program, "density"), 0.25F); }};
    const auto draw_scene = [&] {
        glClearColor(0.1F, 0.12F, 0.16F, 1);
        glEnable(GL_DEPTH_TEST);
        host.use(wall);
        glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    };

    const mote::Context context = mote::Context::current();
    mote::System sparks = mote::create_system(mote::load_preset("fountain"), {}, context);
    mote::SceneView scene{.view = &host.view[0][0], .projection = &host.projection[0][0], .shading = &fog};
    while (host.next_frame()) {
        draw_scene();
        sparks.advance(host.seconds);
        mote::draw(context, sparks, scene);
    }
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
