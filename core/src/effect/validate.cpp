#include "effect/validate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <mote/fields.hpp>

#include "base/limits.hpp"
#include "effect/fail_at.hpp"
#include "effect/queries.hpp"
#include "expression/expression.hpp"

namespace mote {
namespace {

// Checks a value against its bounds. Each overload returns what is wrong, or an empty string if the value is valid.
struct ValueChecker {
    Bounds bounds;

    std::string operator()(double x) const {
        if ((x >= bounds.min && x <= bounds.max) || (bounds.endless && x == forever)) {
            return "";
        }
        return fmt::format("{} is out of range: it must be from {} to {}{}", x, bounds.min, bounds.max,
                           bounds.endless ? ", or inf" : "");
    }
    std::string operator()(std::int64_t x) const { return (*this)(static_cast<double>(x)); }
    std::string operator()(bool /*value*/) const { return ""; }
    std::string operator()(const std::string& /*value*/) const { return ""; }
    std::string operator()(const Vec3& v) const { return (*this)(std::vector{v.x, v.y, v.z}); }
    std::string operator()(const Color& c) const { return (*this)(Vec3{c.r, c.g, c.b}); }
    std::string operator()(const Scalar& x) const { return x.expression.empty() ? (*this)(x.value) : ""; }
    std::string operator()(const Vector& v) const { return v.expression.empty() ? (*this)(v.value) : ""; }

    std::string operator()(const Range& range) const {
        if (std::string problem = (*this)(std::vector{range.min, range.max}); !problem.empty()) {
            return problem;
        }
        if (range.max == forever && range.min != forever) {
            return "inf cannot be one end of a range; write inf alone, or two finite numbers";
        }
        return range.min > range.max
                   ? fmt::format("[{}, {}] runs backwards; write the smaller number first", range.min, range.max)
                   : "";
    }

    template <class Value>
    std::string operator()(const Key<Value>& key) const {
        return key.at >= 0 && key.at <= 1
                   ? (*this)(key.value)
                   : fmt::format("a key at {} is outside 0 to 1; give its position as a fraction", key.at);
    }

    template <class Value>
    std::string operator()(const Keyed<Value>& curve) const {
        if (curve.keys.empty() || curve.keys.size() > limits::keys) {
            return fmt::format("there must be from 1 to {} keys", limits::keys);
        }
        const std::string problem = (*this)(curve.keys);
        return !problem.empty() || std::ranges::is_sorted(curve.keys, {}, &Key<Value>::at)
                   ? problem
                   : "the keys are out of order; sort them by position";
    }

    template <class Item>
    std::string operator()(const std::vector<Item>& items) const {
        for (const Item& item : items) {
            if (std::string problem = (*this)(item); !problem.empty()) {
                return problem;
            }
        }
        return "";
    }

    template <class Value>
    std::string operator()(const std::optional<Value>& value) const {
        return value ? (*this)(*value) : "";
    }
};

template <class Map>
std::vector<std::string_view> keys_of(const Map& map) {
    std::vector<std::string_view> keys;
    std::ranges::transform(map, std::back_inserter(keys),
                           [](const auto& entry) { return std::string_view(entry.first); });
    return keys;
}

// Checks every field against its bounds, and then the rules that relate fields to each other.
class Validator {
public:
    explicit Validator(Effect& effect) : effect_(effect) {}

    void run() {
        check_fields(fields_of(effect_));

        require(!effect_.emitters.empty() || effect_.fluid || has_terrain(effect_), "",
                "an effect needs at least one [[emitter]], or a [fluid] or a terrain");
        check_direction(effect_.render.sun, "render.sun");
        check_parameters();
        check_camera();
        for (std::size_t i = 0; i < effect_.emitters.size(); ++i) {
            const std::string& name = effect_.emitters[i].name;
            if (!name.empty() && !emitter_indices_.emplace(name, i).second) {
                fail_at(effect_, item_key("emitter", i) + ".name",
                        fmt::format("another emitter is named '{}'; rename one", name));
            }
        }
        check_list("emitter", limits::emitters, effect_.emitters);
        check_list("force", limits::forces, effect_.forces);
        check_list("collider", limits::colliders, effect_.colliders);
        if (effect_.fluid) {
            check_fluid(*effect_.fluid);
        }
    }

private:
    // Throws unless the condition is true. `key` is relative to the current table; if empty, it means the table itself.
    void require(bool condition, std::string_view key, std::string_view message) const {
        if (!condition) {
            fail_at(effect_, key.empty() ? table_ : join_key(table_, key), std::string(message));
        }
    }

    void check_fields(const std::vector<Field>& fields, const std::string& prefix = "") const {
        for (const Field& field : fields) {
            const std::string problem =
                std::visit(Overloaded{[&](const auto* value) { return ValueChecker{field.bounds}(*value); },
                                      [](const Choice& choice) {
                                          return std::string(choice.get() < std::ssize(choice.names)
                                                                 ? ""
                                                                 : "not a valid choice; use one of the enumerators");
                                      },
                                      [&](const Group& group) {
                                          check_fields(group.fields(), join_key(prefix, field.key));
                                          return std::string();
                                      }},
                           field.target);
            if (!problem.empty()) {
                require(false, join_key(prefix, field.key), problem);
            }
        }
    }

    template <class Item>
    void check_list(std::string_view name, std::size_t limit, std::vector<Item>& items) {
        table_ = name;
        require(items.size() <= limit, "", fmt::format("there are {}, and the limit is {}", items.size(), limit));
        for (std::size_t i = 0; i < items.size(); ++i) {
            table_ = item_key(name, i);
            check_fields(fields_of(items[i]));
            check(items[i]);
        }
    }

    void check_parameters() const {
        require(effect_.parameters.size() <= limits::parameters, "parameters",
                fmt::format("the limit is {}", limits::parameters));
        for (const auto& [name, value] : effect_.parameters) {
            const std::string key = join_key("parameters", name);
            require(is_valid_parameter_name(name), key,
                    "a name is letters, digits and '_', starts with no digit, and is not one that expressions have");
            const std::string problem = std::visit(ValueChecker{}, value);
            require(problem.empty(), key, problem);
        }
    }

    void check_direction(const Vector& direction, std::string_view key) const {
        require(!direction.expression.empty() || direction.value != Vec3{}, key,
                "must not be zero; give a direction, such as [0, 1, 0]");
    }

    void check_camera() const {
        const Camera& camera = effect_.camera;
        check_direction(camera.up, "camera.up");
        require(camera.position != camera.target, "camera.position", "must differ from the target");
    }

    std::size_t find_emitter(const std::string& name, std::string_view key) const {
        if (const auto found = emitter_indices_.find(name); found != emitter_indices_.end()) {
            return found->second;
        }
        fail_at(effect_, join_key(table_, key),
                fmt::format("no emitter is named '{}'{}", name, suggestion(name, keys_of(emitter_indices_))));
    }

    // Rejects the keys that apply only to an emitter with a ring.
    void require_no_schedule(const Emitter& e, std::string_view message) const {
        require(!e.per_distance, "per_distance", message);
        require(!e.capacity, "capacity", message);
        require(!e.interval, "interval", message);
        require(!e.repeats, "repeats", message);
        require(e.start == 0, "start", message);
        require(e.duration == forever, "duration", message);
    }

    void check_sub_emitter(const Emitter& e) const {
        const bool path = e.on == Trigger::path;
        require(!e.count, "count", "a sub-emitter has a burst or a rate instead");
        require(path ? e.rate && !e.burst : e.burst && !e.rate, "",
                path ? "a sub-emitter along the path needs a rate, and no burst"
                     : "a sub-emitter on death or collision needs a burst, and no rate");
        require_no_schedule(e, "does not apply to a sub-emitter, which follows its parent; remove it");
        require(e.lifetime.max != forever, "lifetime",
                "a sub-emitter's particles cannot live for ever; give a finite lifetime");
        require(e.space == Space::world, "space", "a sub-emitter's particles are in world space; remove this key");
        require(!path || e.aim != Aim::normal, "aim", "there is no hit normal along a path; choose another aim");
        if (path) {
            require(e.rate->expression.empty(), "rate", "a sub-emitter's rate must be a number, not an expression");
            require(e.rate->value <= limits::path_births_per_step * effect_.step_rate, "rate",
                    fmt::format("the limit is {} births a step for each parent", limits::path_births_per_step));
        }
        const Emitter* ancestor = &e;
        for (int depth = 0; !ancestor->parent.empty(); ++depth) {
            require(depth < limits::generations, "parent",
                    fmt::format("sub-emitters form a loop, or nest more than {} deep", limits::generations));
            ancestor = &effect_.emitters[find_emitter(ancestor->parent, "parent")];
        }
    }

    // Checks the population keys of an emitter that has no parent.
    void check_population(const Emitter& e) const {
        require(e.count || e.rate || e.burst || e.per_distance || e.capacity, "",
                "needs a count, rate, burst, per_distance or capacity");
        constexpr std::string_view needs_parent = "applies to a sub-emitter only: give it a parent";
        require(e.on == Trigger::death, "on", needs_parent);
        require(!e.inherit_color, "inherit_color", needs_parent);
        require(e.aim != Aim::normal, "aim", needs_parent);
        if (e.count) {
            constexpr std::string_view constant =
                "does not go with count, which is a constant population; remove one of the two";
            require(!e.rate, "rate", constant);
            require(!e.burst, "burst", constant);
            require_no_schedule(e, constant);
            return;
        }
        require(e.burst || !e.interval, "interval", "needs a burst");
        require(e.interval || e.repeats.value_or(1) <= 1, "repeats", "needs an interval");
        const bool ends = e.duration != forever || (!e.rate && (!e.interval || e.repeats));
        require(e.lifetime.max != forever || e.capacity || ends, "lifetime",
                "endless particles from endless emission need a capacity");
    }

    void check(const Emitter& e) const {
        if (e.parent.empty()) {
            check_population(e);
        } else {
            check_sub_emitter(e);
        }
        if (uses_fluid_color(e)) {
            const std::string_view key = e.heat_color != Gradient{} ? "heat_color" : "shadow_color";
            require(effect_.fluid.has_value(), key, "the effect has no [fluid]; add one, or remove what needs it");
            require(e.birth.color.empty() && !e.inherit_color && !std::holds_alternative<ImageShape>(e.shape.type), key,
                    "the fluid sets each particle's own colour, so it cannot also come from birth.color, a parent or "
                    "an image");
        }
        check_direction(e.direction, "direction");
        check_direction(e.sprite.normal, "sprite.normal");
        require(e.sprite.stretch == 0 || e.sprite.align == Align::velocity, "sprite.stretch",
                R"(needs align = "velocity")");
        require(e.palette.size() <= limits::keys, "palette", fmt::format("the limit is {} colours", limits::keys));
        require(e.color_speeds.min < e.color_speeds.max, "color_speeds", "must be two different speeds");
        std::visit(Overloaded{[&](const SphereShape& s) {
                                  require(s.inner_radius <= s.radius, "shape.inner_radius",
                                          "exceeds the radius; make it no larger than that");
                              },
                              [&](const RingShape& s) {
                                  require(s.width <= 2 * s.radius, "shape.width",
                                          "exceeds the diameter; make it at most twice the radius");
                              },
                              [&](const MeshShape& s) { require(!s.file.empty(), "shape", "needs a file"); },
                              [&](const ImageShape& s) { require(!s.file.empty(), "shape", "needs a file"); },
                              [](const auto& /*shape*/) {}},
                   e.shape.type);
    }

    void check_fluid(Fluid& fluid) {
        table_ = "fluid";
        const std::vector<Field> fields = fields_of(fluid);
        check_fields(fields);
        require(fluid.size.x >= 1e-6 && fluid.size.y >= 1e-6, "size",
                "needs a width and a height; a 2D fluid has z = 0, and `rotation` lays it flat");
        const auto [columns, rows, layers] = cells_of(fluid);
        require(padded_row_words(columns) * (rows + 2.0) * (fluid.size.z == 0 ? 1 : layers + 2) <= limits::fluid_cells,
                "resolution",
                fmt::format(
                    "{} x {} x {} cells do not fit in memory: the limit is about {:.0f} million; lower the resolution",
                    columns, rows, layers, limits::fluid_cells / 1e6));
        require(!fluid.surface.enabled || fluid.size.z == 0, "surface",
                "only a 2D fluid, whose size has z = 0, can have one");
        check_direction(fluid.light, "light");
        const std::vector<Field> sides =
            std::get<Group>(std::ranges::find(fields, "sides", &Field::key)->target).fields();
        // Opposite sides are adjacent in the array, so `side ^ 1` is the opposite of `side`.
        for (std::size_t side = 0; side < sides.size(); ++side) {
            require(fluid.sides.at(side) != Side::periodic || fluid.sides.at(side ^ 1U) == Side::periodic,
                    join_key("sides", sides[side].key), fmt::format("'{}' must be periodic too", sides[side ^ 1U].key));
            require(fluid.sides.at(side) < Side::open || fluid.wall_velocity.at(side) == Vector{},
                    join_key("wall_velocity", sides[side].key),
                    "that side is not a wall; make it a wall, or remove its velocity");
        }
        check_list("fluid.source", limits::fluid_sources, fluid.sources);
    }

    void check(const FluidSource& /*source*/) const {}

    void check(const Force& force) const {
        require(effect_.fluid || !std::holds_alternative<FluidForce>(force.type), "type",
                "the effect has no [fluid]; add one, or remove what needs it");
        for (const std::string& name : force.emitters) {
            find_emitter(name, "emitters");
        }
        if (const auto* vortex = std::get_if<Vortex>(&force.type)) {
            check_direction(vortex->axis, "axis");
        } else if (const auto* field = std::get_if<VectorField>(&force.type)) {
            require(!field->file.empty(), "", "needs a file");
        }
    }

    void check(const Collider& collider) const {
        for (const std::string& name : collider.emitters) {
            find_emitter(name, "emitters");
        }
        require(collider.name.empty() || std::ranges::count(effect_.colliders, collider.name, &Collider::name) == 1,
                "name", "another collider has this name; rename one");
        if (const auto* plane = std::get_if<PlaneCollider>(&collider.type)) {
            check_direction(plane->normal, "normal");
        } else if (const auto* field = std::get_if<HeightField>(&collider.type)) {
            require(!field->file.empty() || !collider.name.empty(), "",
                    "needs a file, or a name for the host to set it by");
        }
    }

    Effect& effect_;
    std::map<std::string_view, std::size_t> emitter_indices_;
    std::string table_;  // The path of the table being checked, such as "emitter[2]".
};

}  // namespace

void validate(Effect& effect) { Validator(effect).run(); }

void check_parameter(const Effect& effect, const std::string& name, const Parameter& value) {
    const auto found = effect.parameters.find(name);
    if (found == effect.parameters.end()) {
        throw InputError(
            fmt::format("the effect has no parameter '{}'{}", name, suggestion(name, keys_of(effect.parameters))));
    }
    if (found->second.index() != value.index()) {
        throw InputError(fmt::format("the parameter '{}' is {}", name,
                                     value.index() == 0 ? "a vector of three numbers" : "one number"));
    }
    std::visit([&](const auto& v) { check_argument(name, v); }, value);
}

void set_parameter(Effect& effect, const std::string& name, const Parameter& value) {
    check_parameter(effect, name, value);
    effect.parameters[name] = value;
}

void check_argument(std::string_view what, double value) {
    if (const std::string problem = ValueChecker{}(value); !problem.empty()) {
        throw InputError(fmt::format("{}: {}", what, problem));
    }
}

void check_argument(std::string_view what, const Vec3& value) {
    for (const double component : {value.x, value.y, value.z}) {
        check_argument(what, component);
    }
}

}  // namespace mote
