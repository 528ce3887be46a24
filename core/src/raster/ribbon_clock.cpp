#include "raster/ribbon_clock.hpp"

#include "simulation/simulation.hpp"

namespace mote {
namespace {

// The longest flight from a birthplace to the first recording that a ribbon spans with a straight line. It covers the
// gap between two frames. After a seek, a longer line would pass far from the particle's path.
constexpr double max_unrecorded_seconds = 0.5;

}  // namespace

std::size_t RibbonClock::history_length(const Simulation& simulation, std::size_t emitter) {
    return static_cast<std::size_t>(simulation.plan().effect.emitters[emitter].ribbon.segments) + 1;
}

std::optional<std::size_t> RibbonClock::advance(const Simulation& simulation, std::size_t emitter, float since_step) {
    const double duration = simulation.plan().effect.emitters[emitter].ribbon.duration;
    const std::size_t length = history_length(simulation, emitter);
    const std::tuple key(simulation.run_id(), length, simulation.layout().emitters[emitter].capacity);
    recorded_count_ = std::exchange(history_key_, key) == key ? recorded_count_ : 0;
    duration_ = narrow(duration);

    // A recording is due once the newest is as old as one segment lasts.
    const double now = simulation.elapsed();
    std::optional<std::size_t> due;
    if (recorded_count_ == 0 ||
        now >= times_.at((recorded_count_ - 1) % length) + duration / static_cast<double>(length - 1) * (1 - 1e-6)) {
        due = recorded_count_++ % length;
        times_.at(*due) = now;
        const glm::vec3 origin = simulation.origin(emitter);
        origins_.at(*due) = {origin.x, origin.y, origin.z};
    }
    // List the recordings, newest first, until they span the duration.
    count_ = 0;
    double newer_age = 0;
    for (; count_ < std::min(recorded_count_, length) && newer_age < duration; ++count_) {
        const std::size_t history_index = (recorded_count_ - 1 - count_) % length;
        const double age = now - times_.at(history_index) + since_step;
        snapshots_.at(count_) = {static_cast<float>(history_index), narrow(age), narrow(newer_age),
                                 origins_.at(history_index)};
        newer_age = age;
    }
    if (newer_age < duration) {
        snapshots_.at(count_++) = {-1, narrow(newer_age + max_unrecorded_seconds), narrow(newer_age)};
    }
    return due;
}

}  // namespace mote
