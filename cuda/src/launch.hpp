// What the host hands to the kernels. nvcc reads this header, so it is C++17.
#pragma once

#include <cuda_runtime_api.h>

#include "portable/fluid_task.hpp"

namespace mote::cuda {

using records::uint;

inline constexpr uint block_threads = 128;

/// Where an emitter's streams lie in the state.
struct Place {
    uint offset;  // in units of place_unit entries
    uint stride;
    uint streams;
};
inline constexpr uint place_unit = 32;

/// A range of one emitter's slots. Ranges lie in the table, and each block finds its own by binary search.
struct Range {
    uint first_block;
    uint first_slot;
    uint count;
    uint before;  // slots in the launch's earlier ranges
    uint base;
    uint emitter_at;
    uint scene_at;
    Place own;
    Place parent;
};

struct Launch {
    uint4* state;
    const uint* table;
    const uint* assets;
    const uint* nodes;
    const uint* looks;
    uint ranges_at;
    uint range_count;
    uint blocks;
};

/// As many words as a kernel's 4 KB of arguments can carry.
struct Parcel {
    static constexpr uint capacity = 960;
    uint words[capacity];
};

/// Kernels compiled for more features take more registers.
enum class Variant { lean, full, expressions };

struct SplatTarget {
    unsigned long long* sums;
    unsigned long long* overflows;  // the top bit of each channel that has filled
};

// Each enqueues work on the stream, and returns the launch's status.

/// The lean step, reading its table from its own arguments.
cudaError_t launch_step(const Launch& launch, const Parcel& table, cudaStream_t stream);
cudaError_t launch_step(const Launch& launch, Variant variant, int registers, cudaStream_t stream);
cudaError_t launch_move(const Launch& launch, const Parcel& table, cudaStream_t stream);
cudaError_t launch_unpack(const Parcel& parcel, uint count, uint* destination, cudaStream_t stream);
cudaError_t launch_splat(const Launch& launch, const records::LensRecord& lens, SplatTarget target,
                         cudaStream_t stream);
/// Saturates the sums into `pixels`, and clears them.
cudaError_t launch_resolve(SplatTarget target, uint count, unsigned long long* pixels, cudaStream_t stream);
cudaError_t launch_depths(const Launch& launch, const records::LensRecord& lens, uint* keys, uint* numbers,
                          cudaStream_t stream);
/// A kernel that measures raises the two words at `peaks`.
cudaError_t launch_fluid(records::FluidKernel kernel, const records::FluidTask& task, uint* peaks, cudaStream_t stream);
/// Whether this build has code for the current device.
cudaError_t probe_kernels();

/// Lends Thrust its temporary storage, in numbered blocks that are kept from one sort to the next.
class Scratch {
public:
    virtual char* borrow(std::size_t block, std::size_t bytes) = 0;

protected:
    ~Scratch() = default;
};

/// Throws std::exception on failure.
void sort_by_key(uint* keys, uint* values, uint count, Scratch& scratch, cudaStream_t stream);

}  // namespace mote::cuda
