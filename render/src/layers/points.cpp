// The two layers that draw each particle as a soft dot: points, and splats.
#include <algorithm>

#include "layers/layer.hpp"
#include "raster/canvas.hpp"

namespace mote {
namespace {

void draw_points(const GlDraw& draw, records::ViewUniforms view) {
    static const gl::ProgramSource source{gl::include({"points.glsl"}), gl::include({"points.glsl"})};
    // A driver's largest point may be as small as one pixel, so fall back to the footprints that it can draw.
    const float max_size = draw.gl.max_point_size;
    view.filtered = max_size >= 2 ? view.filtered : 0;
    view.min_round_diameter = max_size >= 3 ? view.min_round_diameter : 1e30F;
    view.max_round_diameter = std::min(view.max_round_diameter, std::floor(max_size));
    draw.gl.set_draw_block(&view, sizeof view);
    std::array<float, 4> viewport{};
    glGetFloatv(GL_VIEWPORT, viewport.data());
    glEnable(GL_PROGRAM_POINT_SIZE);
    for (const Job& job : draw.list.jobs) {
        const gl::Program& program = draw.use(source, job.features);
        glUniform2f(program.uniform("viewport_corner"), viewport[0], viewport[1]);
        draw.particles.for_each_range(job, program, 0, [](const SlotRange& range) {
            glDrawArrays(GL_POINTS, 0, static_cast<GLsizei>(range.count));
        });
    }
}

// Points are drawn at their true size from three pixels up, and can be blended by alpha.
class GlPoints final : public GlLayer {
public:
    void draw(const GlDraw& draw) override {
        records::ViewUniforms view = draw.view;
        view.min_round_diameter = 3;
        view.max_round_diameter = static_cast<float>(view.height);
        draw_points(draw, view);
    }
};

// Draws splats as additive points, which give the same picture, when the backend does not splat them.
class GlSplats final : public GlLayer {
public:
    void draw(const GlDraw& draw) override {
        glBlendFuncSeparate(GL_ONE, GL_ONE, GL_ZERO, GL_ONE);
        draw_points(draw, draw.view);
    }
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
    .make_gl = make_layer<GlPoints>,
};

extern const LayerType splats_layer{
    .name = "splats",
    .draws_emitter = [](const Emitter& /*emitter*/, RendererKind kind) { return kind == RendererKind::splat; },
    .splatted = true,
    .cpu_can_draw = [](const Emitter& /*emitter*/) { return true; },
    .cpu_tests_depth = true,
    .make_gl = make_layer<GlSplats>,
    .make_cpu = make_layer<CpuSplats>,
};

}  // namespace mote
