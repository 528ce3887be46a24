// Packs forces and colliders into a force set block: a ForceSet record, then the forces, the collider surfaces, the
// custom forces' uniforms, any FluidRecord, and the surfaces in any earlier segments of the pass.
#pragma once

#include "plan/inputs.hpp"

namespace mote {

/// The features that a force set needs, and the layout of its block. Offsets count words.
struct ForceSetNeeds {
    std::uint32_t features = 0;
    std::size_t force_terms = 0;  ///< The number of ForceRecords. Each octave of curl noise has its own.
    std::size_t surfaces = 0;     ///< The number of ColliderRecords.
    std::size_t uniforms = 0;
    bool fluid = false;

    [[nodiscard]] std::size_t colliders_at() const { return records::FORCES_AT + force_terms * records::FORCE_WORDS; }
    [[nodiscard]] std::size_t uniforms_at() const { return colliders_at() + surfaces * records::COLLIDER_WORDS; }
    [[nodiscard]] std::size_t fluid_at() const { return uniforms_at() + uniforms; }
    [[nodiscard]] std::size_t words() const {
        return fluid_at() + (fluid ? records::word_count<records::FluidRecord> : 0);
    }
};

/// Where a force set's block lies in one pass's table, and what its colliders do in that pass.
struct PackedForceSet {
    std::size_t at = 0;
    std::size_t words = 0;
    bool moves = false;    ///< A collider moves in any way.
    bool changes = false;  ///< A collider does more than move in a straight line.

    /// Returns the features of an emitter's job in this pass. Only the physics for changing colliders knows where a
    /// collider is when a particle dies, and only an emitter that records events moves its dying particles.
    [[nodiscard]] std::uint32_t job_features(std::uint32_t features) const {
        const bool needed = changes || (moves && (features & records::RECORDS_EVENTS) != 0);
        return features | (needed ? records::HAS_CHANGING_COLLIDERS : 0);
    }
};

ForceSetNeeds force_set_needs(const Plan& plan, const ForceSetPlan& force_set);
/// Returns whether an emitter's tracers need a velocity of their own, for its launch velocity and these forces to act.
bool has_own_motion(const Plan& plan, const Emitter& emitter, const ForceSetPlan& force_set);
/// Fills the block of `needs.words()` words at `at` with the force set's values for this pass. If the pass has several
/// segments, the block that jobs must use is a longer one, which this appends to the table.
PackedForceSet pack_force_set(const Plan& plan, const ForceSetPlan& force_set, const ForceSetNeeds& needs,
                              PassInputs& inputs, std::vector<std::uint32_t>& table, std::size_t at);

/// Adds one collider's surfaces and features to `needs`.
void add_collider_needs(const Collider& collider, ForceSetNeeds& needs);
/// Does the colliders' part of pack_force_set(), once the rest of the block is filled.
PackedForceSet pack_colliders(const Plan& plan, const ForceSetPlan& force_set, const ForceSetNeeds& needs,
                              PassInputs& inputs, std::vector<std::uint32_t>& table, std::size_t at);
/// Writes a record for each of the collider's surfaces, with its mean motion over the pass relative to the fluid's box.
/// Returns the address after the last record.
std::uint32_t* pack_obstacle(const Plan& plan, std::size_t index, PassInputs& inputs, std::uint32_t* words);

inline records::GridRecord grid_record(const PlacedAsset& placed) {
    const Grid& grid = placed.asset->grid;
    return {placed.words_at, static_cast<std::uint32_t>(grid.columns), static_cast<std::uint32_t>(grid.rows),
            static_cast<std::uint32_t>(grid.layers)};
}

}  // namespace mote
