// The largest inputs that Mote accepts. docs/effects.md lists the same figures.
#pragma once

#include <cstddef>
#include <cstdint>

namespace mote::limits {

inline constexpr std::size_t effect_bytes = std::size_t{16} << 20U;
inline constexpr std::size_t asset_bytes = std::size_t{512} << 20U;
/// The most pixels, triangles, vectors or heights in one file.
inline constexpr std::size_t asset_samples = std::size_t{1} << 24U;
inline constexpr std::size_t emitters = 10'000;
inline constexpr std::size_t forces = 1'000;
inline constexpr std::size_t colliders = 1'000;
inline constexpr std::size_t parameters = 1'000;
/// The most forces on one emitter. Each octave of noise counts as one.
inline constexpr std::size_t force_terms = 64;
/// The most collider surfaces on one emitter. A box that keeps particles in counts as six.
inline constexpr std::size_t collider_surfaces = 48;
/// The most uniforms in one emitter's birth expressions, and in the custom forces that act on it.
inline constexpr std::size_t uniforms = 1'000;
inline constexpr std::size_t fluid_sources = 1'000;  ///< Also the most stirs in one step.
inline constexpr double fluid_cells = 1U << 29U;     ///< Includes the padding cells.
inline constexpr std::size_t keys = 64;              ///< Per curve or palette.
inline constexpr int generations = 8;                ///< The nesting depth of sub-emitters.
inline constexpr std::int64_t particles = 1'000'000'000;
inline constexpr double lifetime = 10'000;  ///< In seconds.
inline constexpr double path_births_per_step = 10'000;
inline constexpr std::size_t expression_length = 10'000;
inline constexpr int expression_depth = 100;

}  // namespace mote::limits
