#include "raster/ribbon_clock.hpp"

#include "simulation/simulation.hpp"

namespace mote {

std::size_t RibbonClock::places(const Simulation& simulation, std::size_t emitter) {
    return static_cast<std::size_t>(simulation.plan().effect.emitters[emitter].ribbon.segments) + 1;
}

std::optional<std::size_t> RibbonClock::advance(const Simulation& simulation, std::size_t emitter, float since_step) {
    const double duration = simulation.plan().effect.emitters[emitter].ribbon.duration;
    const std::size_t kept = places(simulation, emitter);
    const std::tuple wanted(simulation.run(), kept, simulation.layout().emitters[emitter].capacity);
    taken_ = std::exchange(kept_for_, wanted) == wanted ? taken_ : 0;
    duration_ = narrow(duration);

    const double now = simulation.elapsed();
    std::optional<std::size_t> due;
    if (taken_ == 0 || now >= times_.at((taken_ - 1) % kept) + duration / static_cast<double>(kept - 1) * (1 - 1e-6)) {
        due = taken_++ % kept;
        times_.at(*due) = now;
    }
    count_ = 0;
    for (double newer = 0; count_ < std::min(taken_, kept) && newer < duration; ++count_) {
        const std::size_t place = (taken_ - 1 - count_) % kept;
        const double age = now - times_.at(place) + since_step;
        snapshots_.at(count_) = {static_cast<float>(place), narrow(age),
                                 age > duration ? narrow((duration - newer) / (age - newer)) : 1};
        newer = age;
    }
    return due;
}

}  // namespace mote
