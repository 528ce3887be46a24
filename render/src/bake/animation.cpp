#include "bake/animation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <locale>

namespace mote::baking {
namespace {

// Returns where an expression next reads the variable with this name, or npos.
std::size_t find_variable(std::string_view expression, std::string_view name, std::size_t from) {
    const auto within_name = [&](std::size_t at) {
        return at < expression.size() &&
               (expression[at] == '_' || std::isalnum(expression[at], std::locale::classic()));
    };
    std::size_t at = expression.find(name, from);
    while (at != std::string_view::npos && ((at > 0 && within_name(at - 1)) || within_name(at + name.size()))) {
        at = expression.find(name, at + 1);
    }
    return at;
}

// Calls visit(value, field) for each Scalar and Vector among the fields, and within their groups.
template <class Visit>
void for_each_animated(const std::vector<Field>& fields, const Visit& visit) {
    for (const Field& field : fields) {
        if (const auto* group = std::get_if<Group>(&field.target)) {
            for_each_animated(group->fields(), visit);
        } else if (const auto* scalar = std::get_if<Scalar*>(&field.target)) {
            visit(**scalar, field);
        } else if (const auto* vector = std::get_if<Vector*>(&field.target)) {
            visit(**vector, field);
        } else if (const auto* optional = std::get_if<std::optional<Scalar>*>(&field.target)) {
            if (std::optional<Scalar>& value = **optional; value) {
                visit(*value, field);
            }
        }
    }
}

// Does the same for all the keys that act on an effect's particles, other than its fluid's.
template <class Visit>
void for_each_animated(Effect& effect, const Visit& visit) {
    for (Emitter& emitter : effect.emitters) {
        for_each_animated(fields_of(emitter), visit);
    }
    for (Force& force : effect.forces) {
        for_each_animated(fields_of(force), visit);
    }
    for (Collider& collider : effect.colliders) {
        for_each_animated(fields_of(collider), visit);
    }
}

// Returns the values that expressions read at a time in seconds.
std::vector<double> globals_at(const Plan& plan, double time) {
    std::vector<double> values = plan.initial_globals();
    values[globals::time] = time;
    return values;
}

// Whether an animated key is the same one period later. Angles may differ by whole turns.
template <class Value>
bool value_repeats(const Plan& plan, const Value& value, bool angles, const Range& span, double period, double fps) {
    const auto change = [&](double from, double seconds) {
        const dvec3 difference =
            plan.evaluate(value, globals_at(plan, from + seconds)) - plan.evaluate(value, globals_at(plan, from));
        return glm::length(angles ? difference - 360.0 * glm::round(difference / 360.0) : difference);
    };
    // The number of samples is prime, so that they do not keep meeting one phase of the animation.
    constexpr int samples = 509;
    double max_mismatch = 0;
    double max_step = 0;
    for (int i = 0; i < samples; ++i) {
        const double time = std::lerp(span.min, span.max, (i + 0.5) / samples);
        max_mismatch = std::max(max_mismatch, change(time, period));
        max_step = std::max(max_step, change(time, 1 / fps));
    }
    return max_mismatch <= 0.25 * max_step + 1e-9;
}

}  // namespace

bool mentions(std::string_view expression, std::string_view name) {
    return find_variable(expression, name, 0) != std::string_view::npos;
}

bool particles_read(const Effect& effect, const Emitter& emitter, std::string_view name) {
    const auto force_reads = [&](const Force& force) {
        const auto* custom = std::get_if<CustomForce>(&force.type);
        return custom != nullptr && mentions(custom->acceleration, name) &&
               (force.emitters.empty() || std::ranges::count(force.emitters, emitter.name) != 0);
    };
    return std::ranges::any_of(effect.forces, force_reads) ||
           std::ranges::any_of(birth_expressions(emitter),
                               [&](const std::string* expression) { return mentions(*expression, name); });
}

double value_at(const Plan& plan, const Scalar& field, double time) {
    return Evaluator(plan, globals_at(plan, time))(field);
}

Pose emitter_travel(const Plan& plan, const Emitter& emitter, double time, double seconds) {
    const auto pose_at = [&](double moment) {
        const std::vector<double> values = globals_at(plan, moment);
        const Evaluator value(plan, values);
        return Pose{value(emitter.position), from_degrees(value(emitter.rotation))};
    };
    const Pose from = pose_at(time);
    return pose_at(time + seconds) * Pose{dvec3(0), glm::conjugate(from.rotation)} * Pose{-from.position};
}

void delay_animation(Effect& effect, double seconds) {
    constexpr std::string_view time = "time";
    const std::string delayed = fmt::format("(time - {})", seconds);
    const auto delay = [&](std::string& expression) {
        for (std::size_t at = find_variable(expression, time, 0); at != std::string::npos;
             at = find_variable(expression, time, at + delayed.size())) {
            expression.replace(at, time.size(), delayed);
        }
    };
    for_each_animated(effect, [&](auto& value, const Field& /*field*/) { delay(value.expression); });
    for (Emitter& e : effect.emitters) {
        for (std::string* expression : {&e.birth.position, &e.birth.velocity, &e.birth.color, &e.birth.size}) {
            delay(*expression);
        }
    }
    for (Force& force : effect.forces) {
        if (auto* custom = std::get_if<CustomForce>(&force.type)) {
            delay(custom->acceleration);
        }
    }
}

bool animation_repeats(const Plan& plan, const Range& span, double period, double fps) {
    Effect effect = plan.effect;
    bool repeats = true;
    const auto check = [&](const auto& value, const Field& field) {
        repeats = repeats && (!mentions(value.expression, "time") ||
                              value_repeats(plan, value, field.unit == "degrees", span, period, fps));
    };
    for_each_animated(effect, check);
    // A bake's camera stands still, but a view collider follows the effect's.
    if (std::ranges::any_of(effect.colliders, [](const Collider& collider) {
            return std::holds_alternative<ViewCollider>(collider.type);
        })) {
        for_each_animated(fields_of(effect), check);
    }
    const auto drifts = [](const Force& force) {
        const auto* curl = std::get_if<Curl>(&force.type);
        return curl != nullptr && curl->drift != 0;
    };
    // An expression that runs on each particle cannot be evaluated here, so it is taken not to repeat if it reads the
    // time, or the id, which counts births as a clock would.
    const auto reads_a_clock = [&](const Emitter& emitter) {
        return particles_read(effect, emitter, "time") || particles_read(effect, emitter, "id");
    };
    return repeats && std::ranges::none_of(effect.forces, drifts) &&
           std::ranges::none_of(effect.emitters, reads_a_clock);
}

}  // namespace mote::baking
