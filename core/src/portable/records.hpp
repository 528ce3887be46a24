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

#if defined(__CUDA_ARCH__) || defined(__clang__)
#define MOTE_UNROLL _Pragma("unroll")
#elif defined(__GNUC__) && !defined(__CUDACC__)
#define MOTE_UNROLL _Pragma("GCC unroll 8")
#else
#define MOTE_UNROLL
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

template <class Record>
MOTE_PORTABLE MOTE_INLINE const Record& record_at(const uint* words) {
    return *reinterpret_cast<const Record*>(words);
}

/// What particles read of a fluid, from its first ghost cell on.
struct FluidNodes {
    const uint* nodes = nullptr;
    const uint* looks = nullptr;
    std::size_t count = 0;
};

/// Where the physics finds one emitter's records and the memory that it gathers from.
struct Bindings {
    const uint* emitter_block;
    const uint* scene_block;
    const uint* table;
    const uint* assets;
    FluidNodes fluid = {};
};

}  // namespace mote::records
