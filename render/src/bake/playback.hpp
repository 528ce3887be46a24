// The systems that a bake films.
//
// Particles loop exactly. The effect gives birth for one period only, and copies of it run whole periods apart until
// the last particle is dead; after a period, each copy is where the next one began. A fluid, or a particle that
// outlives many periods, cannot be looped so, and its last frames are blended into the ones before its first.
#pragma once

#include <mote/bake.hpp>

namespace mote::baking {

struct Timeline {
    Timeline(Effect original, const BakeOptions& options);

    [[nodiscard]] std::string_view loop_kind() const {
        return blend_frames != 0 ? "blend" : period != 0 ? "periodic" : "none";
    }

    Effect effect;
    double start = 0;    // of the first frame that is filmed
    double warm_up = 0;  // before that, for trails and ribbons
    double period = 0;   // between copies
    int copies = 1;
    int blend_frames = 0;  // frames that are filmed first, and blended into the last
};

class Playback {
public:
    /// At the start of the warm-up.
    Playback(const Timeline& timeline, const SystemOptions& options, const std::optional<Context>& context,
             const Progress& progress);

    /// Goes on to this many seconds after the script's start.
    void advance_to(double seconds);
    [[nodiscard]] double time() const { return time_; }
    [[nodiscard]] std::span<System* const> systems() const { return pointers_; }

private:
    std::vector<System> systems_;
    std::vector<System*> pointers_;
    std::vector<double> starts_;
    double time_;
};

}  // namespace mote::baking
