#include "layers/surfaces.hpp"

#include <algorithm>
#include <glm/gtc/type_ptr.hpp>

namespace mote {
namespace {

gl::ProgramSource surface_source(std::string_view vertex, std::string_view fragment) {
    return {gl::particle_vertex_source(0) + gl::include({vertex}),
            gl::include({"noise.glsl", "framebuffer.glsl", "scene_depth.glsl", "daylight.glsl", fragment})};
}

void set(const gl::Program& program, std::string_view name, const dvec3& value) {
    glUniform3fv(program.uniform(name), 1, glm::value_ptr(glm::vec3(value)));
}

void set(const gl::Program& program, std::string_view name, const Color& color, double fourth) {
    glUniform4fv(program.uniform(name), 1, glm::value_ptr(glm::vec4(to_glm(color), fourth)));
}

const gl::Program& begin(const ParticleBindings& bindings, const gl::ProgramSource& source, const Pose& corner,
                         const dvec3& size, const RenderSettings& daylight) {
    const gl::Program& program = bindings.use(source);
    const glm::dmat4 placement =
        glm::scale(glm::translate(glm::dmat4(1), corner.position) * glm::mat4_cast(corner.rotation), size);
    glUniformMatrix4fv(program.uniform("placement"), 1, GL_FALSE, glm::value_ptr(glm::mat4(placement)));
    set(program, "sun", unit_or(to_glm(daylight.sun), {0, 1, 0}));
    set(program, "sunlight", to_glm(daylight.sunlight));
    set(program, "sky", to_glm(daylight.sky));
    set(program, "haze", daylight.background, daylight.haze);
    glBindVertexArray(bindings.gl->empty_vertex_array);
    return program;
}

void upload(GLint format, GLenum channels, GLenum type, std::size_t width, std::size_t height, const void* texels,
            std::array<bool, 2> wraps) {
    glTexImage2D(GL_TEXTURE_2D, 0, format, static_cast<GLsizei>(width), static_cast<GLsizei>(height), 0, channels, type,
                 texels);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, wraps[0] ? GL_REPEAT : GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, wraps[1] ? GL_REPEAT : GL_CLAMP_TO_EDGE);
}

}  // namespace

void Surfaces::draw_terrain(const ParticleBindings& bindings, const Simulation& simulation,
                            const RenderSettings& daylight) {
    static const gl::ProgramSource source = surface_source("terrain.glsl", "terrain.glsl");
    const Plan& plan = simulation.plan();
    for (std::size_t i = 0; i < plan.colliders.size(); ++i) {
        const Collider& collider = plan.effect.colliders[i];
        const auto* terrain = std::get_if<Terrain>(&collider.type);
        if (terrain == nullptr) {
            continue;
        }
        const std::shared_ptr<const Asset>& asset = plan.colliders[i].heights.asset;
        const gl::Texture& heights = bindings.gl->asset_textures.get({&asset, 1}, [&] {
            gl::Texture texture;
            gl::bind_texture(gl::Unit::source, GL_TEXTURE_2D, texture);
            upload(GL_R32F, GL_RED, GL_FLOAT, asset->grid.columns, asset->grid.rows, asset->words.data(), {});
            return texture;
        });
        gl::bind_texture(gl::Unit::source, GL_TEXTURE_2D, heights);
        const Moment now = simulation.moment();
        const dvec3 size = to_glm(terrain->size);
        const Pose corner = (collider.space == Space::local ? now.pose : Pose{}) *
                            Pose{now.value(collider.position) - size * dvec3(0.5, 0, 0.5)};
        const gl::Program& program = begin(bindings, source, corner, size, daylight);
        set(program, "local_sun",
            glm::conjugate(corner.rotation) * unit_or(to_glm(daylight.sun), {0, 1, 0}) * (size.x / size));
        set(program, "sand", to_glm(terrain->sand));
        set(program, "grass", to_glm(terrain->grass));
        set(program, "rock", to_glm(terrain->rock));
        glDepthMask(GL_TRUE);
        glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, static_cast<GLsizei>(2 * asset->grid.columns),
                              static_cast<GLsizei>(asset->grid.rows - 1));
        glDepthMask(GL_FALSE);
    }
}

void Surfaces::prepare_water(const Simulation& simulation) { simulation.fluid()->fetch_normals(field_); }

void Surfaces::draw_water(const ParticleBindings& bindings, const Simulation& simulation,
                          const RenderSettings& daylight) {
    static const gl::ProgramSource source = surface_source("water.glsl", "water.glsl");
    const Fluid& fluid = *simulation.plan().effect.fluid;
    const FluidFrame frame = simulation.fluid_frame();
    simulation.backend().release_to_gl();
    gl::bind_texture(gl::Unit::source, GL_TEXTURE_2D, normals_ ? *normals_ : normals_.emplace());
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, field_.buffer);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, static_cast<GLint>(field_.row_words));
    upload(GL_RG16, GL_RG, GL_UNSIGNED_SHORT, static_cast<std::size_t>(frame.cells.x),
           static_cast<std::size_t>(frame.cells.y), field_.buffer != 0 ? nullptr : field_.words.data(),
           {fluid.sides[0] == Side::periodic, fluid.sides[2] == Side::periodic});
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    gl::bind_texture(gl::Unit::scene_depth, GL_TEXTURE_2D, bindings.scene.depth_texture);
    const gl::Program& program = begin(bindings, source, frame.world * Pose{{0, 0, frame.cell / 2}},
                                       {frame.cells.x * frame.cell, frame.cells.y * frame.cell, 1}, daylight);
    set(program, "water", fluid.surface.color, fluid.surface.clarity);
    glUniform1i(program.uniform("has_scene"), bindings.scene.depth_texture != 0 ? 1 : 0);
    glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
}

}  // namespace mote
