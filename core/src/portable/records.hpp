// The physics' records and constants as C++. This header and its neighbours are C++17, for nvcc.
#pragma once

#include <cstddef>
#include <cstdint>

#if defined(__CUDACC__)
#define MOTE_PORTABLE __host__ __device__
#define MOTE_INLINE __forceinline__
#elif defined(_MSC_VER)
#define MOTE_PORTABLE
#define MOTE_INLINE __forceinline
#else
#define MOTE_PORTABLE
#define MOTE_INLINE inline __attribute__((always_inline))
#endif

#define CONSTANT static constexpr
#define INOUT(Type) Type&
#define RECORD(Type, name, block, at) const Type& name = *reinterpret_cast<const Type*>(this->words_of(block) + (at))

namespace mote::records {

using uint = std::uint32_t;

struct vec3 {  // NOLINT(readability-identifier-naming): GLSL's name
    float x, y, z;
};

#include "physics/records.glsl"

template <class Record>
inline constexpr std::size_t word_count = sizeof(Record) / sizeof(uint);

static_assert(word_count<SceneRecord> <= FORCES_AT && word_count<ForceRecord> == FORCE_TERMS_AT);
static_assert(word_count<FieldTerms> <= FORCE_WORDS - FORCE_TERMS_AT && word_count<ColliderRecord> <= COLLIDER_WORDS);
static_assert(word_count<CurveKey> == KEY_WORDS && word_count<BirthRecord> == BIRTH_WORDS);
static_assert(offsetof(BirthRecord, rotation) == sizeof(uint) * BIRTH_ROTATION);

/// Where the physics finds one emitter's records and the memory that it gathers from.
struct Bindings {
    const uint* emitter_block;
    const uint* scene_block;
    const uint* table;
    const uint* assets;
};

}  // namespace mote::records
