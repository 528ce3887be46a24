#include "plan/emitter_path.hpp"

#include <algorithm>

namespace mote {
namespace {

// A position on a path, at a fraction of the pass.
struct PathPoint {
    double fraction;
    dvec3 position;
};

// Measures the path that a position expression takes through a pass, by splitting it until each piece is straight. A
// piece that stays crooked however short its time is a jump. So a continuous path is never a jump, whatever its speed.
class PathSurvey {
public:
    PathSurvey(const Plan& plan, const Emitter& emitter, PassInputs& inputs,
               const std::array<dvec3, 3>& start_middle_end)
        : plan_(plan), emitter_(emitter), inputs_(inputs) {
        const auto& [start, middle, end] = start_middle_end;
        negligible_ = glm::distance(start, end) * negligible_share;
        measure({0, start}, {0.5, middle});
        measure({0.5, middle}, {1, end});
    }

    double length = 0;   ///< It excludes all jumps.
    dvec3 jump{0};       ///< The displacement of the longest jump.
    double jump_at = 0;  ///< The fraction of the pass at which that happens.

private:
    static constexpr double negligible_share = 1e-3;

    void measure(const PathPoint& from, const PathPoint& to) {
        // The split is off centre, because the middle of an S-curve or of whole oscillations lies on the chord.
        constexpr double split = 0.46;
        constexpr double straightness = 0.02;
        constexpr double instant = 1e-7;
        const dvec3 chord = to.position - from.position;
        if (to.fraction - from.fraction < instant) {
            if (glm::length(chord) > glm::length(jump)) {
                jump = chord;
                jump_at = to.fraction;
            }
            return;
        }
        const double fraction = glm::mix(from.fraction, to.fraction, split);
        const PathPoint between{fraction, emitter_pose(emitter_, inputs_.at(plan_, fraction)).position};
        const double two_chords =
            glm::distance(from.position, between.position) + glm::distance(between.position, to.position);
        negligible_ = std::max(negligible_, two_chords * negligible_share);
        if (glm::distance(between.position, from.position + chord * split) <= straightness * two_chords ||
            two_chords <= negligible_ || --splits_left_ < 0) {
            length += two_chords;
        } else {
            measure(from, between);
            measure(between, to);
        }
    }

    const Plan& plan_;
    const Emitter& emitter_;
    PassInputs& inputs_;
    double negligible_ = 0;  // A piece of this length counts as straight.
    int splits_left_ = 400;  // It bounds the work on a path that is rough at every scale.
};

records::PathRecord at_rest(const Pose& pose, const dvec3& origin) {
    return {narrow(pose.position - origin), {}, {}, {}, 0, 1, narrow(pose.rotation), narrow(pose.rotation)};
}

}  // namespace

Pose emitter_pose(const Emitter& emitter, const Moment& moment) {
    const Pose frame = emitter.parent.empty() ? moment.pose : Pose{dvec3(0), moment.pose.rotation};
    return frame * Pose{moment.value(emitter.position), from_degrees(moment.value(emitter.rotation))};
}

records::PathRecord trace_emitter_path(const Plan& plan, const Emitter& emitter, PassInputs& inputs, bool teleported,
                                       Pose& last, double& length) {
    const bool local = emitter.space == Space::local;
    if (inputs.ticks == 0) {
        // Only a step moves local-space particles, so new ones are born at the pose where the last step left the
        // others.
        return at_rest(local ? last : emitter_pose(emitter, inputs.at(plan, 1)), inputs.origin);
    }
    // Sample the path at its start, middle and end, and separate any jump from the continuous motion.
    const Pose first = emitter_pose(emitter, inputs.at(plan, 0));
    dvec3 middle = emitter_pose(emitter, inputs.at(plan, 0.5)).position;
    const Pose end = emitter_pose(emitter, inputs.at(plan, 1));
    dvec3 to = end.position;
    dvec3 jump(0);
    double jump_at = 0;
    const auto two_chords = [&](const dvec3& start) {
        return glm::distance(start, middle) + glm::distance(middle, to);
    };
    // This is how much longer the path is than the two chords through its middle.
    double detour = 0;
    if (!emitter.position.expression.empty()) {
        const PathSurvey survey(plan, emitter, inputs, {first.position, middle, to});
        jump = survey.jump;
        jump_at = survey.jump_at;
        to -= jump;
        middle -= jump_at <= 0.5 ? jump : dvec3(0);
        detour = survey.length - two_chords(first.position);
    }
    // A changed parameter leaves a gap between the previous pass's end and this one's start. Spread it over this pass.
    dvec3 from = teleported ? first.position : last.position;
    middle += (from - first.position) / 2.0;
    dvec3 bend = middle - (from + to) / 2.0;
    const dvec3 delta = to - from;
    length = std::max(two_chords(from) + detour, 0.0);
    if (local) {
        // Local-space particles make every jump at the start of the step, and then move along the straight chord.
        jump += from - last.position;
        from = last.position;
        jump_at = 0;
        bend = dvec3(0);
    }
    if (local && inputs.previews) {
        // Drawing moves these particles with the others, from the pose where the last step left the emitter.
        return at_rest(last, inputs.origin);
    }
    const dquat before = teleported && !local ? first.rotation : last.rotation;
    const dquat after = glm::dot(before, end.rotation) < 0 ? -end.rotation : end.rotation;
    last = end;
    return {narrow(from - inputs.origin),
            narrow(delta),
            narrow(bend),
            narrow(jump),
            narrow(jump_at),
            before != Pose{}.rotation || after != Pose{}.rotation ? 1U : 0U,
            narrow(before),
            narrow(after)};
}

}  // namespace mote
