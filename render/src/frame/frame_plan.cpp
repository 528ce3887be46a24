#include "frame/frame_plan.hpp"

#include <algorithm>

namespace mote {
namespace {

class FramePlanner {
public:
    FramePlanner(std::span<const LayerType* const> types, const FrameRequest& request,
                 std::span<const SystemSummary> systems)
        : types_(types), request_(request), systems_(systems) {}

    void fill(FramePlan& plan) const {
        plan.has_opaque = any([&](const LayerType& type, const LayerUse& use) {
            return type.group == LayerGroup::opaque && is_drawn(type, use);
        });
        plan.post_on_gl = post_on_gl();
        const bool splatting = backends_splat(plan.has_opaque);
        const Route particle_route = cpu_draws_particles(plan.has_opaque) ? Route::cpu : Route::gl;
        plan.steps.clear();
        for (std::size_t system = 0; system < systems_.size(); ++system) {
            for (std::size_t layer = 0; layer < types_.size(); ++layer) {
                if (const LayerType& type = *types_[layer]; is_drawn(type, systems_[system].layers[layer])) {
                    const Route route = type.group == LayerGroup::particles ? particle_route : Route::gl;
                    plan.steps.push_back({system, layer, type.splatted && splatting ? Route::splat : route});
                }
            }
        }
        std::ranges::sort(plan.steps, {}, [&](const DrawStep& step) { return order_of(step); });
        choose_orderings(plan);
    }

private:
    // Returns whether the test holds for any layer of any system.
    template <class Test>
    [[nodiscard]] bool any(Test test) const {
        return std::ranges::any_of(systems_, [&](const SystemSummary& system) { return any_in(system, test); });
    }

    template <class Test>
    [[nodiscard]] bool any_in(const SystemSummary& system, Test test) const {
        for (std::size_t layer = 0; layer < types_.size(); ++layer) {
            if (test(*types_[layer], system.layers[layer])) {
                return true;
            }
        }
        return false;
    }

    [[nodiscard]] bool is_picture() const { return request_.target == FrameRequest::Target::picture; }
    [[nodiscard]] bool all_on_host() const { return std::ranges::all_of(systems_, &SystemSummary::host_streams); }

    // Asking for splats leaves out every layer that cannot be splatted.
    [[nodiscard]] bool is_wanted(const LayerType& type, const LayerUse& use) const {
        return use.in_effect && (type.splatted || request_.renderer != RendererKind::splat);
    }

    [[nodiscard]] bool is_drawn(const LayerType& type, const LayerUse& use) const {
        return is_wanted(type, use) && use.live && (type.outputs >> request_.output_kind) % 2 != 0;
    }

    // Returns whether any particle hides what is behind it. If none does, the order of drawing makes no difference.
    [[nodiscard]] bool any_particle_hides() const {
        return any([&](const LayerType& type, const LayerUse& use) {
            return is_drawn(type, use) && use.blended_by_alpha && !type.splatted;
        });
    }

    // Returns whether the backends draw the splats. Splats are added over everything, so they cannot be used where
    // terrain or another system's alpha-blended particles should hide them. Only systems in the host's memory can share
    // a splat image.
    [[nodiscard]] bool backends_splat(bool has_opaque) const {
        if (!is_picture() || has_opaque || !std::ranges::all_of(systems_, &SystemSummary::splats)) {
            return false;
        }
        return systems_.size() == 1 || (all_on_host() && !any_particle_hides());
    }

    // Returns whether the CPU rasterises the particles, which it does many times faster than software GL. Particle
    // layers are blended over one another, so the CPU draws either all of them or none.
    [[nodiscard]] bool cpu_draws_particles(bool has_opaque) const {
        const bool preferred =
            request_.driver == FrameRequest::Driver::none ||
            (request_.driver == FrameRequest::Driver::software && request_.post == PostChain::automatic);
        const auto needs_gl = [&](const LayerType& type, const LayerUse& use) {
            return type.group == LayerGroup::particles && is_wanted(type, use) &&
                   (!use.drawable_on_cpu || (has_opaque && !type.cpu_tests_depth));
        };
        return is_picture() && preferred && all_on_host() && !any(needs_gl);
    }

    // An automatic post chain runs in GL only if the driver is a GPU's and some of the light is drawn on the GPU.
    [[nodiscard]] bool post_on_gl() const {
        if (!is_picture() || request_.post != PostChain::automatic) {
            return is_picture() && request_.post == PostChain::gl;
        }
        const auto drawn_by_gl = [&](const LayerType& type, const LayerUse& use) {
            return is_wanted(type, use) && !type.splatted;
        };
        return request_.driver == FrameRequest::Driver::hardware && (!all_on_host() || any(drawn_by_gl));
    }

    // Returns a step's sort key. The opaque and surface groups are drawn a layer at a time, and particles a system at a
    // time, which decides between particles of equal depth.
    [[nodiscard]] std::tuple<LayerGroup, std::size_t, std::size_t> order_of(const DrawStep& step) const {
        const LayerGroup group = types_[step.layer]->group;
        return group == LayerGroup::particles ? std::tuple(group, step.system, step.layer)
                                              : std::tuple(group, step.layer, step.system);
    }

    // Decides how each GL step takes part in the scene's depth order.
    void choose_orderings(FramePlan& plan) const {
        plan.slices = 0;
        if (!any_particle_hides()) {
            return;
        }
        // A lone system's splats go over everything, as they do when its backend draws them.
        const bool splats_on_top = systems_.size() == 1 && !plan.has_opaque;
        std::array<std::size_t, 2> room{max_sorted_additive_points, max_sorted_blended_points};
        std::size_t sliced_slots = 0;
        for (DrawStep& step : plan.steps) {
            const LayerType& type = *types_[step.layer];
            const LayerUse& use = systems_[step.system].layers[step.layer];
            if (step.route != Route::gl || type.sorting == Sorting::never || (type.splatted && splats_on_top)) {
                continue;
            }
            step.ordering = Ordering::sorted;
            if (type.sorting == Sorting::by_particle_or_slice) {
                std::size_t& left = room.at(use.blended_by_alpha && !type.splatted ? 1 : 0);
                if (use.slots <= left) {
                    left -= use.slots;
                } else {
                    step.ordering = Ordering::sliced;
                    sliced_slots += use.slots;
                }
            }
        }
        // Each slice takes a pass over all the sliced points, so the more of them there are, the fewer the slices.
        constexpr std::size_t vertex_budget = std::size_t{1} << 23U;
        plan.slices = sliced_slots == 0 ? 0 : std::clamp<std::size_t>(vertex_budget / sliced_slots, 2, 16);
    }

    std::span<const LayerType* const> types_;
    const FrameRequest& request_;
    std::span<const SystemSummary> systems_;
};

}  // namespace

bool FramePlan::uses(Route route) const { return std::ranges::find(steps, route, &DrawStep::route) != steps.end(); }

void plan_frame(std::span<const LayerType* const> types, const FrameRequest& request,
                std::span<const SystemSummary> systems, FramePlan& plan) {
    FramePlanner(types, request, systems).fill(plan);
}

std::vector<LayerUse> layer_uses(std::span<const LayerType* const> types, const Effect& effect,
                                 std::span<const RendererKind> kinds) {
    std::vector<LayerUse> uses;
    for (const LayerType* type : types) {
        LayerUse use{.in_effect = type->is_in_effect != nullptr && type->is_in_effect(effect),
                     .drawable_on_cpu = type->cpu_can_draw != nullptr};
        for (std::size_t i = 0; i < kinds.size() && type->draws_emitter != nullptr; ++i) {
            if (const Emitter& emitter = effect.emitters[i]; type->draws_emitter(emitter, kinds[i])) {
                use.in_effect = true;
                use.drawable_on_cpu = use.drawable_on_cpu && type->cpu_can_draw(emitter);
                use.blended_by_alpha = use.blended_by_alpha || emitter.blend == Blend::alpha;
            }
        }
        use.live = use.in_effect;
        uses.push_back(use);
    }
    return uses;
}

}  // namespace mote
