// Forces and colliders, from their descriptions to the records of a scene block.
#pragma once

#include "plan/inputs.hpp"

namespace mote {

struct ForceSetNeeds {
    std::uint32_t features = 0;
    std::size_t force_terms = 0;
    std::size_t surfaces = 0;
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
/// Fills a block of `needs.words()` for the pass.
void pack_force_set(const Plan& plan, const ForceSetPlan& force_set, const ForceSetNeeds& needs, Inputs& inputs,
                    std::uint32_t* block);

void add_collider_needs(const Collider& collider, ForceSetNeeds& needs);
/// Writes the collider's surfaces, and returns the word after them.
std::uint32_t* pack_collider(const Plan& plan, std::size_t index, Inputs& inputs, std::uint32_t* words);

inline records::GridRecord grid_record(const PlacedAsset& placed) {
    const Grid& grid = placed.asset->grid;
    return {placed.words_at, static_cast<std::uint32_t>(grid.columns), static_cast<std::uint32_t>(grid.rows),
            static_cast<std::uint32_t>(grid.layers)};
}

}  // namespace mote
