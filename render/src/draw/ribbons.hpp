#pragma once

#include "draw/stage.hpp"

namespace mote {

/// Strips that follow particles, through snapshots of their positions that are taken as they are drawn. A snapshot
/// is a copy within GL, so ribbons cost the backends nothing.
class Ribbons {
public:
    void draw(Stage& stage, const Simulation& simulation, const Pass& pass, float lead);

private:
    struct History {
        gl::Buffer positions;
        std::vector<double> times;  // of each place in the buffer
        std::size_t taken = 0;
        std::uint32_t capacity = 0;
    };

    static void record(History& history, const Stage& stage, const Job& job, double time, double interval);

    std::map<std::size_t, History> histories_;  // by emitter
    std::uint64_t run_ = 0;
};

}  // namespace mote
