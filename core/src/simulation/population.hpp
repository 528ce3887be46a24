// Tracks which slots each emitter has, and which of them may be alive.
#pragma once

#include "device/backend.hpp"
#include "simulation/bounds.hpp"
#include "simulation/ring.hpp"

namespace mote {

/// A burst that the host has fired.
struct HostBurst {
    BirthBatch batch;  ///< Its position is filled in when it is born.
    dvec3 position;    ///< In the world.
};

/// The state of an emitter that lasts from pass to pass, and through edits.
struct EmitterState {
    std::uint32_t identity = 0;         ///< Seeds its random numbers. It starts as the index, and edits keep it.
    std::uint32_t extra_features = 0;   ///< Features that the host's bursts or loaded particles have added.
    std::int64_t capacity = 0;          ///< The number of slots. Only an emitter without a parent sets this.
    std::int64_t slots_per_parent = 1;  ///< update_layout() sets this and the next.
    std::int64_t slots_per_root = 1;
    /// The births that were dropped since the last reset, less the sum of any counts in the slots, modulo 2^64.
    std::uint64_t dropped = 0;
    std::int64_t filled = 0;  ///< How many of a count emitter's slots have had their first particle.
    bool placed = false;      ///< Whether `pose` has been set.
    Pose pose;                ///< Where the last step left the emitter.
    bool jumped = false;      ///< The host has since moved it by more than its teleport distance, in one call.
    Ring ring;
    BirthSchedule schedule;
    RollingBounds births;             ///< Bounds on its recent births, for culling.
    std::uint64_t path_progress = 0;  ///< A path child's births per parent, with 32 fractional bits.
    /// The host's bursts that are not yet born, or that would be born again if a provisional start were undone.
    std::vector<HostBurst> bursts;
    std::size_t bursts_fired = 0;        ///< How many of them have been born.
    dvec3 origin{0};                     ///< The point in the world from which its stored positions count.
    dvec3 origin_shift{0};               ///< What the next pass must add to them, because the origin has moved.
    std::int64_t origin_held_until = 0;  ///< The tick up to which the host's bursts near the origin may be alive.

    [[nodiscard]] std::span<const HostBurst> waiting_bursts() const { return std::span(bursts).subspan(bursts_fired); }
};

/// A plan, its emitters' states and the layout that they need.
struct Population {
    std::shared_ptr<const Plan> plan;
    std::vector<EmitterState> states;
    Layout layout;
    RollingBounds forces;            ///< Bounds on the recent forces and colliders, for culling.
    std::uint64_t origin_moves = 0;  ///< It changes whenever any emitter's origin does.

    /// Makes new states with default capacities. Throws InputError if they exceed the limit on particles.
    Population(std::shared_ptr<const Plan> planned, std::span<const double> globals);

    /// Recomputes `layout` after capacities or features change. Throws InputError if they exceed the limit on
    /// particles.
    void update_layout();
    [[nodiscard]] std::uint32_t features(std::size_t i) const {
        return plan->emitters[i].features | states[i].extra_features;
    }
    [[nodiscard]] bool is_ring(std::size_t i) const { return (plan->emitters[i].features & records::IS_RING) != 0; }
    /// Returns the slots of emitter `i` that belong to its root's serials from `first` up to `end`.
    [[nodiscard]] LiveRanges slots(std::size_t i, std::uint64_t first, std::uint64_t end) const;
    /// Returns the first and one past the last of the root's serials that may be alive. A count emitter's serials are
    /// its slots.
    [[nodiscard]] std::pair<std::uint64_t, std::uint64_t> serials(std::size_t i) const;
    [[nodiscard]] LiveRanges live(std::size_t i) const;
};

/// Returns the sum of the counts of dropped births in an emitter's slots. It waits for the backend if there are any.
std::uint64_t drops_in_slots(Backend& backend, const Population& population, std::size_t i);

/// For each emitter of a new population, the index of the old emitter whose particles it keeps, if there is one.
using EmitterRemap = std::vector<std::optional<std::size_t>>;

/// Matches the emitters of an edited effect to the running ones, and copies the matched states into `to`.
EmitterRemap inherit_states(const Population& from, Population& to);
/// Allocates the layout of `to` in `target`, and copies the particles there from `source`, which may be the same
/// backend. It carries the counts of dropped births over into `to`. If it throws, nothing else has changed.
void migrate(Backend& source, const Population& from, Backend& target, Population& to, const EmitterRemap& remap);
/// Returns the remap in which every emitter keeps its own particles.
EmitterRemap identity_remap(const Population& population);

}  // namespace mote
