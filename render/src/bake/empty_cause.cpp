#include "bake/empty_cause.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "effect/queries.hpp"
#include "frame/frame_plan.hpp"
#include "plan/camera.hpp"

namespace mote::baking {
namespace {

// What keeps a particle from showing. They are in order, and the particle that gets furthest gives the cause.
enum class Obstacle { not_alive, not_drawn, transparent, no_size, no_light, out_of_view, faint };

// The particle's position must count from the eye.
bool is_in_view(const View& view, double aspect, const Particle& p, double radius) {
    const ViewAxes axes(view);
    const dvec3 offset(p.position[0], p.position[1], p.position[2]);
    const double half_height =
        axes.half_height * (view.projection == Projection::perspective ? glm::dot(offset, axes.forward) : 1);
    return half_height > 0 && std::abs(glm::dot(offset, axes.right)) < half_height * aspect + radius &&
           std::abs(glm::dot(offset, axes.up)) < half_height + radius;
}

Obstacle least_obstacle(System& system, const BakeOptions& options, const View& view) {
    const Effect& effect = system.effect();
    const std::vector<RendererKind> kinds = choose_renderers(effect, options.renderer);
    const Particles all = system.read({.looks = true, .origin = view.position});
    Obstacle least = Obstacle::not_alive;
    for (std::size_t i = 0; i < all.particles.size(); ++i) {
        const Particle& p = all.particles[i];
        const Look& look = all.looks[i];
        const Emitter& e = effect.emitters[p.emitter];
        const bool covers = e.blend == Blend::alpha && kinds[p.emitter] != RendererKind::splat;
        const bool shines = std::ranges::max(look.color) * look.intensity * effect.render.exposure > 0;
        least = std::max(least, kinds[p.emitter] == RendererKind::none && e.ribbon.duration == 0 ? Obstacle::not_drawn
                                : look.alpha == 0                                                ? Obstacle::transparent
                                : look.size == 0                                                 ? Obstacle::no_size
                                : !covers && !shines                                             ? Obstacle::no_light
                                : !is_in_view(view, options.system.aspect, p, look.size / 2)     ? Obstacle::out_of_view
                                                                                                 : Obstacle::faint);
    }
    return least;
}

// Explains why no particle was alive in any frame. `system` has run to the last frame, and `finished_early` says
// whether it had already finished at the first.
std::string absence_cause(System& system, const Timeline& timeline, bool finished_early) {
    const bool any_born =
        std::ranges::any_of(system.statistics(), [](const EmitterStatistics& counts) { return counts.born > 0; });
    if (const double first = first_emission(system.effect()); !any_born && first >= system.time() - 1e-6) {
        return fmt::format("the effect starts at {:g} s, and the bake ends at {:.4g} s; start the bake later", first,
                           system.time());
    }
    if (!any_born) {
        return fmt::format(
            "no particle is born by {:.4g} s; give an emitter a count, a rate or a burst, since no host fires or moves "
            "it in a bake",
            system.time());
    }
    if (finished_early) {
        return fmt::format("the effect is over before the bake starts at {:g} s; {}", timeline.start,
                           timeline.start > 0 ? "start the bake earlier" : "shorten its prewarm");
    }
    return "no particle is alive at the time of any frame; bake more frames a second, or from another start";
}

}  // namespace

std::string find_empty_cause(Timeline timeline, const BakeOptions& options, const View& view,
                             const std::optional<Context>& context, const Progress& progress) {
    if (has_water(timeline.effect) || has_terrain(timeline.effect)) {
        return "the water or terrain is out of the camera's view; turn the effect's camera towards it";
    }
    if (timeline.effect.emitters.empty()) {
        return "a fluid is seen only through its particles or its surface; add an emitter";
    }
    reduce_particle_counts(timeline.effect);
    Playback playback(timeline, options.system, context, progress);
    playback.advance_to(0);
    const bool finished_early = std::ranges::all_of(playback.systems(), &System::finished);
    Obstacle least = Obstacle::not_alive;
    for (int frame = 0; frame < options.frames + timeline.blend_frames && least != Obstacle::faint; ++frame) {
        progress(1);
        playback.advance_to(frame / options.fps);
        for (System* system : playback.systems()) {
            least = std::max(least, least_obstacle(*system, options, view));
        }
    }
    switch (least) {
        case Obstacle::not_alive: return absence_cause(*playback.systems().back(), timeline, finished_early);
        case Obstacle::not_drawn: return "the renderer of every particle is 'none'; choose another";
        case Obstacle::transparent: return "every particle is transparent; raise its alpha";
        case Obstacle::no_size: return "every particle has a size of 0; raise it";
        case Obstacle::no_light:
            return "every particle adds black, which is no light; raise its colour, its intensity or the exposure, or "
                   "blend it by alpha";
        case Obstacle::out_of_view:
            return "every particle is out of the camera's view; move the effect's camera, or let the bake frame the "
                   "particles";
        case Obstacle::faint: break;
    }
    return "the particles are too small or too faint to show; raise their size, alpha or intensity, and check that "
           "their texture is not clear";
}

}  // namespace mote::baking
