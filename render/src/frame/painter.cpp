#include "frame/painter.hpp"

#include <algorithm>
#include <mote/renderer.hpp>

#include "effect/queries.hpp"

namespace mote {
namespace {

void blend_over() {
    glEnable(GL_BLEND);
    glBlendEquation(GL_FUNC_ADD);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
}

bool any_ribbons(const Effect& effect) {
    return std::ranges::any_of(effect.emitters, [](const Emitter& e) { return e.ribbon.duration > 0; });
}

bool cpu_can_draw(const Effect& effect, std::span<const RendererKind> kinds) {
    return std::ranges::equal(effect.emitters, kinds, [](const Emitter& e, RendererKind kind) {
        return kind != RendererKind::points && (kind != RendererKind::sprites || can_rasterize_on_cpu(e));
    });
}

}  // namespace

// Splats cannot be ordered by depth, so where anything covers, everything automatic becomes a sprite.
std::vector<RendererKind> choose_renderers(const Effect& effect, RendererKind override_with) {
    const bool covering = std::ranges::any_of(
        effect.emitters, [](const Emitter& e) { return e.blend == Blend::alpha && e.renderer != RendererKind::none; });
    std::vector<RendererKind> kinds;
    for (const Emitter& e : effect.emitters) {
        const RendererKind asked =
            override_with == RendererKind::automatic || e.renderer == RendererKind::none ? e.renderer : override_with;
        kinds.push_back(asked != RendererKind::automatic   ? asked
                        : covering || e.sprite != Sprite{} ? RendererKind::sprites
                                                           : RendererKind::splat);
    }
    return kinds;
}

bool needs_gl(const Effect& effect, RendererKind override_with, BackendKind backend) {
    const std::vector<RendererKind> kinds = choose_renderers(effect, override_with);
    const bool drawn = any_ribbons(effect) || std::ranges::count(kinds, RendererKind::sprites) != 0;
    return override_with != RendererKind::splat &&
           (has_terrain(effect) || has_water(effect) || !cpu_can_draw(effect, kinds) ||
            (drawn && backend != BackendKind::cpu));
}

void DrawLists::sort_out(const Simulation& simulation, const JobList& list, RendererKind override_with) {
    const Effect& effect = simulation.plan().effect;
    if (std::exchange(revision_, simulation.revision()) != simulation.revision()) {
        kinds_ = choose_renderers(effect, override_with);
        suits_canvas = cpu_can_draw(effect, kinds_);
        has_ribbons = any_ribbons(effect);
    }
    table = list.table;
    for (std::vector<Job>* jobs : {&splats, &points, &sprites, &ribbons}) {
        jobs->clear();
    }
    for (const Job& job : list.jobs) {
        const RendererKind kind = kinds_[job.emitter];
        if (kind != RendererKind::none) {
            (kind == RendererKind::splat ? splats : kind == RendererKind::points ? points : sprites).push_back(job);
        }
        if (effect.emitters[job.emitter].ribbon.duration > 0 && override_with != RendererKind::splat) {
            ribbons.push_back(job);
        }
    }
}

void Painter::prepare(Simulation& simulation, const DrawLists& cast, const records::ViewUniforms& view) {
    sprites_.prepare(simulation, cast.list(cast.sprites), view);
}

void Painter::prepare_surface(const Simulation& simulation) {
    if (has_water(simulation.plan().effect)) {
        surfaces_.prepare_water(simulation);
    }
}

void Painter::draw_points(const std::vector<Job>& jobs, records::ViewUniforms view) {
    static const gl::ProgramSource shading{.fragment = gl::include({"points.glsl"})};
    if (jobs.empty()) {
        return;
    }
    // A driver need offer no point larger than one pixel.
    const float largest = bindings_.gl->largest_point;
    view.filtered = largest >= 2 ? view.filtered : 0;
    view.round_from = largest >= 3 ? view.round_from : 1e30F;
    view.round_to = std::min(view.round_to, std::floor(largest));
    bindings_.gl->set_call_block(&view, sizeof view);
    std::array<float, 4> viewport{};
    glGetFloatv(GL_VIEWPORT, viewport.data());
    glEnable(GL_PROGRAM_POINT_SIZE);
    for (const Job& job : jobs) {
        const gl::Program& program = bindings_.use(job, {"points.glsl"}, shading);
        glUniform2f(program.uniform("viewport_corner"), viewport[0], viewport[1]);
        bindings_.for_each_range(job, program, 0, [](const SlotRange& range) {
            glDrawArrays(GL_POINTS, 0, static_cast<GLsizei>(range.count));
        });
    }
}

void Painter::draw_surface(Layer layer, const Simulation& simulation, const records::ViewUniforms& view,
                           const SceneView& scene, const RenderSettings& daylight) {
    const Effect& effect = simulation.plan().effect;
    if (!(layer == Layer::terrain ? has_terrain(effect) : has_water(effect))) {
        return;
    }
    bindings_.set_scene(scene);
    bindings_.gl->set_call_block(&view, sizeof view);
    blend_over();
    layer == Layer::terrain ? surfaces_.draw_terrain(bindings_, simulation, daylight)
                            : surfaces_.draw_water(bindings_, simulation, daylight);
    glBindVertexArray(0);
}

void Painter::draw(Simulation& simulation, const DrawLists& cast, const records::ViewUniforms& view, bool splats_too,
                   const SceneView& scene) {
    drawn_.assign(cast.points.begin(), cast.points.end());
    drawn_.insert(drawn_.end(), cast.sprites.begin(), cast.sprites.end());
    drawn_.insert(drawn_.end(), cast.splats.begin(), splats_too ? cast.splats.end() : cast.splats.begin());
    std::ranges::copy_if(cast.ribbons, std::back_inserter(drawn_),
                         [&](const Job& job) { return std::ranges::count(drawn_, job.emitter, &Job::emitter) == 0; });
    if (drawn_.empty()) {
        return;
    }
    bindings_.open(simulation, cast.list(drawn_), scene);
    glBindVertexArray(bindings_.gl->vertex_array);
    blend_over();
    records::ViewUniforms point_lens = view;
    point_lens.round_from = 3;
    point_lens.round_to = static_cast<float>(view.height);
    draw_points(cast.points, point_lens);
    bindings_.gl->set_call_block(&view, sizeof view);
    ribbons_.draw(bindings_, simulation, cast.list(cast.ribbons), view.since_step);
    if (!cast.sprites.empty()) {
        sprites_.draw(bindings_, simulation, cast.list(cast.sprites));
    }
    if (splats_too) {
        glBlendFuncSeparate(GL_ONE, GL_ONE, GL_ZERO, GL_ONE);
        draw_points(cast.splats, view);
    }
    glBindVertexArray(0);
}

}  // namespace mote
