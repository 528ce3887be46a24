// The two layers that draw each particle as a soft dot: points, and splats.
#include <algorithm>

#include "layers/sorted_quads.hpp"
#include "raster/canvas.hpp"

namespace mote {
namespace {

void draw_pass(const GlDraw& draw, const gl::ProgramSource& source, bool always_adds) {
    std::array<float, 4> viewport{};
    glGetFloatv(GL_VIEWPORT, viewport.data());
    for (const Job& job : draw.list.jobs) {
        const gl::Program& program = draw.use(source, job.features);
        glUniform4fv(program.uniform("viewport"), 1, viewport.data());
        glUniform1i(program.uniform("always_adds"), always_adds ? 1 : 0);
        draw.particles.for_each_range(job, program, 0, [](const SlotRange& range) {
            glDrawArrays(GL_POINTS, 0, static_cast<GLsizei>(range.count));
        });
    }
}

void draw_points(const GlDraw& draw, records::ViewUniforms view, bool always_adds) {
    static const std::string shader = gl::include({"points.glsl"});
    static const gl::ProgramSource points{shader, shader};
    static const gl::ProgramSource wide_dots{
        .vertex = "#define WIDE_DOTS\n" + shader, .fragment = shader, .geometry = gl::include({"wide_dots.geom"})};
    view.max_round_diameter = std::floor(draw.gl.max_point_size);
    draw.gl.set_draw_block(&view, sizeof view);
    glEnable(GL_PROGRAM_POINT_SIZE);
    draw_pass(draw, points, always_adds);
    // No point needs to be more than a pixel wider than the view.
    if (view.max_round_diameter < static_cast<float>(std::max(view.width, view.height) + 1)) {
        draw_pass(draw, wide_dots, always_adds);
    }
}

void capture_dots(const GlDraw& draw, SortedQuads& quads, bool always_adds) {
    static const gl::ProgramSource source =
        SortedQuads::capture_source({"make_sprite_instance.glsl", "capture_dots.vert"});
    quads.require(with_untextured_shapes);
    for (const Job& job : draw.list.jobs) {
        const gl::Program& program = draw.use(source, job.features);
        glUniform1i(program.uniform("always_adds"), always_adds ? 1 : 0);
        draw.particles.for_each_range(job, program, 0, [&](const SlotRange& range) { quads.capture(range.count); });
    }
}

// Points are drawn at their true size from three pixels up, and can be blended by alpha.
class GlPoints final : public GlLayer {
public:
    void capture(const GlDraw& draw, SortedQuads& quads) override { capture_dots(draw, quads, false); }
    void draw(const GlDraw& draw) override {
        records::ViewUniforms view = draw.view;
        view.min_round_diameter = 3;
        draw_points(draw, view, false);
    }
};

// Draws splats as additive points, which give the same picture, when the backend does not splat them.
class GlSplats final : public GlLayer {
public:
    void capture(const GlDraw& draw, SortedQuads& quads) override { capture_dots(draw, quads, true); }
    void draw(const GlDraw& draw) override { draw_points(draw, draw.view, true); }
};

// Draws splats as untextured sprites, when other things must be able to hide them.
class CpuSplats final : public CpuLayer {
public:
    void add_to(Canvas& canvas, const LayerInput& input, const float* depths) override {
        canvas.add_sprites(input.simulation.plan(), input.simulation.backend().host_slices(input.list), true,
                           input.view, depths);
    }
};

}  // namespace

extern const LayerType points_layer{
    .name = "points",
    .draws_emitter = [](const Emitter& /*emitter*/, RendererKind kind) { return kind == RendererKind::points; },
    .sorting = Sorting::by_particle_or_slice,
    .make_gl = make_layer<GlPoints>,
};

extern const LayerType splats_layer{
    .name = "splats",
    .draws_emitter = [](const Emitter& /*emitter*/, RendererKind kind) { return kind == RendererKind::splat; },
    .splatted = true,
    .sorting = Sorting::by_particle_or_slice,
    .cpu_can_draw = [](const Emitter& /*emitter*/) { return true; },
    .cpu_tests_depth = true,
    .make_gl = make_layer<GlSplats>,
    .make_cpu = make_layer<CpuSplats>,
};

}  // namespace mote
