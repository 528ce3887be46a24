// What the host hands to the kernels. nvcc reads this header, so it is C++17.
#pragma once

#include <cuda_runtime_api.h>

#include "portable/fluid_task.hpp"

namespace mote::cuda {

using records::uint;

inline constexpr uint block_threads = 128;
inline uint blocks_for(uint threads) { return (threads + block_threads - 1) / block_threads; }

/// Where an emitter's streams lie in the state.
struct StreamLayout {
    uint offset;  // in units of place_unit entries
    uint stride;
    uint streams;
};
inline constexpr uint stream_alignment = 32;

/// A range of one emitter's slots. Ranges lie in the table, and each block finds its own by binary search.
struct LaunchRange {
    uint first_block;
    uint first_slot;
    uint count;
    uint slots_before;  // slots in the pass's earlier ranges
    uint base;
    uint emitter_at;
    uint force_set_at;
    StreamLayout own;
    StreamLayout parent;
};

struct LaunchParams {
    uint4* state;
    const uint* assets;
    const uint* nodes;
    const uint* looks;
    uint ranges_at;
    uint range_count;
    uint blocks;
};

/// A table among a kernel's 4 KB of arguments. Those are in the constant bank, and need no copy and no wait.
struct InlineConstants {
    static constexpr uint capacity = 960;
    uint words[capacity];
};

struct DeviceTable {
    const uint* words;
};

struct AnyTable {
    const InlineConstants* in_arguments;  // null if it is too large for them
    DeviceTable on_device;
};

// Each variant of the step is compiled for some features alone, since more features take more registers.
inline constexpr uint common_features = records::LEAN_FEATURES | records::IS_CHILD | records::HAS_STYLE |
                                        records::HAS_ORIGIN | records::HAS_SAMPLED_SHAPE | records::HAS_SPEED_LIMIT;
inline constexpr uint force_features = records::HAS_RICH_FORCES | records::HAS_VARYING_DRAG;
inline constexpr uint solid_features = records::HAS_COLLIDERS | records::HAS_SOLID_COLLIDERS;
inline constexpr uint fluid_features = records::FEELS_FLUID | records::IS_TRACER | records::TAKES_FLUID_COLOR;
inline constexpr uint step_variants[] = {
    records::LEAN_FEATURES,
    common_features | force_features | records::IS_LOCAL | records::HAS_COLLIDERS,
    common_features | force_features | records::IS_LOCAL | records::HAS_EXPRESSIONS,
    common_features | force_features | records::IS_LOCAL | solid_features,
    common_features | force_features | records::RECORDS_EVENTS | solid_features,
    common_features | fluid_features | records::HAS_EXPRESSIONS,
    common_features | fluid_features | solid_features,
    records::ALL_FEATURES};

/// The first variant that has all these features.
constexpr std::size_t step_variant(uint features) {
    std::size_t variant = 0;
    while ((features & ~step_variants[variant]) != 0) {
        ++variant;
    }
    return variant;
}

struct SplatTarget {
    unsigned long long* sums;
    unsigned long long* overflows;  // the top bit of each channel that has filled
};

// Each enqueues work on the stream, and returns the launch's status.

/// `registers` is how many the launch's expressions need.
cudaError_t launch_step(const LaunchParams& launch, const AnyTable& table, std::size_t variant, int registers,
                        cudaStream_t stream);
cudaError_t launch_move(const LaunchParams& launch, const AnyTable& table, cudaStream_t stream);
cudaError_t launch_unpack(const InlineConstants& table, uint count, uint* destination, cudaStream_t stream);
cudaError_t launch_splat(const LaunchParams& launch, const AnyTable& table, const records::ViewUniforms& view,
                         SplatTarget target, cudaStream_t stream);
/// Saturates the sums into `pixels`, and clears them.
cudaError_t launch_resolve(SplatTarget target, uint count, unsigned long long* pixels, cudaStream_t stream);
cudaError_t launch_depths(const LaunchParams& launch, const AnyTable& table, const records::ViewUniforms& view,
                          uint* keys, uint* indices, cudaStream_t stream);
cudaError_t launch_cells(records::FluidKernel kernel, const records::FluidTask& task, cudaStream_t stream);
cudaError_t launch_edges(records::FluidKernel kernel, const records::FluidTask& task, uint multiprocessors,
                         cudaStream_t stream);
/// `peaks` is room for two for each multiprocessor.
cudaError_t launch_projection(const records::FluidTask& task, const records::ProjectionTask& projection,
                              records::Peaks* peaks, uint multiprocessors, cudaStream_t stream);
/// Whether this build has code for the current device.
cudaError_t probe_kernels();

/// Lends Thrust its temporary storage, in numbered blocks that are kept from one sort to the next.
class SortStorage {
public:
    virtual char* temporary_storage(std::size_t index, std::size_t bytes) = 0;

protected:
    ~SortStorage() = default;
};

/// Throws std::exception on failure.
void sort_by_key(uint* keys, uint* values, uint count, SortStorage& storage, cudaStream_t stream);

}  // namespace mote::cuda
