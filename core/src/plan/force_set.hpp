// Packs forces and colliders into a force set block: a ForceSet record, then the forces, the collider surfaces, the
// custom forces' uniforms and any FluidRecord.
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

ForceSetNeeds force_set_needs(const Plan& plan, const ForceSetPlan& force_set);
/// Returns whether an emitter's tracers need a velocity of their own, for its launch velocity and these forces to act.
bool has_own_motion(const Plan& plan, const Emitter& emitter, const ForceSetPlan& force_set);
/// Fills a block of `needs.words()` words with the force set's values for this pass.
void pack_force_set(const Plan& plan, const ForceSetPlan& force_set, const ForceSetNeeds& needs, PassInputs& inputs,
                    std::uint32_t* block);

/// Adds one collider's surfaces and features to `needs`.
void add_collider_needs(const Collider& collider, ForceSetNeeds& needs);
/// Writes a record for each of the collider's surfaces, and returns the address after the last one.
std::uint32_t* pack_collider(const Plan& plan, std::size_t index, PassInputs& inputs, std::uint32_t* words);

inline records::GridRecord grid_record(const PlacedAsset& placed) {
    const Grid& grid = placed.asset->grid;
    return {placed.words_at, static_cast<std::uint32_t>(grid.columns), static_cast<std::uint32_t>(grid.rows),
            static_cast<std::uint32_t>(grid.layers)};
}

}  // namespace mote
