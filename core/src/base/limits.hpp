// What Mote refuses. docs/effects.md lists the same figures.
#pragma once

#include <cstddef>
#include <cstdint>

namespace mote::limits {

inline constexpr std::size_t effect_bytes = std::size_t{16} << 20U;
inline constexpr std::size_t asset_bytes = std::size_t{512} << 20U;
inline constexpr std::size_t asset_samples = std::size_t{1} << 24U;  // pixels, triangles, vectors or heights in a file
inline constexpr std::size_t emitters = 10'000;
inline constexpr std::size_t forces = 1'000;
inline constexpr std::size_t colliders = 1'000;
inline constexpr std::size_t parameters = 1'000;
inline constexpr std::size_t force_terms = 64;        // on one emitter; each octave of noise is one
inline constexpr std::size_t collider_surfaces = 48;  // on one emitter; a box that keeps particles in is six
inline constexpr std::size_t uniforms = 1'000;        // values in one emitter's per-particle expressions
inline constexpr std::size_t fluid_sources = 1'000;   // and as many stirs in a step
inline constexpr double fluid_cells = 1U << 29U;      // with their padding
inline constexpr std::size_t keys = 64;
inline constexpr int generations = 8;  // of sub-emitters
inline constexpr std::int64_t particles = 1'000'000'000;
inline constexpr double lifetime = 10'000;
inline constexpr double path_births_per_step = 10'000;
inline constexpr std::size_t expression_length = 10'000;
inline constexpr int expression_depth = 100;

}  // namespace mote::limits
