#include "plan/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "assets/terrain.hpp"
#include "base/limits.hpp"
#include "effect/fail_at.hpp"
#include "effect/queries.hpp"
#include "effect/validate.hpp"
#include "plan/force_set.hpp"

namespace mote {
namespace {

using namespace records;  // NOLINT(google-build-using-namespace)

Effect validated(Effect effect) {
    validate(effect);
    return effect;
}

std::int64_t divide_up(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }

// Fills in a Plan from its validated effect.
class Planner {
public:
    Planner(Plan& plan, const HostHeights& heights) : plan_(plan), effect_(plan.effect), heights_(heights) {}

    void run() {
        plan_.emitters.resize(effect_.emitters.size());
        compile_formulas(fields_of(effect_), "");
        prepare_all("emitter", effect_.emitters);
        prepare_all("force", effect_.forces);
        prepare_all("collider", effect_.colliders);
        if (effect_.fluid) {
            compile_formulas(fields_of(*effect_.fluid), "fluid");
            for (std::size_t i = 0; i < effect_.fluid->sources.size(); ++i) {
                compile_formulas(fields_of(effect_.fluid->sources[i]), item_key("fluid.source", i));
            }
        }
        gather_assets();
        group_force_sets();
        link_sub_emitters();
    }

private:
    // Calls `work`, and adds the location of `key` in the effect to any InputError that it throws.
    template <class Work>
    std::invoke_result_t<Work> with_error_location(const std::string& key, Work work) const {
        try {
            return work();
        } catch (const InputError& error) {
            fail_at(effect_, key, error.what());
        }
    }

    template <class Item>
    void prepare_all(std::string_view list, std::vector<Item>& items) {
        for (std::size_t i = 0; i < items.size(); ++i) {
            compile_formulas(fields_of(items[i]), item_key(list, i));
            prepare(items[i], i, item_key(list, i));
        }
    }

    // Compiles the fields' expressions that the host evaluates, including those in nested groups.
    void compile_formulas(const std::vector<Field>& fields, const std::string& table) {
        for (const Field& field : fields) {
            const auto compile = [&](auto& value, std::size_t size) {
                if (!value.expression.empty()) {
                    with_error_location(join_key(table, field.key), [&] {
                        const ParsedExpression parsed = parse_expression(value.expression, {effect_.parameters, size});
                        plan_.add_formula(value, Formula(parsed.graph, parsed.results), field.bounds);
                    });
                }
            };
            std::visit(
                Overloaded{[&](Scalar* value) { compile(*value, 1); }, [&](Vector* value) { compile(*value, 3); },
                           [&](std::optional<Scalar>* value) {
                               if (*value) {
                                   compile(**value, 1);
                               }
                           },
                           [&](const Group& group) { compile_formulas(group.fields(), join_key(table, field.key)); },
                           [](const auto& /*constant*/) {}},
                field.target);
        }
    }

    // Gives words their place among the plan's assets, and returns its offset. They must last until gather_assets().
    std::uint32_t append_to_assets(std::span<const std::uint32_t> words) {
        if (asset_words_ + words.size() > std::size_t{1} << 30U) {
            throw InputError("the effect's files come to more than 4 GiB in memory; use fewer or smaller files");
        }
        asset_parts_.push_back(words);
        return static_cast<std::uint32_t>(std::exchange(asset_words_, asset_words_ + words.size()));
    }

    // Allocates the assets once, since growing them would take twice their memory. They are padded, because the physics
    // may read four words starting at the last one.
    void gather_assets() {
        plan_.assets.reserve(asset_words_ + 3);
        for (const std::span<const std::uint32_t> part : asset_parts_) {
            plan_.assets.insert(plan_.assets.end(), part.begin(), part.end());
        }
        plan_.assets.resize(asset_words_ + 3);
    }

    // Compiles a per-particle expression. Programs that have the same bytecode share one copy of it.
    PlacedProgram add_program(const std::string& text, const std::string& key, const ExpressionContext& context) {
        return with_error_location(key, [&] {
            Program program = compile_program(parse_expression(text, context));
            const auto [entry, added] = placed_code_.emplace(program.code, 0);
            entry->second = added ? append_to_assets(entry->first) : entry->second;
            plan_.registers = std::max(plan_.registers, program.registers);
            return PlacedProgram{std::move(program), entry->second};
        });
    }

    PlacedAsset add_asset(const std::shared_ptr<const Asset>& asset, const std::string& key) {
        const auto [entry, added] = placed_assets_.emplace(asset, 0);
        if (added) {
            entry->second = with_error_location(key, [&] { return append_to_assets(asset->words); });
        }
        return {asset, entry->second};
    }

    PlacedAsset add_file(const std::string& file, const std::string& key, AssetKind kind, Axes axes = Axes::mote) {
        return add_asset(with_error_location(key, [&] { return load_asset(kind, file, effect_.origin, axes); }), key);
    }

    void add_texture(const Sprite& sprite, EmitterPlan& planned, const std::string& key) {
        constexpr std::array<std::string_view, 4> hosts{"host:0", "host:1", "host:2", "host:3"};
        const auto host = std::ranges::find(hosts, sprite.texture);
        planned.host_texture = host != hosts.end() ? static_cast<int>(host - hosts.begin()) : -1;
        const std::string file = host != hosts.end() ? Sprite{}.texture : sprite.texture;
        const auto [entry, added] = texture_indices_.emplace(file, plan_.textures.size());
        if (added) {
            const auto asset = with_error_location(
                key + ".texture", [&] { return load_asset(AssetKind::texture, file, effect_.origin); });
            plan_.textures.emplace_back(asset, &asset->texture);
        }
        planned.texture = entry->second;
        planned.columns = sprite.columns.value_or(plan_.textures[planned.texture]->columns);
        planned.rows = sprite.rows.value_or(plan_.textures[planned.texture]->rows);
        if (sprite.frames.value_or(1) > planned.columns * planned.rows) {
            fail_at(effect_, key + ".frames",
                    fmt::format("the flipbook has only {} x {} cells; lower frames, or raise columns or rows",
                                planned.columns, planned.rows));
        }
    }

    void prepare(const Emitter& e, std::size_t index, const std::string& key) {
        emitter_indices_[e.name] = index;
        if (e.parent.empty()) {
            plan_.teleport_distance = std::min(plan_.teleport_distance, e.teleport_distance);
        }
        EmitterPlan& planned = plan_.emitters[index];
        uint& features = planned.features;
        features = !e.parent.empty() ? IS_CHILD : e.count ? IS_COUNT : IS_RING;
        features |= (e.lifetime.max == forever ? IS_IMMORTAL : 0) | (e.space == Space::local ? IS_LOCAL : 0) |
                    (effect_.planar ? IS_PLANAR : 0);
        // An emitter that only the host fires has styles from the start, so that a tinted or scaled burst does not have
        // to reallocate its streams.
        const bool host_only = e.capacity && !e.rate && !e.burst && !e.per_distance;
        features |= host_only || e.inherit_color || !e.birth.color.empty() || !e.birth.size.empty() ? HAS_STYLE : 0;
        features |= uses_fluid_color(e) ? HAS_STYLE | USES_FLUID_COLOR : 0;
        // A ribbon reaches back to its particle's birthplace, and a fixed sprite faces the way that it was emitted.
        features |= (e.ribbon.duration > 0 ? HAS_ORIGIN : 0) | (e.sprite.align == Align::fixed ? HAS_ORIENTATION : 0);
        if (const auto* mesh = std::get_if<MeshShape>(&e.shape.type)) {
            planned.shape = add_file(mesh->file, key + ".shape.file", AssetKind::mesh);
            features |= HAS_SAMPLED_SHAPE;
        } else if (const auto* image = std::get_if<ImageShape>(&e.shape.type)) {
            planned.shape = add_file(image->file, key + ".shape.file", AssetKind::image);
            features |= HAS_SAMPLED_SHAPE | HAS_STYLE;
        }
        add_texture(e.sprite, planned, key + ".sprite");
        constexpr std::array keys{".birth.position", ".birth.velocity", ".birth.color", ".birth.size"};
        std::size_t uniforms = 0;
        for (std::size_t i = 0; i < keys.size(); ++i) {
            if (const std::string& text = *birth_expressions(e).at(i); !text.empty()) {
                const PlacedProgram& placed = planned.birth_programs.at(i).emplace(add_program(
                    text, key + keys.at(i), {effect_.parameters, i == 3 ? 1U : 3U, Scope::birth, static_cast<int>(i)}));
                uniforms += placed.program.uniforms.size();
                features |= HAS_EXPRESSIONS;
            }
        }
        check_limit(index, uniforms, limits::uniforms, "numbers in its birth expressions");
    }

    void prepare(const Force& force, std::size_t index, const std::string& key) {
        ForcePlan& planned = plan_.forces.emplace_back();
        if (const auto* custom = std::get_if<CustomForce>(&force.type)) {
            planned.program = add_program(custom->acceleration, key + ".acceleration",
                                          {effect_.parameters, 3, Scope::force, 4 + static_cast<int>(index)});
        } else if (const auto* field = std::get_if<VectorField>(&force.type)) {
            planned.field = add_file(field->file, key + ".file", AssetKind::vectors, field->axes);
            plan_.max_field_sample = std::max(plan_.max_field_sample, planned.field.asset->max_magnitude);
        }
    }

    void prepare(const Collider& collider, std::size_t /*index*/, const std::string& key) {
        PlacedAsset& heights = plan_.colliders.emplace_back().heights;
        if (const auto* terrain = std::get_if<Terrain>(&collider.type)) {
            heights = add_asset(terrain_asset(*terrain, effect_.seed), key);
        }
        const auto* field = std::get_if<HeightField>(&collider.type);
        if (field == nullptr) {
            return;
        }
        if (const auto found = heights_.find(collider.name); found != heights_.end()) {
            heights = add_asset(found->second, key + ".file");
        } else if (field->file.empty()) {
            const Asset flat = grid_asset({.columns = 2, .rows = 2, .samples = {0, 0, 0, 0}});
            heights = add_asset(std::make_shared<const Asset>(flat), key + ".file");
        } else {
            heights = add_file(field->file, key + ".file", AssetKind::heights);
        }
    }

    void check_limit(std::size_t emitter, std::size_t count, std::size_t limit, std::string_view what) const {
        if (count > limit) {
            fail_at(effect_, item_key("emitter", emitter),
                    fmt::format("it has {} {}, and the limit is {}; remove some", count, what, limit));
        }
    }

    // Adds each force's or collider's index to the list of every emitter that it acts on. An item that names no
    // emitters acts on them all.
    template <class Item>
    void assign_to_emitters(const std::vector<Item>& items, std::vector<ForceSetPlan>& force_sets,
                            std::vector<std::size_t> ForceSetPlan::*list) const {
        for (std::size_t i = 0; i < items.size(); ++i) {
            for (std::size_t k = 0; k < (items[i].emitters.empty() ? force_sets.size() : items[i].emitters.size());
                 ++k) {
                std::vector<std::size_t>& chosen =
                    force_sets[items[i].emitters.empty() ? k : emitter_indices_.at(items[i].emitters[k])].*list;
                if (chosen.empty() || chosen.back() != i) {
                    chosen.push_back(i);
                }
            }
        }
    }

    // Finds the forces and colliders of each emitter. Emitters that have the same ones share a force set.
    void group_force_sets() {
        std::vector<ForceSetPlan> per_emitter(effect_.emitters.size());
        assign_to_emitters(effect_.forces, per_emitter, &ForceSetPlan::forces);
        assign_to_emitters(effect_.colliders, per_emitter, &ForceSetPlan::colliders);
        const auto is_fluid = [](const Force& force) { return std::holds_alternative<FluidForce>(force.type); };
        if (effect_.fluid && std::ranges::none_of(effect_.forces, is_fluid)) {
            std::ranges::for_each(per_emitter,
                                  [&](ForceSetPlan& force_set) { force_set.forces.push_back(effect_.forces.size()); });
        }
        std::map<ForceSetPlan, std::size_t> set_indices;
        for (std::size_t i = 0; i < per_emitter.size(); ++i) {
            const auto [entry, added] = set_indices.emplace(per_emitter[i], plan_.force_sets.size());
            if (added) {
                const ForceSetNeeds needs = force_set_needs(plan_, per_emitter[i]);
                check_limit(i, needs.force_terms, limits::force_terms, "forces and octaves acting on it");
                check_limit(i, needs.surfaces, limits::collider_surfaces, "collider surfaces acting on it");
                check_limit(i, needs.uniforms, limits::uniforms, "numbers in the custom forces acting on it");
                plan_.force_sets.emplace_back(per_emitter[i]).features = needs.features;
            }
            plan_.emitters[i].force_set = entry->second;
            plan_.emitters[i].features |= plan_.force_sets[entry->second].features;
            if ((plan_.emitters[i].features & IS_TRACER) != 0 &&
                has_own_motion(plan_, effect_.emitters[i], per_emitter[i])) {
                plan_.emitters[i].features |= HAS_OWN_VELOCITY;
            }
        }
    }

    // Returns how many slots a child that is born along a path needs for each slot of its parent. They are used in
    // turn, and each at most once in a step. A child's id depends on their number, so that is the same at all step
    // rates from 10 up.
    [[nodiscard]] double path_slots(std::size_t i) const {
        const EmitterPlan& child = plan_.emitters[i];
        const Timebase& time = plan_.time;
        const double step = std::max(time.seconds(time.step_ticks), 0.1);
        double held = time.seconds(child.family_lifetime + time.ticks(1.0 / 60));
        // A slot records one event of each kind in a step, so a particle with children must not share a step there.
        if ((child.features & RECORDS_EVENTS) != 0) {
            held = std::max(held, time.seconds(child.max_lifetime) + step);
        }
        if (!effect_.emitters[child.parent].count) {
            held = std::min(held, time.seconds(plan_.emitters[child.parent].max_lifetime));
        }
        return std::ceil(effect_.emitters[i].rate->value * std::max(held, step) - 1e-6) + 2;
    }

    // Returns the least and the most slots that a child has for each slot of its parent. With the most, no event finds
    // its slots still taken by the children of an earlier one. Marks the children for which that cannot be promised.
    std::pair<double, double> count_child_slots(std::size_t i) {
        const Emitter& e = effect_.emitters[i];
        EmitterPlan& child = plan_.emitters[i];
        const Emitter& source = effect_.emitters[child.parent];
        const EmitterPlan& parent = plan_.emitters[child.parent];
        child.features |= parent.features & COUNTS_DROPS;
        if (e.on == Trigger::path) {
            return {path_slots(i), path_slots(i)};
        }
        const std::vector<std::size_t>& colliders = plan_.force_sets[parent.force_set].colliders;
        const bool kills = std::ranges::any_of(colliders, [&](std::size_t k) { return effect_.colliders[k].kill; });
        const bool bounces = std::ranges::any_of(colliders, [&](std::size_t k) { return !effect_.colliders[k].kill; });
        // Only a count emitter refills a slot while the children of its last particle may live.
        std::int64_t least =
            source.count ? divide_up(child.family_lifetime, plan_.time.ticks(source.lifetime.min)) + (kills ? 1 : 0)
                         : 1;
        std::int64_t most = least;
        if (e.on == Trigger::collision && bounces) {
            const std::int64_t span =
                source.count ? child.family_lifetime : std::min(child.family_lifetime, parent.max_lifetime);
            least = std::max(least, e.overlap.value_or(4));
            most = std::max(least, e.overlap.value_or(
                                       std::min<std::int64_t>(divide_up(span, plan_.time.ticks(1.0 / 60)) + 1, 1000)));
            child.features |= COUNTS_DROPS;
        }
        const auto burst = static_cast<double>(*e.burst);
        return {static_cast<double>(least) * burst, static_cast<double>(most) * burst};
    }

    // Works out everything that depends on the tree of parents and children.
    void link_sub_emitters() {
        std::vector<EmitterPlan>& all = plan_.emitters;
        for (std::size_t i = 0; i < all.size(); ++i) {
            const Emitter& e = effect_.emitters[i];
            all[i].parent = e.parent.empty() ? i : emitter_indices_.at(e.parent);
            for (all[i].root = i; !effect_.emitters[all[i].root].parent.empty(); ++all[i].depth) {
                all[i].root = emitter_indices_.at(effect_.emitters[all[i].root].parent);
            }
            all[i].family_lifetime = all[i].max_lifetime = plan_.time.ticks(e.lifetime.max);
        }
        // Order the emitters by depth.
        plan_.order.resize(all.size());
        std::iota(plan_.order.begin(), plan_.order.end(), std::size_t{0});
        std::ranges::stable_sort(plan_.order, {}, [&](std::size_t i) { return all[i].depth; });
        // From the deepest children up, extend each parent's family lifetime, and make it record the events they need.
        for (auto i = plan_.order.rbegin(); i != plan_.order.rend() && all[*i].depth > 0; ++i) {
            EmitterPlan& parent = all[all[*i].parent];
            const Trigger on = effect_.emitters[*i].on;
            parent.family_lifetime = std::min(
                std::max(parent.family_lifetime, parent.max_lifetime + all[*i].family_lifetime), Timebase::never);
            parent.features |= on == Trigger::death       ? RECORDS_DEATHS
                               : on == Trigger::collision ? RECORDS_HITS
                                                          : RECORDS_PATH;
        }
        // From the roots down, count each child's slots.
        std::vector<double> slots_per_root(all.size(), 1);
        for (const std::size_t i : plan_.order) {
            plan_.max_family_lifetime = std::max(plan_.max_family_lifetime, all[i].family_lifetime);
            if (all[i].depth > 0) {
                const auto [least, most] = count_child_slots(i);
                slots_per_root[i] = least * slots_per_root[all[i].parent];
                if (slots_per_root[i] > limits::particles) {
                    fail_at(
                        effect_, item_key("emitter", i),
                        fmt::format("it needs more than the limit of {} particles; lower its burst, rate or lifetime",
                                    limits::particles));
                }
                all[i].min_slots_per_parent = static_cast<std::int64_t>(least);
                all[i].max_slots_per_parent = static_cast<std::int64_t>(most);
            }
        }
    }

    Plan& plan_;
    Effect& effect_;
    const HostHeights& heights_;
    std::map<std::string, std::size_t> emitter_indices_;
    std::map<std::vector<std::uint32_t>, std::uint32_t> placed_code_;
    std::map<std::string, std::size_t> texture_indices_;
    std::map<std::shared_ptr<const Asset>, std::uint32_t> placed_assets_;
    std::vector<std::span<const std::uint32_t>> asset_parts_;
    std::size_t asset_words_ = 0;
};

}  // namespace

Timebase::Timebase(const Effect& effect)
    : step_ticks(std::llround(72000 / effect.step_rate)),
      tick_rate(static_cast<double>(step_ticks) * effect.step_rate),
      time_shift(static_cast<std::uint32_t>(std::countl_zero(static_cast<std::uint32_t>(step_ticks)) - 1)),
      prewarm_ticks(std::llround(effect.prewarm * effect.step_rate) * step_ticks) {}

std::int64_t Timebase::ticks(double seconds) const {
    return std::llround(std::min(seconds * tick_rate, static_cast<double>(never)));
}

Plan::Plan(Effect description, const HostHeights& heights) : effect(validated(std::move(description))), time(effect) {
    Planner(*this, heights).run();
}

const Force& Plan::force(std::size_t index) const {
    static const Force implicit_fluid_force{.type = FluidForce{}};
    return index < effect.forces.size() ? effect.forces[index] : implicit_fluid_force;
}

std::vector<double> Plan::initial_globals() const {
    std::vector<double> values(globals::parameters);
    for (const auto& entry : effect.parameters) {
        std::visit(Overloaded{[&](double x) { values.push_back(x); },
                              [&](const Vec3& v) {
                                  values.insert(values.end(), {v.x, v.y, v.z});
                              }},
                   entry.second);
    }
    return values;
}

std::size_t Plan::global_index(const std::string& parameter) const {
    std::size_t at = globals::parameters;
    for (const auto& [name, value] : effect.parameters) {
        if (name == parameter) {
            break;
        }
        at += std::holds_alternative<Vec3>(value) ? 3U : 1U;
    }
    return at;
}

dvec3 Plan::BoundedFormula::evaluate(std::span<const double> globals) const {
    const std::span<const double> values = formula.evaluate(globals);
    return glm::clamp(dvec3(values[0], values[1 % values.size()], values.back()), bounds.min, bounds.max);
}

ProgramRecord Evaluator::bind(const std::optional<PlacedProgram>& placed, std::uint32_t* block, std::size_t& at) const {
    if (!placed) {
        return {-1, 0};
    }
    const ProgramRecord record{static_cast<int>(placed->code_at), static_cast<int>(at)};
    for (const double value : placed->program.uniforms.evaluate(globals_)) {
        block[at++] = std::bit_cast<std::uint32_t>(narrow(value));
    }
    return record;
}

}  // namespace mote
