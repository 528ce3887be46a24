// Plans and runs the systems that a bake draws.
//
// Particles loop exactly. The effect emits for one period only, and several copies of it run a whole period apart,
// enough to cover the death of the last particle. After one period, each copy is in the state in which the next one
// began. That fails for a fluid, for a particle that lives for many periods, and for an animation that is not the same
// after one period. Their last frames are cross-faded into the frames that precede the first.
#pragma once

#include <mote/bake.hpp>

namespace mote::baking {

/// Returns the effect time at which the first emitter starts. It is negative within a prewarm.
double first_emission(const Effect& effect);

/// Scales large emitters down to as few particles as will still show where they go and how they look.
void reduce_particle_counts(Effect& effect);

/// Says what to simulate and when, with the effect rewritten to loop if necessary. Times are in seconds.
struct Timeline {
    Timeline(Effect original, const BakeOptions& options);

    /// Returns the value of "loop" in the JSON file.
    [[nodiscard]] std::string_view loop_kind() const {
        return blend_frames != 0 ? "blend" : period != 0 ? "periodic" : "none";
    }

    Effect effect;
    double start = 0;    // The effect time of the first frame that is drawn.
    double warm_up = 0;  // Trails and ribbons build up for this long before `start`.
    double period = 0;   // The time between copies in a periodic loop, or else 0.
    int copies = 1;
    int blend_frames = 0;  // This many extra frames are drawn first and cross-faded with the last ones.

private:
    // Sets up a periodic loop and returns true, or changes nothing if the effect cannot loop that way.
    bool make_periodic(const Plan& plan, const BakeOptions& options);
};

/// Owns one System for each copy in a Timeline, and advances them together.
class Playback {
public:
    /// Creates the systems and seeks them to the start of the warm-up.
    Playback(const Timeline& timeline, const SystemOptions& options, const std::optional<Context>& context,
             const Progress& progress);

    /// Advances to this many seconds after the timeline's start. The warm-up has negative times.
    void advance_to(double seconds);
    [[nodiscard]] double time() const { return time_; }
    [[nodiscard]] std::span<System* const> systems() const { return pointers_; }
    /// Returns the births that each emitter has dropped so far, in the copy that has dropped the most.
    [[nodiscard]] std::vector<std::uint64_t> dropped_births();

private:
    std::vector<System> systems_;
    std::vector<System*> pointers_;
    std::vector<double> starts_;  // each system's own time at the timeline's start
    double time_;
};

}  // namespace mote::baking
