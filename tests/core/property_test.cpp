// Property tests on seeded random effects, which are made by walking the same field descriptions as the effect reader.
#include <rapidcheck.h>

#include "base/diagnostics.hpp"
#include "support/support.hpp"

namespace mote::test {
namespace {

int random_below(int limit) { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(0, limit)); }

// Returns a number within the bounds. It is often one of the bounds, zero, or tiny.
double random_number(const Bounds& bounds) {
    const int kind = random_below(8);
    const double value = kind == 0   ? bounds.min
                         : kind == 1 ? bounds.max
                         : kind == 2 ? 0
                                     : (random_below(2001) - 1000) / (kind == 3 ? 7e6 : 333.0);
    return std::clamp(bounds.min < 0 ? value : std::abs(value), bounds.min, bounds.max);
}

// Returns an expression of type vec3 or float. Only with `per_particle` may it use variables of a particle.
std::string random_expression(bool vector, bool per_particle, int depth = 2) {
    const auto inner = [&](bool as_vector) { return random_expression(as_vector, per_particle, depth - 1); };
    if (depth == 0) {
        const std::array<std::array<const char*, 6>, 2> leaves{
            {{"0", "1e9", "time", "age", "id", "random"},
             {"vec3(0)", "vec3(1e-9)", "pointer", "position", "velocity", "birth_position"}}};
        return leaves.at(vector ? 1 : 0).at(static_cast<std::size_t>(random_below(per_particle ? 6 : 3)));
    }
    const std::array<const char*, 6> functions{"exp", "log", "tan", "sqrt", "normalize", "-"};
    switch (random_below(4)) {
        case 0: return "(" + inner(vector) + (random_below(2) == 0 ? " / " : " * ") + inner(false) + ")";
        case 1: return functions.at(static_cast<std::size_t>(random_below(6))) + ("(" + inner(vector) + ")");
        case 2: return (vector ? "curl(" : "noise(") + inner(true) + ")";
        default: return inner(vector);
    }
}

// A visitor that gives a field of any type a random value.
struct FieldRandomizer {
    const Field& field;

    void operator()(bool& value) const { value = random_below(2) == 0; }
    void operator()(double& value) const { value = random_number(field.bounds); }
    void operator()(std::int64_t& value) const { value = std::llround(random_number(field.bounds)); }
    void operator()(Vec3& value) const {
        value = {random_number(field.bounds), random_number(field.bounds), random_number(field.bounds)};
    }
    void operator()(Color& value) const {
        value = {random_number(field.bounds), random_number(field.bounds), random_number(field.bounds)};
    }
    void operator()(Scalar& value) const {
        value = random_below(4) == 0 ? Scalar(random_expression(false, false)) : Scalar(random_number(field.bounds));
    }
    void operator()(Vector& value) const {
        random_below(4) == 0 ? static_cast<void>(value = Vector(random_expression(true, false))) : (*this)(value.value);
    }
    void operator()(std::vector<Color>& colors) const { (*this)(colors.emplace_back()); }
    void operator()(std::vector<std::string>& names) const { names = {"a"}; }

    void operator()(Range& value) const {
        const std::array ends{random_number(field.bounds), random_number(field.bounds)};
        value = {std::ranges::min(ends), std::ranges::max(ends)};
    }

    void operator()(std::string& value) const {
        if (field.meaning.find("vec3") != std::string_view::npos ||
            field.meaning.find("float") != std::string_view::npos) {
            value = random_expression(field.key != "size", true);
        }
    }

    template <class Value>
    void operator()(Keyed<Value>& curve) const {
        curve.keys = {{0.25, {}}, {random_below(2) == 0 ? 0.25 : 1, {}}};
        std::ranges::for_each(curve.keys, [&](Key<Value>& key) { (*this)(key.value); });
    }

    template <class Value>
    void operator()(std::optional<Value>& value) const {
        (*this)(value.emplace(Value()));
    }
};

// Randomises some of the fields. It undoes each change that makes the effect invalid, or might make it too slow to
// test.
void mutate(Effect& effect, const std::function<std::vector<Field>()>& fields) {
    for (std::size_t i = 0; i < fields().size(); ++i) {
        const Field field = fields()[i];
        const Effect before = effect;
        if (const auto* group = std::get_if<Group>(&field.target)) {
            mutate(effect, group->fields);
        } else if (field.key == "type" || random_below(3) == 0) {
            std::visit(Overloaded{[&](auto* value) { FieldRandomizer{field}(*value); }, [](const Group& /*group*/) {},
                                  [](const Choice& choice) {
                                      choice.set(random_below(static_cast<int>(choice.names.size())));
                                  }},
                       field.target);
            try {
                const std::vector<EmitterNeeds> needs = check_effect(effect);
                if (effect.prewarm * effect.step_rate > 20 || fluid_bytes(effect) > 2'000'000 ||
                    std::ranges::max(needs, {}, &EmitterNeeds::capacity).capacity > 3000 ||
                    effect.emitters[0].per_distance ||
                    (effect.emitters[0].rate && !effect.emitters[0].rate->expression.empty())) {
                    effect = before;
                }
            } catch (const InputError&) {
                effect = before;
            }
        }
    }
}

Effect random_effect() {
    Effect effect{
        .emitters = {{.name = "a"}, {.burst = 2, .parent = "a"}}, .forces = {{}, {}, {}}, .colliders = {{}, {}}};
    (random_below(2) == 0 ? effect.emitters[0].count : effect.emitters[0].burst) = 70;
    if (random_below(3) == 0) {
        effect.fluid = {.size = {2, 2, 2.0 * random_below(2)}, .resolution = 5, .sources = {{}}};
        mutate(effect, [&] { return fields_of(*effect.fluid); });
        mutate(effect, [&] { return fields_of(effect.fluid->sources[0]); });
    }
    mutate(effect, [&] { return fields_of(effect); });
    for (std::size_t i = 0; i < 2; ++i) {
        mutate(effect, [&] { return fields_of(effect.emitters[i]); });
        mutate(effect, [&] { return fields_of(effect.colliders[i]); });
    }
    for (std::size_t i = 0; i < 3; ++i) {
        mutate(effect, [&] { return fields_of(effect.forces[i]); });
    }
    return effect;
}

// Checks the property on 150 effects. The environment variable RC_PARAMS can choose another seed or more cases.
bool holds_for_random_effects(const std::function<void(const Effect&)>& property) {
    static std::string settings = "RC_PARAMS=seed=1 max_success=150 noshrink=1";
    if (std::getenv("RC_PARAMS") == nullptr) {
        putenv(settings.data());
    }
    return rc::check([&] {
        const Effect effect = random_effect();
        RC_LOG() << format_effect(effect);
        property(effect);
    });
}

TEST(Property, SavingThenLoadingIsTheIdentity) {
    EXPECT_TRUE(holds_for_random_effects(
        [](const Effect& effect) { RC_ASSERT(parse_effect(format_effect(effect)) == effect); }));
}

TEST(Property, AnyValidEffectStaysFiniteAndWithinItsBounds) {
    EXPECT_TRUE(holds_for_random_effects([](const Effect& effect) {
        System system(effect);
        Renderer renderer({.width = 33, .height = 17, .renderer = RendererKind::splat, .keep_light = true});
        const auto finite = [](const auto& values) {
            return std::ranges::all_of(values, [](float x) { return std::isfinite(x); });
        };
        for (int i = 0; i < 5; ++i, system.step(9)) {
            const WorldBox box = system.bounds();
            for (const Particle& p : system.read().particles) {
                const double slack = 1e-4 * (1 + glm::length(position(p)));
                RC_ASSERT(glm::all(glm::greaterThanEqual(position(p) + slack, dvec3(box.low.x, box.low.y, box.low.z))));
                RC_ASSERT(glm::all(glm::lessThanEqual(position(p) - slack, dvec3(box.high.x, box.high.y, box.high.z))));
                RC_ASSERT(finite(p.position) && finite(p.velocity) && p.age < p.lifetime);
            }
            renderer.draw(system);
            RC_ASSERT(finite(renderer.light().rgba));
        }
    }));
}

}  // namespace
}  // namespace mote::test
