// The members of Simulation through which a host steers a running effect.
#include <fmt/format.h>

#include <algorithm>

#include "base/diagnostics.hpp"
#include "base/limits.hpp"
#include "effect/validate.hpp"
#include "simulation/simulation.hpp"

namespace mote {
namespace {

using records::HAS_STYLE;

Pose checked_pose(std::string_view what, const Vec3& position, const Quaternion& q) {
    check_argument(what, position);
    const dquat rotation(q.w, q.x, q.y, q.z);
    if (const double length = glm::length(rotation); !(length > 1e-9 && length < 1e9)) {
        throw InputError(
            fmt::format("{}: the rotation must be finite and not zero; use (0, 0, 0, 1) for no rotation", what));
    }
    return {to_glm(position), glm::normalize(rotation)};
}

template <class Item>
std::size_t find_named(const std::vector<Item>& items, const std::string& name, std::string_view kind) {
    const auto found = std::ranges::find(items, name, &Item::name);
    if (found == items.end()) {
        std::vector<std::string_view> names;
        std::ranges::transform(items, std::back_inserter(names),
                               [](const Item& item) { return std::string_view(item.name); });
        std::erase(names, "");
        throw InputError(fmt::format("no {} is named '{}'{}", kind, name, suggestion(name, names)));
    }
    return static_cast<std::size_t>(found - items.begin());
}

}  // namespace

// The host's calls are samples of a path, so each call is tested on its own. A test of each step would make the result
// depend on the step rate.
template <class Change>
bool Simulation::note_jumps(Change change) {
    const std::vector<Emitter>& emitters = plan().effect.emitters;
    const auto for_each_position = [&](auto visit) {
        const Evaluator value = moment().value;
        for (std::size_t i = 0; i < emitters.size(); ++i) {
            if (!emitters[i].position.expression.empty()) {
                visit(i, value(emitters[i].position));
            }
        }
    };
    positions_before_.resize(emitters.size());
    for_each_position([&](std::size_t i, const dvec3& position) { positions_before_[i] = position; });
    change();
    bool any = false;
    for_each_position([&](std::size_t i, const dvec3& position) {
        if (glm::distance(positions_before_[i], position) > emitters[i].teleport_distance) {
            any = population_.states[i].jumped = true;
        }
    });
    return any;
}

void Simulation::set_parameter(const std::string& name, const Parameter& value) {
    check_parameter(plan().effect, name, value);
    const auto* vector = std::get_if<Vec3>(&value);
    const dvec3 components = vector != nullptr ? to_glm(*vector) : dvec3(std::get<double>(value));
    const std::span<const double> next(&components.x, vector != nullptr ? 3 : 1);
    const std::span stored = std::span(inputs_.globals).subspan(plan().global_index(name), next.size());
    if (std::ranges::equal(next, stored)) {
        return;
    }
    // A burst is born with the parameters that it was fired under.
    if (has_bursts_) {
        commit_start();
    }
    prepare_for_change();
    note_jumps([&] { std::ranges::copy(next, stored.begin()); });
}

void Simulation::set_pointer(const Vec3& position, bool down) {
    check_argument("pointer", position);
    if (pointer_known_ && target_.pointer == to_glm(position) && down == inputs_.pointer_down) {
        return;
    }
    if (target_.pointer != to_glm(position) || down != inputs_.pointer_down) {
        prepare_for_change();
    }
    const bool jumps = note_jumps([&] {
        target_.pointer = to_glm(position);
        inputs_.pointer_down = down;
    });
    if (jumps || !pointer_known_) {
        inputs_.to.pointer = target_.pointer;
    }
    if (!std::exchange(pointer_known_, true)) {
        inputs_.teleported = true;
    }
}

void Simulation::set_transform(const Transform& transform, bool teleport) {
    const Pose pose = checked_pose("transform", transform.position, transform.rotation);
    const bool jumps = teleport || glm::distance(target_.pose.position, pose.position) > plan().teleport_distance;
    if (provisional_ ? pose != target_.pose : jumps) {
        prepare_for_change();
    }
    if (pose != target_.pose) {
        preview_.invalidate();
    }
    target_.pose = pose;
    if (jumps) {
        inputs_.to.pose = pose;
        inputs_.teleported = true;
    }
}

void Simulation::set_aspect(double aspect) {
    if (!(aspect >= 1e-6 && aspect <= 1e6)) {
        throw InputError(fmt::format("the aspect must be from 1e-6 to 1e6, not {}", aspect));
    }
    // Only a view collider reads the aspect.
    const auto is_view = [](const Collider& c) { return std::holds_alternative<ViewCollider>(c.type); };
    if (aspect != inputs_.aspect && std::ranges::any_of(plan().effect.colliders, is_view)) {
        prepare_for_change();
    }
    inputs_.aspect = aspect;
}

void Simulation::emit(const std::string& emitter, const Burst& burst) {
    const std::size_t i = find_named(plan().effect.emitters, emitter, "emitter");
    if (!population_.is_ring(i)) {
        throw InputError(fmt::format(
            "'{}' has a count or a parent, so the host cannot fire it; use an emitter that has neither", emitter));
    }
    const Pose frame = checked_pose("burst", burst.position, burst.rotation);
    const dvec3 tint = to_glm(burst.tint);
    check_argument("burst velocity", burst.velocity);
    check_argument("burst tint", to_vec3(tint));
    if (burst.count < 0 || burst.count > limits::particles || !(burst.scale > 0 && burst.scale <= 1e6) ||
        std::min({tint.x, tint.y, tint.z}) < 0) {
        throw InputError(
            "a burst needs a count from 0 to 1e9, a scale above 0 and up to 1e6, and a tint that is not negative");
    }
    const uint features = population_.features(i);
    const uint needed =
        (burst.scale != 1 || burst.tint != Color{} ? HAS_STYLE : 0) |
        (burst.velocity != Vec3{} && (features & records::IS_TRACER) != 0 ? records::HAS_OWN_VELOCITY : 0);
    if ((needed & ~features) != 0) {
        Population extended = population_;
        extended.states[i].extra_features |= needed;
        resize(std::move(extended));
    }
    const Emitter& description = plan().effect.emitters[i];
    const Evaluator value = moment().value;
    const Pose pose =
        frame * Pose{value(description.position) * burst.scale, from_degrees(value(description.rotation))};
    population_.states[i].bursts.push_back(
        {{burst.count,
          {0, 0, {}, narrow(to_glm(burst.velocity)), narrow(tint), narrow(pose.rotation), narrow(burst.scale)}},
         pose.position});
    has_bursts_ = true;
    pass_pending_ = true;
}

void Simulation::set_heights(const std::string& collider, int columns, int rows, std::span<const float> heights) {
    const std::vector<Collider>& colliders = plan().effect.colliders;
    if (collider.empty() ||
        !std::holds_alternative<HeightField>(colliders[find_named(colliders, collider, "collider")].type)) {
        throw InputError(fmt::format("the collider '{}' is not a height field; name a collider that is one", collider));
    }
    if (columns < 2 || rows < 2 || std::int64_t{columns} * rows != std::ssize(heights) ||
        heights.size() > limits::asset_samples) {
        throw InputError(
            fmt::format("{} heights for {} x {}: there must be columns x rows of them, at least 2 x 2 and at most {}",
                        heights.size(), columns, rows, limits::asset_samples));
    }
    Grid grid{.columns = static_cast<std::size_t>(columns), .rows = static_cast<std::size_t>(rows)};
    std::ranges::transform(heights, std::back_inserter(grid.samples), checked_sample);
    HostHeights edited = heights_;
    edited[collider] = std::make_shared<const Asset>(grid_asset(std::move(grid)));
    replace_plan(std::make_shared<Plan>(plan().effect, edited));
    heights_ = std::move(edited);
}

}  // namespace mote
