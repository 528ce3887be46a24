#include "simulation/bounds.hpp"

#include <algorithm>

#include "plan/emitter_block.hpp"
#include "simulation/population.hpp"

namespace mote {
namespace {

using namespace records;  // NOLINT(google-build-using-namespace)

dvec3 widen(const vec3& v) { return {v.x, v.y, v.z}; }
double length_of(const vec3& v) { return glm::length(widen(v)); }

double shape_radius(const EmitterPlan& planned, const Emitter& emitter, const ShapeRecord& shape) {
    if (!emitter.birth.position.empty()) {
        return forever;
    }
    if (const auto* mesh = std::get_if<MeshShape>(&emitter.shape.type)) {
        return planned.shape.asset->largest * mesh->scale;
    }
    const bool offset = shape.type == SHAPE_LINE || shape.type == SHAPE_IMAGE;
    return shape.type == SHAPE_SPHERE || shape.type == SHAPE_DISC
               ? shape.size.x
               : length_of(shape.size) / (shape.type == SHAPE_BOX ? 2 : 1) + (offset ? length_of(shape.base) : 0);
}

Extremes launch_extremes(const Plan& plan, std::size_t index, const EmitterRecord& record, double scale,
                         double& radius) {
    const Emitter& emitter = plan.effect.emitters[index];
    const LaunchRecord& launch = record.launch;
    radius = shape_radius(plan.emitters[index], emitter, record.shape) * scale;
    const double speed = length_of(launch.velocity) + length_of(launch.velocity_change) +
                         std::max(std::abs(emitter.speed.min), std::abs(emitter.speed.max));
    return {.speed = emitter.birth.velocity.empty() ? speed * scale : forever,
            .size = emitter.birth.size.empty() ? peak_size(emitter) * emitter.size_scale * scale : forever};
}

double strongest(const Plan& plan, int type, const uint* terms) {
    // The peaks of x / (x^2 + 1)^1.5, and of four corners' curl with every component at its largest.
    constexpr double well_peak = 0.385;
    constexpr double curl_peak = 16;
    switch (type) {
        case FORCE_WELL:
            return well_peak * std::abs(record_at<WellTerms>(terms).strength) /
                   record_at<WellTerms>(terms).softening_squared;
        case FORCE_CURL: return curl_peak * std::abs(record_at<CurlTerms>(terms).strength);
        case FORCE_UNIFORM: return length_of(record_at<UniformTerms>(terms).acceleration);
        case FORCE_ATTRACTOR: return std::abs(record_at<AttractorTerms>(terms).strength);
        case FORCE_VORTEX:
            return std::hypot(record_at<VortexTerms>(terms).strength, record_at<VortexTerms>(terms).pull);
        case FORCE_FIELD: return std::abs(record_at<FieldTerms>(terms).strength) * std::sqrt(3.0) * plan.largest_sample;
        default: return forever;
    }
}

// Zero times infinity is no distance.
double times(double a, double b) { return a == 0 || b == 0 ? 0 : a * b; }

}  // namespace

void Extremes::add(const Extremes& other) {
    places.add(other.places);
    uniform.add(other.uniform);
    speed = std::max(speed, other.speed);
    push = std::max(push, other.push);
    size = std::max(size, other.size);
}

void Recent::age(std::int64_t tick, std::int64_t span) {
    if (tick - opened_ > span) {
        previous_ = std::exchange(current_, standing_);
        opened_ = tick;
    }
}

void Recent::note(const Extremes& extremes, std::int64_t tick, std::int64_t span) {
    age(tick, span);
    standing_ = extremes;
    current_.add(extremes);
}

Extremes Recent::over(std::int64_t tick, std::int64_t span) const {
    Extremes all = current_;
    all.add(tick - opened_ > span ? Extremes{} : previous_);
    return all;
}

Extremes birth_extremes(const Plan& plan, std::size_t emitter, const EmitterRecord& record, double step_seconds) {
    double radius = 0;
    Extremes extremes = launch_extremes(plan, emitter, record, 1, radius);
    const PathRecord& path = record.path;
    for (const dvec3& start : {widen(path.from), widen(path.from) + widen(path.jump)}) {
        extremes.places.add(start, radius + length_of(path.bend));
        extremes.places.add(start + widen(path.delta), radius + length_of(path.bend));
    }
    extremes.speed +=
        std::abs(record.launch.inherit_velocity) * (length_of(path.delta) + 4 * length_of(path.bend)) / step_seconds;
    return extremes;
}

Extremes burst_extremes(const Plan& plan, std::size_t emitter, const EmitterRecord& record, const BirthRecord& burst) {
    double radius = 0;
    Extremes extremes = launch_extremes(plan, emitter, record, burst.scale, radius);
    extremes.places.add(widen(burst.position), radius);
    extremes.speed += length_of(burst.velocity);
    return extremes;
}

Extremes force_set_extremes(const Plan& plan, const uint* block) {
    const auto& force_set = record_at<ForceSet>(block);
    Extremes extremes;
    extremes.uniform.add(widen(force_set.acceleration));
    for (const uint* words = block + FORCES_AT; words != block + force_set.colliders_at; words += FORCE_WORDS) {
        extremes.push += strongest(plan, record_at<ForceRecord>(words).type, words + FORCE_TERMS_AT);
    }
    for (int i = 0; i < force_set.collider_count; ++i) {
        const auto& collider =
            record_at<ColliderRecord>(block + force_set.colliders_at + std::ptrdiff_t{i} * COLLIDER_WORDS);
        extremes.places.add(widen(collider.position), length_of(collider.extent) + std::abs(collider.top));
        extremes.speed = std::max(extremes.speed, length_of(collider.velocity));
    }
    return extremes;
}

// A particle stays within speed t + push t^2 / 2 of its birth, since drag and still colliders only slow it.
Box bounds_of(const Population& population, std::int64_t tick) {
    const Plan& plan = *population.plan;
    const Extremes forces = population.forces.over(tick, plan.longest_span);
    std::vector<Extremes> reached(plan.emitters.size());
    Box all;
    for (const std::size_t i : plan.order) {
        if (slot_count(population.live(i)) == 0) {
            continue;
        }
        const EmitterPlan& planned = plan.emitters[i];
        const Emitter& emitter = plan.effect.emitters[i];
        Extremes& own = reached[i] = population.states[i].births.over(tick, planned.longest_life);
        if (planned.depth > 0) {
            own.places = {own.places.low + reached[planned.parent].places.low,
                          own.places.high + reached[planned.parent].places.high};
            own.speed += times(std::abs(emitter.inherit_velocity), reached[planned.parent].speed);
        }
        const double t = plan.time.seconds(std::min(planned.longest_life, tick) + plan.time.step_ticks);
        const bool collides = (planned.features & HAS_COLLIDERS) != 0;
        const double fall = glm::length(glm::max(glm::abs(forces.uniform.low), glm::abs(forces.uniform.high)));
        double reach = own.speed * t + forces.push * t * t / 2;
        if (collides || emitter.space == Space::local || plan.effect.planar) {
            // It may be turned any way, and lifted out of a solid; and a moving collider can add any speed.
            own.places.add(collides ? forces.places : Box{});
            own.places.add(plan.effect.planar ? Box{own.places.low * dvec3(1, 1, 0), own.places.high * dvec3(1, 1, 0)}
                                              : Box{});
            reach += fall * t * t / 2 + glm::distance(own.places.low, own.places.high) +
                     (collides ? times(forces.speed, forever) : 0);
        } else {
            own.places.low += glm::min(forces.uniform.low, 0.0) * (t * t / 2);
            own.places.high += glm::max(forces.uniform.high, 0.0) * (t * t / 2);
        }
        own.places = std::isfinite(reach) ? Box{own.places.low - reach, own.places.high + reach}
                                          : Box{dvec3(-forever), dvec3(forever)};
        own.speed += (forces.push + fall) * t;
        const double drawn = own.size * std::max(emitter.ribbon.width, 1.0) + times(own.speed, emitter.sprite.stretch);
        all.add({own.places.low - drawn, own.places.high + drawn});
    }
    return all;
}

}  // namespace mote
