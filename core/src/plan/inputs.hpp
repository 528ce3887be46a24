// What the host steers, through one pass.
#pragma once

#include <mote/system.hpp>

#include "plan/plan.hpp"

namespace mote {

/// The host's side of things at one moment.
struct HostControls {
    Pose pose;
    dvec3 pointer{0};
};

/// A moment within a pass. The evaluator is valid until the next one is asked for.
struct Moment {
    Evaluator value;
    Pose pose;
    double elapsed;  // seconds since the start of any prewarm
};

/// A pass's times, and the host's steering at either end of it.
class Inputs {
public:
    HostControls from;
    HostControls to;
    bool pointer_down = false;
    bool teleported = true;
    double aspect = 1;
    std::int64_t start = 0;
    std::int64_t ticks = 0;
    std::vector<double> globals;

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
};

inline View view_of(const Camera& camera, const Evaluator& value) {
    return {to_vec3(value(camera.position)),
            to_vec3(value(camera.target)),
            to_vec3(value(camera.up)),
            camera.projection,
            value(camera.fov),
            value(camera.height)};
}

}  // namespace mote
