// The public functions that say how an effect will be drawn.
#include <fmt/format.h>

#include <algorithm>

#include "frame/frame_plan.hpp"

namespace mote {
namespace {

void check_renderer(RendererKind kind) {
    switch (kind) {
        case RendererKind::automatic:
        case RendererKind::splat:
        case RendererKind::points:
        case RendererKind::sprites:
        case RendererKind::none: return;
    }
    throw InputError(
        fmt::format("{} is not a renderer; use one of RendererKind's enumerators", static_cast<int>(kind)));
}

}  // namespace

// Splats cannot be sorted by depth. If any emitter is blended by alpha, every automatic emitter therefore uses sprites.
std::vector<RendererKind> choose_renderers(const Effect& effect, RendererKind override_with) {
    check_renderer(override_with);
    const bool any_alpha_blended = std::ranges::any_of(effect.emitters, [](const Emitter& e) {
        return e.blend == Blend::alpha && (e.renderer != RendererKind::none || e.ribbon.duration > 0);
    });
    std::vector<RendererKind> kinds;
    for (const Emitter& e : effect.emitters) {
        check_renderer(e.renderer);
        const RendererKind requested =
            override_with == RendererKind::automatic || e.renderer == RendererKind::none ? e.renderer : override_with;
        kinds.push_back(requested != RendererKind::automatic        ? requested
                        : any_alpha_blended || e.sprite != Sprite{} ? RendererKind::sprites
                                                                    : RendererKind::splat);
    }
    return kinds;
}

bool needs_gl(const Effect& effect, RendererKind override_with, BackendKind backend) {
    const std::vector<LayerUse> uses = layer_uses(layer_types(), effect, choose_renderers(effect, override_with));
    // Assume that the backend can splat. The only one that cannot is `gl`, whose caller already has a context.
    const SystemSummary system{.layers = uses, .host_streams = backend == BackendKind::cpu, .splats = true};
    FramePlan plan;
    plan_frame(layer_types(), {.renderer = override_with}, {&system, 1}, plan);
    return plan.uses(Route::gl);
}

double picture_memory(const Effect& effect) {
    // After nine time constants, a trail a thousand times brighter than white has faded to about a tenth of white.
    double memory = 9 * effect.render.trails;
    for (const Emitter& emitter : effect.emitters) {
        memory = std::max(memory, emitter.ribbon.duration);
    }
    return memory;
}

}  // namespace mote
