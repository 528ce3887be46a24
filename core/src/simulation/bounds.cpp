#include "simulation/bounds.hpp"

#include <algorithm>

#include "plan/emitter_block.hpp"
#include "simulation/population.hpp"

namespace mote {
namespace {

using namespace records;  // NOLINT(google-build-using-namespace)

double length_of(const vec3& v) { return glm::length(widen(v)); }

// Returns how far from its emitter a particle can be born.
double shape_radius(const EmitterPlan& planned, const Emitter& emitter, const ShapeRecord& shape) {
    if (!emitter.birth.position.empty()) {
        return forever;
    }
    if (const auto* mesh = std::get_if<MeshShape>(&emitter.shape.type)) {
        return planned.shape.asset->max_magnitude * mesh->scale;
    }
    const bool offset = shape.type == SHAPE_LINE || shape.type == SHAPE_IMAGE;
    return shape.type == SHAPE_SPHERE || shape.type == SHAPE_DISC
               ? shape.size.x
               : length_of(shape.size) / (shape.type == SHAPE_BOX ? 2 : 1) + (offset ? length_of(shape.base) : 0);
}

// Returns the bounds on speed and size at birth, and sets `radius` to the shape's radius. All include `scale`.
MotionBounds launch_bounds(const Plan& plan, std::size_t index, const EmitterRecord& record, double scale,
                           double& radius) {
    const Emitter& emitter = plan.effect.emitters[index];
    const LaunchRecord& launch = record.launch;
    radius = shape_radius(plan.emitters[index], emitter, record.shape) * scale;
    const double speed = length_of(launch.velocity) + length_of(launch.velocity_change) +
                         std::max(std::abs(emitter.speed.min), std::abs(emitter.speed.max));
    return {.speed = emitter.birth.velocity.empty() ? speed * scale : forever,
            .size = emitter.birth.size.empty() ? peak_size(emitter) * emitter.size_scale * scale : forever};
}

// Returns the largest acceleration that one force can give, or infinity if no bound is known.
double max_acceleration(const Plan& plan, int type, const uint* terms) {
    // A well peaks at the maximum of x / (x^2 + 1)^1.5. Curl noise peaks when every component at a simplex's four
    // corners is at its largest.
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
        case FORCE_FIELD:
            return std::abs(record_at<FieldTerms>(terms).strength) * std::sqrt(3.0) * plan.max_field_sample;
        default: return forever;
    }
}

// Multiplies, but treats zero times infinity as zero.
double product_or_zero(double a, double b) { return a == 0 || b == 0 ? 0 : a * b; }

}  // namespace

void MotionBounds::add(const MotionBounds& other) {
    positions.add(other.positions);
    uniform_acceleration.add(other.uniform_acceleration);
    speed = std::max(speed, other.speed);
    emitter_speed = std::max(emitter_speed, other.emitter_speed);
    acceleration = std::max(acceleration, other.acceleration);
    size = std::max(size, other.size);
}

void RollingBounds::rotate(std::int64_t tick, std::int64_t duration) {
    if (tick - bucket_start_ > duration) {
        previous_ = std::exchange(current_, ongoing_);
        bucket_start_ = tick;
    }
}

void RollingBounds::set_ongoing(const MotionBounds& bounds, std::int64_t tick, std::int64_t duration) {
    rotate(tick, duration);
    ongoing_ = bounds;
    current_.add(bounds);
}

MotionBounds RollingBounds::combined(std::int64_t tick, std::int64_t duration) const {
    MotionBounds all = current_;
    all.add(tick - bucket_start_ > duration ? MotionBounds{} : previous_);
    return all;
}

MotionBounds birth_bounds(const Plan& plan, std::size_t emitter, const EmitterRecord& record, double step_seconds) {
    double radius = 0;
    MotionBounds bounds = launch_bounds(plan, emitter, record, 1, radius);
    const PathRecord& path = record.path;
    for (const dvec3& start : {widen(path.from), widen(path.from) + widen(path.jump)}) {
        bounds.positions.add(start, radius + length_of(path.bend));
        bounds.positions.add(start + widen(path.delta), radius + length_of(path.bend));
    }
    bounds.speed +=
        std::abs(record.launch.inherit_velocity) * (length_of(path.delta) + 4 * length_of(path.bend)) / step_seconds;
    if (plan.effect.emitters[emitter].space == Space::local) {
        const bool turns = widen(path.rotation_from.axis) != widen(path.rotation_to.axis);
        bounds.emitter_speed = turns ? forever : length_of(path.delta) / step_seconds;
    }
    return bounds;
}

MotionBounds burst_bounds(const Plan& plan, std::size_t emitter, const EmitterRecord& record,
                          const BirthRecord& burst) {
    double radius = 0;
    MotionBounds bounds = launch_bounds(plan, emitter, record, burst.scale, radius);
    bounds.positions.add(widen(burst.position), radius);
    bounds.speed += length_of(burst.velocity);
    return bounds;
}

MotionBounds force_set_bounds(const Plan& plan, const uint* block) {
    const auto& force_set = record_at<ForceSet>(block);
    MotionBounds bounds;
    bounds.uniform_acceleration.add(widen(force_set.acceleration));
    for (const uint* words = block + FORCES_AT; words != block + force_set.colliders_at; words += FORCE_WORDS) {
        bounds.acceleration += max_acceleration(plan, record_at<ForceRecord>(words).type, words + FORCE_TERMS_AT);
    }
    for (int i = 0; i < force_set.collider_count; ++i) {
        const auto& collider =
            record_at<ColliderRecord>(block + force_set.colliders_at + std::ptrdiff_t{i} * COLLIDER_WORDS);
        bounds.positions.add(widen(collider.position), length_of(collider.extent) + std::abs(collider.top));
    }
    // A moving collider can add any speed.
    bounds.speed = force_set.colliders_move != 0 ? forever : 0;
    return bounds;
}

// After t seconds, a particle is within speed t + acceleration t^2 / 2 of its birth position, because drag and
// stationary colliders can only slow it.
Box bounds_of(const Population& population, std::int64_t tick) {
    const Plan& plan = *population.plan;
    const MotionBounds forces = population.forces.combined(tick, plan.max_family_lifetime);
    std::vector<MotionBounds> reached(plan.emitters.size());
    Box all;
    for (const std::size_t i : plan.order) {
        if (slot_count(population.live(i)) == 0) {
            continue;
        }
        const EmitterPlan& planned = plan.emitters[i];
        const Emitter& emitter = plan.effect.emitters[i];
        MotionBounds& own = reached[i] = population.states[i].births.combined(tick, planned.family_lifetime);
        // A child is born relative to its parent particle, which may be anywhere that the parent can reach.
        if (planned.depth > 0) {
            own.positions = {own.positions.low + reached[planned.parent].positions.low,
                             own.positions.high + reached[planned.parent].positions.high};
            own.speed += product_or_zero(std::abs(emitter.inherit_velocity),
                                         reached[planned.parent].speed + reached[planned.parent].emitter_speed);
        }
        const double t = plan.time.seconds(std::min(planned.max_lifetime, tick) + plan.time.step_ticks);
        const bool collides = (planned.features & HAS_COLLIDERS) != 0;
        const double max_uniform = glm::length(
            glm::max(glm::abs(forces.uniform_acceleration.low), glm::abs(forces.uniform_acceleration.high)));
        double reach = own.speed * t + forces.acceleration * t * t / 2;
        if (collides || emitter.space == Space::local || plan.effect.planar) {
            // The particle may be deflected in any direction, or pushed out of a solid.
            own.positions.add(collides ? forces.positions : Box{});
            own.positions.add(plan.effect.planar
                                  ? Box{own.positions.low * dvec3(1, 1, 0), own.positions.high * dvec3(1, 1, 0)}
                                  : Box{});
            reach += max_uniform * t * t / 2 + glm::distance(own.positions.low, own.positions.high) +
                     (collides ? forces.speed : 0);
        } else {
            own.positions.low += glm::min(forces.uniform_acceleration.low, 0.0) * (t * t / 2);
            own.positions.high += glm::max(forces.uniform_acceleration.high, 0.0) * (t * t / 2);
        }
        own.positions = std::isfinite(reach) ? Box{own.positions.low - reach, own.positions.high + reach}
                                             : Box{dvec3(-forever), dvec3(forever)};
        own.speed += (forces.acceleration + max_uniform) * t;
        const double draw_margin =
            own.size * std::max(emitter.ribbon.width, 1.0) + product_or_zero(own.speed, emitter.sprite.stretch);
        all.add({own.positions.low - draw_margin, own.positions.high + draw_margin});
    }
    return all;
}

}  // namespace mote
