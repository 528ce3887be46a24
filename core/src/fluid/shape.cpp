#include "fluid/shape.hpp"

#include <algorithm>

#include "base/limits.hpp"
#include "effect/queries.hpp"
#include "plan/force_set.hpp"

namespace mote {
namespace {

using namespace records;  // NOLINT(google-build-using-namespace)

// Returns the next multigrid level, which has half as many cells on each axis, rounded up.
FluidLevel coarser(const FluidLevel& fine, int dimensions) {
    FluidLevel level =
        make_fluid_level({(fine.cells[0] + 1) / 2, (fine.cells[1] + 1) / 2, (fine.cells[2] + 1) / 2}, dimensions);
    level.width = 2 * fine.width;
    for (int axis = 0; axis < 3; ++axis) {
        level.last_width[axis] = fine.last_width[axis] + (fine.cells[axis] % 2 == 0 ? fine.width : 0);
    }
    return level;
}

// Returns the offset of an array's first interior cell from its lowest ghost cell.
std::size_t origin_words_of(const FluidLevel& level) {
    return 1 + static_cast<std::size_t>(level.stride[1]) + static_cast<std::size_t>(level.stride[2]);
}

std::size_t array_words_of(const FluidLevel& level) {
    return static_cast<std::size_t>(level.stride[1]) * static_cast<std::size_t>(level.cells[1] + 2) *
           static_cast<std::size_t>(level.stride[2] != 0 ? level.cells[2] + 2 : 1);
}

}  // namespace

FluidShape::FluidShape(const Plan& plan)
    : cells(cells_of(*plan.effect.fluid)),
      dimensions(plan.effect.fluid->size.z == 0 ? 2 : 3),
      surface(plan.effect.fluid->surface.enabled),
      colors(std::ranges::any_of(plan.effect.emitters, uses_fluid_color)) {
    ForceSetNeeds needs;
    for (const Collider& collider : plan.effect.colliders) {
        if (is_obstacle(collider)) {
            add_collider_needs(collider, needs);
        }
    }
    obstacles = needs.surfaces;
    asset_words = obstacles != 0 ? plan.assets.size() : 0;
}

FluidArrays::FluidArrays(const FluidShape& shape, float* memory) {
    // A vector load or store may run past either end of an array, so the arrays have gaps between them. A gap is an odd
    // number of cache lines, which staggers the arrays over the cache's sets.
    constexpr std::size_t gap = 144;
    // Reserves `count` words, and returns the address of word `origin` among them, at a multiple of 16 words.
    const auto allocate = [&](std::size_t count, std::size_t origin = 0) {
        const std::size_t at = (words + gap + origin + 15) / 16 * 16;
        words = at - origin + count;
        return memory != nullptr ? memory + at : nullptr;
    };
    const auto allocate_grid = [&](const FluidLevel& level) {
        return allocate(array_words_of(level), origin_words_of(level));
    };
    const auto allocate_each = [&](auto& arrays, bool wanted) {
        for (std::size_t i = 0; i < arrays.size() && wanted; ++i) {
            arrays[i] = allocate_grid(levels[0]);
        }
    };

    levels.push_back(make_fluid_level(shape.cells, shape.dimensions));
    while (*std::max_element(levels.back().cells, levels.back().cells + 3) > 1) {
        levels.push_back(coarser(levels.back(), shape.dimensions));
    }
    for (FluidLevel& level : levels) {
        level.shares_rows = shape.obstacles == 0 ? 1 : 0;
        level.pressure = allocate_grid(level);
        level.scratch = allocate_grid(level);
        level.rhs = allocate_grid(level);
        level.conductances = allocate(static_cast<std::size_t>(level.stored_rows(1) * level.stored_rows(2)) *
                                      CONDUCTANCE_ROWS * static_cast<std::size_t>(level.stride[1]));
    }
    origin_words = origin_words_of(levels[0]);
    array_words = array_words_of(levels[0]);
    allocate_each(fields, true);
    allocate_each(predicted, true);
    allocate_each(limits, true);
    allocate_each(forces, true);
    allocate_each(solid_velocity, shape.obstacles != 0);
    allocate_each(cg_arrays, shape.obstacles != 0);
    allocate_each(heights, shape.surface);
    applied_pressure = allocate_grid(levels[0]);
    viscous_pressure = allocate_grid(levels[0]);
    lasting_clearance = shape.obstacles != 0 ? allocate_grid(levels[0]) : nullptr;
    clearance = shape.obstacles != 0 ? allocate_grid(levels[0]) : nullptr;
    normals = shape.surface ? allocate_grid(levels[0]) : nullptr;
    heat_and_light = shape.colors ? allocate_grid(levels[0]) : nullptr;
    nodes = allocate(4 * array_words, 4 * origin_words);
    report = allocate(word_count<ProjectionReport>);
    // There is room for the most sources that an effect may have, and for as many stirs.
    sources = allocate(2 * mote::limits::fluid_sources * word_count<SourceRecord>);
    colliders = allocate(collider_padding_words + shape.obstacles * COLLIDER_WORDS);
    assets = allocate(shape.asset_words);
    words += gap;
}

std::int64_t fluid_bytes(const Effect& effect) {
    return effect.fluid
               ? static_cast<std::int64_t>(FluidArrays(FluidShape(Plan(effect)), nullptr).words * sizeof(float))
               : 0;
}

}  // namespace mote
