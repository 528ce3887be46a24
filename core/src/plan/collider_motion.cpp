#include "plan/collider_motion.hpp"

#include <algorithm>

#include "plan/fluid_box.hpp"

namespace mote {
namespace {

// The most that a surface should turn in one segment, in radians.
constexpr double max_turn = 0.02;
// The most that a surface should stray from steady motion in one segment, as a fraction of its extent.
constexpr double max_stray = 0.01;
// A parameter that moves a collider farther than this at once teleports it.
constexpr double max_gap = 100;

double angle_between(const Surface& from, const Surface& to) {
    const dquat turn = turn_between(from, to);
    return 2 * std::atan2(glm::length(dvec3(turn.x, turn.y, turn.z)), turn.w);
}

// Returns how far a surface is from the point at `share` of the steady motion between two others, in multiples of the
// tolerance. It ignores turning.
double stray(const Surface& surface, const Surface& from, const Surface& to, double share) {
    const double moved = glm::distance(surface.pose.position, glm::mix(from.pose.position, to.pose.position, share));
    if (surface.type == records::COLLIDER_PLANE) {
        return moved / max_stray;
    }
    const dvec3 extent = glm::max(from.extent, to.extent);
    return (moved + glm::distance(surface.extent, glm::mix(from.extent, to.extent, share))) /
           (max_stray * std::max({extent.x, extent.y, extent.z}));
}

// Returns how much a collider differs between two moments, in multiples of the tolerances.
double difference(const Surfaces& from, const Surfaces& to) {
    double largest = 0;
    for (std::size_t i = 0; i < from.count; ++i) {
        const Surface& a = from.list.at(i);
        const Surface& b = to.list.at(i);
        largest = std::max({largest, stray(b, a, b, 0), angle_between(a, b) / max_turn});
    }
    return largest;
}

}  // namespace

dquat turn_between(const Surface& from, const Surface& to) {
    dquat turn = to.pose.rotation * glm::conjugate(from.pose.rotation);
    // A plane also turns with its normal, unless an expression has made that zero.
    if (from.type == records::COLLIDER_PLANE && from.extent != dvec3(0) && to.extent != dvec3(0)) {
        turn = dquat(turn * from.extent, to.extent) * turn;
    }
    constexpr double rounding = 1e-12;
    return glm::length(dvec3(turn.x, turn.y, turn.z)) < rounding ? Pose{}.rotation : turn.w < 0 ? -turn : turn;
}

ColliderMotion::ColliderMotion(const Plan& plan, std::size_t index, PassInputs& inputs, const Fluid* fluid)
    : plan_(plan),
      collider_(plan.effect.colliders[index]),
      inputs_(inputs),
      fluid_(fluid),
      fluid_end_(fluid != nullptr ? FluidFrame(*fluid, inputs.at(plan, 1)).centre() : Pose{}),
      end_(state_at(inputs.at(plan, 1))) {
    const bool turned = collider_.space == Space::local && inputs.from.pose.rotation != inputs.to.pose.rotation;
    linear_ = inputs.ticks == 0 || !(end_.animated || turned);
    if (linear_ || !end_.animated || inputs.teleported) {
        return;
    }
    const ColliderState start = state_at(inputs.at(plan, 0));
    const ColliderState left = state_at(inputs.end_of_last_step(plan));
    if ((left.pose != start.pose || left.extent != start.extent) &&
        glm::distance(left.pose.position, start.pose.position) <= max_gap) {
        gap_ = ColliderState{
            {left.pose.position - start.pose.position, left.pose.rotation * glm::conjugate(start.pose.rotation)},
            left.extent - start.extent};
    }
}

ColliderState ColliderMotion::state_at(const Moment& moment) const {
    ColliderState state = collider_state(plan_.effect, collider_, moment, inputs_.aspect);
    if (fluid_ != nullptr) {
        state.animated = true;
        if (const Pose box = FluidFrame(*fluid_, moment).centre(); box != fluid_end_) {
            const dquat to_box = glm::conjugate(box.rotation);
            state.pose = fluid_end_ * Pose{to_box * (state.pose.position - box.position), to_box * state.pose.rotation};
        }
    }
    return state;
}

Surfaces ColliderMotion::surfaces_at(double fraction) const {
    ColliderState state = fraction == 1 ? end_ : state_at(inputs_.at(plan_, fraction));
    if (gap_ && fraction != 1) {
        const Pose offset = interpolate(gap_->pose, {}, fraction);
        state.pose = {state.pose.position + offset.position, offset.rotation * state.pose.rotation};
        state.extent += gap_->extent * (1 - fraction);
    }
    return collider_surfaces(plan_.effect, collider_, state);
}

ColliderSpan ColliderMotion::span(double from, double to) const {
    return {from, to, surfaces_at(from), surfaces_at(to)};
}

bool ColliderMotion::is_steady(const ColliderSpan& span) const {
    // The golden section is never where whole turns or oscillations return to the start.
    constexpr double share = 0.381966;
    const Surfaces between = surfaces_at(glm::mix(span.from, span.to, share));
    for (std::size_t i = 0; i < between.count; ++i) {
        const Surface& first = span.first.list.at(i);
        const Surface& middle = between.list.at(i);
        const Surface& last = span.last.list.at(i);
        if (stray(middle, first, last, share) > 1 ||
            angle_between(first, middle) + angle_between(middle, last) > max_turn) {
            return false;
        }
    }
    return true;
}

// Returns the fraction of the pass at which the collider jumps, by bisection. The change across a shrinking span tends
// to zero on a continuous path, however fast that is.
std::optional<double> ColliderMotion::find_jump(ColliderSpan span) const {
    constexpr int bisections = 40;
    for (int i = 0; i < bisections; ++i) {
        const double half = (span.from + span.to) / 2;
        const Surfaces middle = surfaces_at(half);
        const double early = difference(span.first, middle);
        const double late = difference(middle, span.last);
        if (std::max(early, late) <= 1) {
            return std::nullopt;
        }
        (early > late ? span.to : span.from) = half;
        (early > late ? span.last : span.first) = middle;
    }
    return span.from;
}

// Cuts the intervals from `first` up to `end`. A jump gets an interval to itself.
void ColliderMotion::divide(SegmentCuts& cuts, std::size_t first, std::size_t end) const {
    if (end - first <= 1) {
        return;
    }
    const ColliderSpan whole = span(cuts.fraction(first), cuts.fraction(end));
    if (is_steady(whole)) {
        return;
    }
    std::size_t early_end = (first + end) / 2;
    std::size_t late_first = early_end;
    if (const std::optional<double> jump = find_jump(whole)) {
        early_end = std::clamp(static_cast<std::size_t>(*jump * static_cast<double>(cuts.intervals)), first, end - 1);
        late_first = early_end + 1;
    }
    for (const std::size_t cut : {early_end, late_first}) {
        if (cut != first && cut != end) {
            cuts.starts.set(cut);
        }
    }
    divide(cuts, first, early_end);
    divide(cuts, late_first, end);
}

void ColliderMotion::add_cuts(SegmentCuts& cuts) const {
    if (!linear_) {
        divide(cuts, 0, cuts.intervals);
    }
}

ColliderSpan ColliderMotion::sweep(double from, double to) const {
    if (linear_ && (inputs_.ticks == 0 || inputs_.from.pose == inputs_.to.pose)) {
        const Surfaces still = surfaces_at(1);
        return {from, to, still, still};
    }
    ColliderSpan motion = span(from, to);
    if (!linear_ && !is_steady(motion) && find_jump(motion)) {
        motion.first = motion.last;
    }
    return motion;
}

}  // namespace mote
