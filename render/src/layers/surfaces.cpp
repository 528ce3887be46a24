#include "layers/surfaces.hpp"

#include <glm/gtc/type_ptr.hpp>

namespace mote {

gl::ProgramSource surface_source(std::string_view file) {
    return {gl::include({file}),
            gl::include({"noise.glsl", "framebuffer.glsl", "scene_depth.glsl", "daylight.glsl", file})};
}

void set_uniform(const gl::Program& program, std::string_view name, const dvec3& value) {
    glUniform3fv(program.uniform(name), 1, glm::value_ptr(glm::vec3(value)));
}

void set_uniform(const gl::Program& program, std::string_view name, const Color& color, double w) {
    glUniform4fv(program.uniform(name), 1, glm::value_ptr(glm::vec4(to_glm(color), w)));
}

const gl::Program& use_surface_program(const GlDraw& draw, const gl::ProgramSource& source, const Pose& corner,
                                       const dvec3& size) {
    const RenderSettings& daylight = draw.daylight;
    const gl::Program& program = draw.use(source);
    const glm::dmat4 model_matrix = glm::scale(
        glm::translate(glm::dmat4(1), corner.position - widen(draw.view.origin)) * glm::mat4_cast(corner.rotation),
        size);
    glUniformMatrix4fv(program.uniform("model_matrix"), 1, GL_FALSE, glm::value_ptr(glm::mat4(model_matrix)));
    set_uniform(program, "sun", sun_direction(daylight));
    set_uniform(program, "sunlight", to_glm(daylight.sunlight));
    set_uniform(program, "sky", to_glm(daylight.sky));
    set_uniform(program, "haze", daylight.background, daylight.haze);
    return program;
}

void upload_surface_texture(GLint format, GLenum channels, GLenum type, std::size_t width, std::size_t height,
                            const void* texels, std::array<bool, 2> wraps) {
    glTexImage2D(GL_TEXTURE_2D, 0, format, static_cast<GLsizei>(width), static_cast<GLsizei>(height), 0, channels, type,
                 texels);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, wraps[0] ? GL_REPEAT : GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, wraps[1] ? GL_REPEAT : GL_CLAMP_TO_EDGE);
}

}  // namespace mote
