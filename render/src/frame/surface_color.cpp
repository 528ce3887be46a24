#include "frame/surface_color.hpp"

#include <algorithm>

#include "effect/queries.hpp"
#include "simulation/simulation.hpp"

namespace mote {
namespace {

double peak(const Color& color) { return std::max({color.r, color.g, color.b}); }
double peak(const Range& range) { return range.max; }
template <class Value>
double peak(const Key<Value>& key) {
    return peak(key.value);
}

// Returns the highest peak of a list's items, or 1 if it has none.
template <class Item>
double peak(const std::vector<Item>& items) {
    double highest = items.empty() ? 1 : 0;
    for (const Item& item : items) {
        highest = std::max(highest, peak(item));
    }
    return highest;
}

// Returns the brightest channel that an emitter's keys can give a particle.
double brightness_of(const Emitter& emitter) {
    return peak(emitter.color.keys) * peak(emitter.palette) * peak(emitter.intensity.keys) *
           peak(emitter.heat_color.keys) * std::max(peak(emitter.shadow_color), 1.0);
}

}  // namespace

bool needs_surface_color(std::span<System* const> systems, const RenderSettings& settings) {
    // Particles can gain tints at any time, so trails are taken to glow.
    bool glows = settings.trails > 0;
    bool covers = false;
    for (System* system : systems) {
        const Simulation& simulation = system->simulation();
        const Effect& effect = simulation.plan().effect;
        // Sunlight can be brighter than white.
        if (has_terrain(effect) || has_water(effect)) {
            glows = covers = true;
        }
        for (std::size_t i = 0; i < effect.emitters.size(); ++i) {
            const Emitter& emitter = effect.emitters[i];
            const bool has_tints = simulation.layout().emitters[i].has(records::STREAM_STYLE) &&
                                   (simulation.plan().emitters[i].features & records::USES_FLUID_COLOR) == 0;
            covers = covers || emitter.blend == Blend::alpha;
            glows = glows || emitter.blend != Blend::alpha || emitter.renderer == RendererKind::splat || has_tints ||
                    brightness_of(emitter) * effect.render.exposure > 1;
        }
    }
    return settings.tone_map == ToneMap::soft && glows && covers;
}

}  // namespace mote
