#pragma once

#include <mote/system.hpp>
#include <utility>

namespace mote {

/// Measures the time over which a renderer's trails fade between one picture and the next.
class TrailClock {
public:
    /// What a picture shows.
    struct Picture {
        std::uint64_t run = 0;       ///< The primary system's Simulation::run().
        std::uint64_t revision = 0;  ///< The sum of all the systems' revisions.
        double time = 0;
        View view;
        bool has_trails = false;
        bool post_on_gl = false;  ///< Each post chain keeps its own trails.
    };

    /// Returns the seconds since the last picture, or `forever` if the trails must be cleared. They are cleared when
    /// time goes back, when the post chain changes, and when the view or an effect changes while time stands still.
    double advance(const Picture& now) {
        const Picture last = std::exchange(last_, now);
        const bool continues = last.run == now.run && last.has_trails && last.post_on_gl == now.post_on_gl;
        const bool unchanged = last.revision == now.revision && last.view == now.view;
        const double seconds = now.time - last.time;
        return continues && (seconds > 0 || (seconds == 0 && unchanged)) ? seconds : forever;
    }

private:
    Picture last_;
};

}  // namespace mote
