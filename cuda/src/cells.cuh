// Compiles the fluid's kernels for CUDA. Each thread handles one cell, so the vector loads and stores are scalar.
#pragma once

#include "enqueue.cuh"
#include "portable/fluid_task.hpp"
#include "portable/scalar.hpp"

#define FN __device__ __forceinline__

namespace mote::scalar {

inline constexpr uint lanes = 1;

FN Uint lane_numbers() { return 0; }
FN Real load_reals(const float* reals) { return *reals; }
FN Real load_doubled(const float* reals) { return *reals; }
FN void store_reals(float* reals, Real x) { *reals = x; }
FN void load_pairs(const float* reals, Real& even, Real& odd) {
    even = reals[0];
    odd = reals[1];
}
FN void store_quads(float* reals, Real a, Real b, Real c, Real d) { *reinterpret_cast<float4*>(reals) = {a, b, c, d}; }

// clang-format off
#include "physics/cursor.inc"
#include "physics/pressure.inc"
#include "physics/transport.inc"
#include "physics/cells.inc"
// clang-format on

MOTE_PORTABLE MOTE_INLINE uint cell_count(const FluidLevel& level) {
    return static_cast<uint>(level.cells[0] * level.cells[1] * level.cells[2]);
}

/// Runs a kernel on one cell. Cells are numbered with x varying fastest.
template <FluidKernel Kernel, int Dimensions>
FN auto run_cell(const FluidTask& task, uint cell) {
    const auto columns = static_cast<uint>(task.level.cells[0]);
    const auto rows = static_cast<uint>(task.level.cells[1]);
    const uint row = cell / columns;
    const uint z = Dimensions == 3 ? row / rows : 0;
    return Cells<Dimensions>(task, static_cast<int>(cell - row * columns), static_cast<int>(row - z * rows),
                             static_cast<int>(z))
        .template run<Kernel>();
}

}  // namespace mote::scalar

#undef FN
