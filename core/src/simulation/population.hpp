// Which slots each emitter has, and which of them may be alive.
#pragma once

#include "device/backend.hpp"
#include "simulation/bounds.hpp"
#include "simulation/ring.hpp"

namespace mote {

/// What an emitter remembers from pass to pass, and through edits.
struct EmitterState {
    std::uint32_t identity = 0;        // its index when it was made; it salts the random draws
    std::uint32_t extra_features = 0;  // attributes that the host's bursts or loaded particles have needed
    std::int64_t capacity = 0;         // if it has no parent
    std::int64_t filled = 0;           // a count emitter's slots that have had their first particle
    bool placed = false;
    Pose pose;
    Ring ring;
    BirthSchedule schedule;
    RollingBounds births;
    std::uint64_t path_progress = 0;         // a path child's births per parent, with 32 fractional bits
    std::vector<BirthBatch> pending_bursts;  // by the host, and not yet born
};

/// A plan, its emitters' states and the layout that they need.
struct Population {
    std::shared_ptr<const Plan> plan;
    std::vector<EmitterState> states;
    Layout layout;
    RollingBounds forces;

    /// Fresh states with default capacities. Throws InputError past the limit on particles.
    Population(std::shared_ptr<const Plan> planned, std::span<const double> globals);

    /// After a change to capacities or features. Throws InputError past the limit on particles.
    void update_layout();
    [[nodiscard]] std::uint32_t features(std::size_t i) const {
        return plan->emitters[i].features | states[i].extra_features;
    }
    [[nodiscard]] bool is_ring(std::size_t i) const { return (plan->emitters[i].features & records::IS_RING) != 0; }
    /// An emitter's slots that belong to its root's serials from `first` up to `end`.
    [[nodiscard]] LiveRanges slots(std::size_t i, std::uint64_t first, std::uint64_t end) const;
    /// Its root's serials that may be alive. A count emitter's serials are its slots.
    [[nodiscard]] std::pair<std::uint64_t, std::uint64_t> serials(std::size_t i) const;
    [[nodiscard]] LiveRanges live(std::size_t i) const;
};

/// For each emitter of `to`, the one of `from` whose particles it keeps.
using EmitterRemap = std::vector<std::optional<std::size_t>>;

/// Matches the emitters of an edited effect to the running ones, and gives them those states.
EmitterRemap inherit_states(const Population& from, Population& to);
/// Gives the backend the layout of `to`, carrying the particles over. If it throws, nothing has changed.
void migrate(Backend& source, const Population& from, Backend& target, const Population& to, const EmitterRemap& remap);
EmitterRemap identity_remap(const Population& population);

}  // namespace mote
