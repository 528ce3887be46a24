#include "raster/ribbons.hpp"

#include <cstring>

#include "simulation/simulation.hpp"

namespace mote {

void RibbonHistory::advance(const Simulation& simulation, std::size_t emitter, float since_step) {
    const std::size_t history_length = RibbonClock::history_length(simulation, emitter);
    const std::size_t stride = simulation.layout().emitters[emitter].stride;
    if (history_length != history_length_ || stride != stride_) {
        memory_ = PageBuffer(stride * (history_length * 3 * sizeof(float) + (history_length + 2) * sizeof(Joint)));
        history_length_ = history_length;
        stride_ = stride;
    }
    due_ = clock_.advance(simulation, emitter, since_step);
}

void RibbonHistory::record(const Slice& slice) const {
    for (std::size_t axis = 0; due_ && axis < 3; ++axis) {
        std::memcpy(positions(*due_, axis) + slice.slots.first,
                    slice.arrays->words(records::STREAM_POSITION, axis) + slice.slots.first,
                    slice.slots.count * sizeof(float));
    }
}

}  // namespace mote
