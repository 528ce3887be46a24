// Sprites are textured quads. They are instanced straight from the streams, unless the scene is sorted by depth.
#include <fmt/format.h>

#include "effect/queries.hpp"
#include "layers/sorted_quads.hpp"
#include "raster/canvas.hpp"

namespace mote {
namespace {

void request_textures(const GlDraw& draw) {
    const Plan& plan = draw.simulation.plan();
    for (const Job& job : draw.list.jobs) {
        if (plan.emitters[job.emitter].host_texture < 0) {
            draw.gl.sprite_textures.request(plan, job.emitter);
        }
    }
}

// Binds the sprites' textures and the scene's depth, and returns the variant of the shader that the jobs need.
SpriteVariant bind_textures(const GlDraw& draw) {
    SpriteVariant variant = draw.scene.depth_texture != 0 ? with_softness : 0;
    draw.gl.sprite_textures.bind();
    gl::bind_texture(gl::Unit::scene_depth, GL_TEXTURE_2D, draw.scene.depth_texture);
    for (const Job& job : draw.list.jobs) {
        const EmitterPlan& emitter = draw.simulation.plan().emitters[job.emitter];
        variant |= emitter.columns * emitter.rows > 1 ? with_flipbooks : 0;
        if (const int host = emitter.host_texture; host >= 0) {
            const GLuint texture = draw.scene.textures.at(static_cast<std::size_t>(host));
            if (texture == 0) {
                throw InputError(fmt::format(
                    "a sprite uses the texture host:{0}, which the host has not given; set SceneView::textures[{0}]",
                    host));
            }
            gl::bind_texture(static_cast<gl::Unit>(static_cast<int>(gl::Unit::host0) + host), GL_TEXTURE_2D, texture);
            variant |= with_host_textures;
        }
    }
    return variant;
}

// Puts the program for one job in use, and tells it where the emitter's cells lie. make_sprite_instance.glsl describes
// the uniforms.
const gl::Program& use_for_job(const GlDraw& draw, const gl::ProgramSource& source, const Job& job) {
    const gl::Program& program = draw.use(source, job.features);
    const EmitterPlan& emitter = draw.simulation.plan().emitters[job.emitter];
    const auto columns = static_cast<GLint>(emitter.columns);
    if (emitter.host_texture >= 0) {
        glUniform4i(program.uniform("atlas_corner"), 0, 0, -1 - emitter.host_texture, columns);
        glUniform4i(program.uniform("atlas_cell"), 1, 1, columns, static_cast<GLint>(emitter.rows));
        return program;
    }
    const auto& [grid, corner] = draw.gl.sprite_textures.place_of(draw.simulation.plan(), job.emitter);
    glUniform4i(program.uniform("atlas_corner"), corner.x, corner.y, corner.z, columns);
    glUniform4i(program.uniform("atlas_cell"), grid.stride.x, grid.stride.y, grid.cell.x, grid.cell.y);
    glUniform1i(program.uniform("atlas_max_level"), grid.max_level);
    return program;
}

class GlSprites final : public GlLayer {
public:
    void draw(const GlDraw& draw) override {
        request_textures(draw);
        const gl::ProgramSource& source = sprite_source(bind_textures(draw));
        for (const Job& job : draw.list.jobs) {
            draw.particles.for_each_range(job, use_for_job(draw, source, job), 1, [](const SlotRange& range) {
                glDrawArraysInstanced(GL_TRIANGLE_STRIP, 0, 4, static_cast<GLsizei>(range.count));
            });
        }
    }

    // A new texture may move the others, so all of a scene's are requested before any place is captured.
    std::size_t begin_capture(const GlDraw& draw) override {
        request_textures(draw);
        return draw.list.live_slots();
    }

    void capture(const GlDraw& draw, SortedQuads& quads) override {
        static const gl::ProgramSource source =
            SortedQuads::capture_source({"make_sprite_instance.glsl", "capture_sprites.vert"});
        quads.require(bind_textures(draw));
        for (const Job& job : draw.list.jobs) {
            draw.particles.for_each_range(job, use_for_job(draw, source, job), 0,
                                          [&](const SlotRange& range) { quads.capture(range.count); });
        }
    }
};

class CpuSprites final : public CpuLayer {
public:
    void add_to(Canvas& canvas, const LayerInput& input, const float* depths) override {
        canvas.add_sprites(input.simulation.plan(), input.simulation.backend().host_slices(input.list), false,
                           input.view, depths);
    }
};

}  // namespace

extern const LayerType sprites_layer{
    .name = "sprites",
    .draws_emitter = [](const Emitter& /*emitter*/, RendererKind kind) { return kind == RendererKind::sprites; },
    .sorting = Sorting::by_particle,
    .cpu_can_draw = can_rasterize_on_cpu,
    .cpu_tests_depth = true,
    .make_gl = make_layer<GlSprites>,
    .make_cpu = make_layer<CpuSprites>,
};

}  // namespace mote
