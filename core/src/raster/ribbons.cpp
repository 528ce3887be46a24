#include "raster/ribbons.hpp"

#include <cstring>

#include "simulation/simulation.hpp"

namespace mote {

void Track::advance(const Simulation& simulation, std::size_t emitter, float lead) {
    const std::size_t places = RibbonClock::places(simulation, emitter);
    const std::size_t stride = simulation.layout().emitters[emitter].stride;
    if (places != places_ || stride != stride_) {
        memory_ = Pages(stride * (places * 3 * sizeof(float) + (places + 1) * sizeof(Joint)));
        places_ = places;
        stride_ = stride;
    }
    due_ = clock_.advance(simulation, emitter, lead);
}

void Track::record(const Piece& piece) const {
    for (std::size_t axis = 0; due_ && axis < 3; ++axis) {
        std::memcpy(positions(*due_, axis) + piece.slots.first,
                    piece.arrays->words(records::STREAM_POSITION, axis) + piece.slots.first,
                    piece.slots.count * sizeof(float));
    }
}

}  // namespace mote
