// The inputs of one pass: its times, and the values that the host controls.
#pragma once

#include <mote/system.hpp>

#include "plan/plan.hpp"

namespace mote {

/// The system's pose and the pointer's position, as the host has set them for one moment.
struct HostControls {
    Pose pose;
    dvec3 pointer{0};
};

/// One moment within a pass. Its evaluator is valid until the next call of at() on the inputs that it came from.
struct Moment {
    Evaluator value;
    Pose pose;
    double elapsed;  ///< Seconds since the start of any prewarm.
};

/// A pass's times, and the host's controls at its start (`from`) and end (`to`).
class PassInputs {
public:
    HostControls from;
    HostControls to;
    bool pointer_down = false;
    bool teleported = true;     ///< Emitters start this pass afresh, and do not continue from their previous poses.
    bool fires_bursts = false;  ///< The pass gives birth to the bursts that the host has fired.
    bool previews = false;      ///< The pass is a BirthPreview's.
    dvec3 origin{0};            ///< The point in the world from which the positions in the next packed record count.
    double aspect = 1;
    std::int64_t start = 0;       ///< The tick at which the pass begins, counted from the start of any prewarm.
    std::int64_t ticks = 0;       ///< The pass's length. It is 0 for a pass that only gives birth.
    std::vector<double> globals;  ///< The values that expressions read: time, the pointer and the parameters.

    /// Returns whether the pass moves the particles that were born before it.
    [[nodiscard]] bool steps() const { return ticks != 0 && !previews; }

    /// Sets `globals` to their values at this fraction of the pass, from 0 to 1, and returns that moment.
    Moment at(const Plan& plan, double fraction) {
        const double elapsed =
            (static_cast<double>(start) + fraction * static_cast<double>(ticks)) / plan.time.tick_rate;
        const dvec3 move = to.pointer - from.pointer;
        const dvec3 pointer = from.pointer + move * fraction;
        const dvec3 velocity = ticks == 0 ? dvec3(0) : move / plan.time.seconds(ticks);
        globals[globals::time] = elapsed - plan.time.seconds(plan.time.prewarm_ticks);
        for (int i = 0; i < 3; ++i) {
            globals[globals::pointer + static_cast<std::size_t>(i)] = pointer[i];
            globals[globals::pointer_velocity + static_cast<std::size_t>(i)] = velocity[i];
        }
        globals[globals::pointer_down] = pointer_down ? 1 : 0;
        return {Evaluator(plan, globals), interpolate(from.pose, to.pose, fraction), elapsed};
    }

    /// Remembers the globals at the end of this pass, which must be a step.
    void finish_step(const Plan& plan) {
        at(plan, 1);
        last_globals_ = globals;
    }

    /// Returns the start of this pass, with the parameters as the last step had them. There is no such moment if the
    /// pass is `teleported`.
    Moment end_of_last_step(const Plan& plan) {
        // A button has no positions between up and down, so whatever depends on it jumps.
        last_globals_[globals::pointer_down] = pointer_down ? 1 : 0;
        return {Evaluator(plan, last_globals_), from.pose, plan.time.seconds(start)};
    }

private:
    std::vector<double> last_globals_;
};

/// Evaluates an effect's camera.
inline View view_of(const Camera& camera, const Evaluator& value) {
    return {to_vec3(value(camera.position)),
            to_vec3(value(camera.target)),
            to_vec3(value(camera.up)),
            camera.projection,
            value(camera.fov),
            value(camera.height)};
}

}  // namespace mote
