// The kernels' arguments and the functions that launch them. nvcc reads this header, so it is C++17.
#pragma once

#include <cuda_runtime_api.h>

#include "portable/fluid_task.hpp"

namespace mote::cuda {

using records::uint;

/// The threads in each block of every kernel except the cooperative ones.
inline constexpr uint block_threads = 128;
inline uint blocks_for(uint threads) { return (threads + block_threads - 1) / block_threads; }

/// Where an emitter's streams lie in the state buffer. This is the kernels' form of EmitterLayout.
struct StreamLayout {
    uint offset;   ///< Where the first stream starts, in units of `stream_alignment` entries.
    uint stride;   ///< The distance from one stream to the next, in entries.
    uint streams;  ///< A bit for each stream that the emitter has.
};
inline constexpr uint stream_alignment = 32;

/// A run of one emitter's slots, which consecutive thread blocks process. The ranges are stored at the end of the
/// table, and each block finds its own by binary search.
struct LaunchRange {
    uint first_block;
    uint first_slot;
    uint count;
    uint slots_before;  ///< The slots in all earlier ranges, including those of earlier launches for the same jobs.
    uint emitter_at;    ///< Where the emitter's records start in the table, in words.
    uint force_set_at;  ///< Where its force set starts in the table, in words.
    StreamLayout own;
    StreamLayout parent;
};

/// The arguments that every particle kernel takes, besides its table.
struct LaunchParams {
    uint4* state;  ///< Every emitter's streams.
    const uint* assets;
    const uint* nodes;  ///< `nodes` and `heat_and_light` are the fluid's grids, as in FluidNodes.
    const uint* heat_and_light;
    uint ranges_at;  ///< Where the array of LaunchRange starts in the table, in words.
    uint range_count;
    uint blocks;  ///< The thread blocks in all the ranges.
};

/// A table that is passed in a kernel's 4 KB of arguments. Arguments lie in the constant bank, and need no separate
/// copy or synchronisation.
struct InlineConstants {
    static constexpr uint capacity = 944;
    uint words[capacity];
};

/// A table in global memory, for records that do not fit in a kernel's arguments.
struct DeviceTable {
    const uint* words;
};

/// Either kind of table.
struct AnyTable {
    const InlineConstants* in_arguments;  ///< If this is null, the table is `on_device`.
    DeviceTable on_device;
};

// Each variant of the step kernel is compiled for a subset of the features, because more features take more registers.
inline constexpr uint common_features = records::LEAN_FEATURES | records::IS_CHILD | records::HAS_STYLE |
                                        records::HAS_ORIGIN | records::HAS_SAMPLED_SHAPE | records::HAS_SPEED_LIMIT |
                                        records::COUNTS_DROPS;
inline constexpr uint force_features = records::HAS_RICH_FORCES | records::HAS_VARYING_DRAG;
inline constexpr uint solid_features = records::HAS_COLLIDERS | records::HAS_SOLID_COLLIDERS;
inline constexpr uint fluid_features = records::HAS_FLUID_FORCE | records::IS_TRACER | records::USES_FLUID_COLOR;
inline constexpr uint step_variants[] = {
    records::LEAN_FEATURES,
    common_features | records::HAS_VARYING_DRAG | records::IS_LOCAL | records::HAS_COLLIDERS,
    common_features | force_features | records::IS_LOCAL | records::HAS_EXPRESSIONS,
    common_features | force_features | records::IS_LOCAL | solid_features,
    common_features | force_features | records::RECORDS_EVENTS | solid_features,
    common_features | fluid_features | records::HAS_EXPRESSIONS,
    common_features | fluid_features | solid_features,
    records::ALL_FEATURES};

/// Returns the index of the first variant that has all these features.
constexpr std::size_t step_variant(uint features) {
    std::size_t variant = 0;
    while ((features & ~step_variants[variant]) != 0) {
        ++variant;
    }
    return variant;
}

// Each launch_ function enqueues work on the stream, and returns the launch's status.

/// Steps the table's slots. `registers` is the number of expression registers that each thread needs in shared memory.
cudaError_t launch_step(const LaunchParams& launch, const AnyTable& table, std::size_t variant, int registers,
                        cudaStream_t stream);
/// Reads and rewrites positions and velocities unchanged, for the benchmarks' memory floor.
cudaError_t launch_move(const LaunchParams& launch, const AnyTable& table, cudaStream_t stream);
/// Copies the first `count` words of the table to device memory.
cudaError_t launch_unpack(const InlineConstants& table, uint count, uint* destination, cudaStream_t stream);
/// Writes each live slot's depth key, and its number across all emitters.
cudaError_t launch_depths(const LaunchParams& launch, const AnyTable& table, const records::ViewUniforms& view,
                          uint* keys, uint* indices, cudaStream_t stream);
/// Runs a fluid kernel with one thread per cell.
cudaError_t launch_cells(records::FluidKernel kernel, const records::FluidTask& task, cudaStream_t stream);
/// Runs a fluid kernel that fills the ghost cells, as one cooperative launch.
cudaError_t launch_ghost_fill(records::FluidKernel kernel, const records::FluidTask& task, uint multiprocessors,
                              cudaStream_t stream);
/// Carries density and heat through a step as one cooperative launch. `norms` is as for launch_projection.
cudaError_t launch_transport(const records::FluidTask& task, records::MaxNorms* norms, uint multiprocessors,
                             cudaStream_t stream);
/// Runs a whole pressure projection as one cooperative launch. `norms` must hold two elements per multiprocessor.
cudaError_t launch_projection(const records::FluidTask& task, const records::ProjectionTask& projection,
                              records::MaxNorms* norms, uint multiprocessors, cudaStream_t stream);
/// Returns an error unless this build has code for the current device.
cudaError_t probe_kernels();

/// Provides Thrust's temporary storage, which is kept from one sort to the next.
class SortStorage {
public:
    /// Returns at least `bytes` of device memory for a sort's allocation number `index`.
    virtual char* temporary_storage(std::size_t index, std::size_t bytes) = 0;

protected:
    ~SortStorage() = default;
};

/// Enqueues a stable sort of the values by ascending key. Throws std::exception on failure.
void sort_by_key(uint* keys, uint* values, uint count, SortStorage& storage, cudaStream_t stream);

}  // namespace mote::cuda
