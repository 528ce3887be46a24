// Compiles the physics' records and constants as C++, and defines the macros that the physics is written with. This
// header and its neighbours are C++17, because nvcc compiles them too.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

// MOTE_PORTABLE marks a function that both the host and CUDA kernels call.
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

// Registers limit how many threads a GPU runs at once. A CUDA kernel that has any of `features` therefore saves `value`
// to shared memory before long work that does not need it, and restores it afterwards. Only one value of each type can
// be saved at a time. On other backends these macros do nothing.
#if defined(__CUDA_ARCH__)
#define SAVE_TO_SHARED(features, value) this->storage.template save_to_shared<saves_to_shared(Allowed, features)>(value)
#define RESTORE_FROM_SHARED(features, value) \
    this->storage.template restore_from_shared<saves_to_shared(Allowed, features)>(value)
#define NOT_UNROLLED _Pragma("unroll 1")
#else
#define SAVE_TO_SHARED(features, value)
#define RESTORE_FROM_SHARED(features, value)
#define NOT_UNROLLED
#endif

// render/shaders/prelude.glsl defines the same macros for GLSL.
#define CONSTANT static constexpr
#define INOUT(Type) Type&
// RECORD casts in place. Calling record_at instead costs the lean CUDA step six more registers.
#define RECORD(Type, name, block, at) const Type& name = *reinterpret_cast<const Type*>(this->words_of(block) + (at))

namespace mote::records {

using uint = std::uint32_t;

struct vec3 {  // NOLINT(readability-identifier-naming): GLSL's name
    float x, y, z;
};

#include "physics/records.glsl"

template <class Record>
inline constexpr std::size_t word_count = sizeof(Record) / sizeof(uint);

static_assert(word_count<ForceSet> <= FORCES_AT && word_count<ForceRecord> == FORCE_TERMS_AT);
static_assert(word_count<FieldTerms> <= FORCE_WORDS - FORCE_TERMS_AT && word_count<ColliderRecord> <= COLLIDER_WORDS);
static_assert(word_count<CurveKey> == KEY_WORDS && word_count<BirthRecord> == BIRTH_WORDS);
static_assert(offsetof(BirthRecord, rotation) == sizeof(uint) * BIRTH_ROTATION);

/// Returns whether a kernel with the `allowed` features saves a value that is marked with `features`. The two widest
/// kernels never do: they are allowed more registers, and may need all their shared memory for expressions.
MOTE_PORTABLE constexpr bool saves_to_shared(uint allowed, uint features) {
    return (allowed | HAS_CHANGING_COLLIDERS) != ALL_FEATURES && (allowed & features) != 0;
}

/// Returns the record that starts at these words of a table.
template <class Record>
MOTE_PORTABLE MOTE_INLINE const Record& record_at(const uint* words) {
    return *reinterpret_cast<const Record*>(words);
}

template <class Record>
Record& writable_record_at(uint* words) {
    return *reinterpret_cast<Record*>(words);
}

/// Copies a record into a table, starting at these words.
template <class Record>
void put_record(std::uint32_t* words, const Record& record) {
    std::memcpy(words, &record, sizeof record);
}

/// The fluid's arrays that particles sample, starting at the first ghost cell. physics/fluid.glsl describes them.
struct FluidNodes {
    const uint* nodes = nullptr;           // Four words of velocity for each cell.
    const uint* heat_and_light = nullptr;  // One word of temperature and light for each cell.
    std::size_t count = 0;                 // The number of cells, including ghosts.
};

/// The memory that the physics of one emitter reads. None of it is owned.
struct Bindings {
    const uint* emitter_block;    // It starts with an EmitterRecord.
    const uint* force_set_block;  // It starts with a ForceSet.
    const uint* table;            // The table space.
    const uint* assets;           // The asset space.
    FluidNodes fluid = {};
    const uint* programs = assets;  // The base of each ProgramRecord's `code_at`.
};

}  // namespace mote::records
