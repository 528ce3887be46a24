// Runs the fluid's kernels on the CPU. Each thread takes bands of rows, and each vector consecutive cells of a row.
#include <algorithm>

#include "backend_cpu/factories.hpp"
#include "base/workers.hpp"
#include "portable/fluid_boundary.hpp"
#include "portable/projection.hpp"
#include "portable/transport.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend_cpu/fluid_kernel.cpp"
#include <hwy/foreach_target.h>

#include "portable/simd.hpp"

#define FN HWY_INLINE

HWY_BEFORE_NAMESPACE();
namespace mote::HWY_NAMESPACE {
namespace {

/// Loads `lanes / 2` values, and puts each in two adjacent lanes.
FN Real load_doubled(const float* reals) {
    const auto values = hn::LoadU(RealTag(), reals);
    const auto lower = hn::IndicesFromVec(RealTag(), hn::ShiftRight<1>(hn::Iota(IntTag(), 0)));
    const auto upper = hn::IndicesFromVec(RealTag(), hn::ShiftRight<1>(hn::Iota(IntTag(), half_lanes)));
    return {hn::TableLookupLanes(values, lower), hn::TableLookupLanes(values, upper)};
}

/// Loads `2 * lanes` values, and separates those at even indices from those at odd ones.
FN void load_pairs(const float* reals, Real& even, Real& odd) {
    hn::LoadInterleaved2(RealTag(), reals, even.low, odd.low);
    hn::LoadInterleaved2(RealTag(), reals + lanes, even.high, odd.high);
}

// clang-format off
#include "physics/cursor.inc"
#include "physics/pressure.inc"
#include "physics/transport.inc"
#include "physics/cells.inc"
// clang-format on

FN float largest_lane(const Real& x) { return hn::GetLane(hn::MaxOfLanes(RealTag(), hn::Max(x.low, x.high))); }

// Runs a kernel over a range of rows. The task is passed by value, so the compiler knows that no store changes it.
template <FluidKernel Kernel, int Dimensions>
HWY_NOINLINE MaxNorms run_band(const FluidTask task, int first_row,
                               int end_row) {  // NOLINT(performance-unnecessary-value-param)
    CellMagnitudes norms{0.0F, 0.0F};
    int y = first_row % task.level.cells[1];
    int z = first_row / task.level.cells[1];
    for (int row = first_row; row < end_row; ++row) {
        Cells<Dimensions> cells(task, 0, y, z);
        for (; cells.first < task.level.cells[0]; cells.first += static_cast<int>(lanes)) {
            if constexpr (reports_norms(Kernel)) {
                const CellMagnitudes found = cells.template run<Kernel>();
                norms.error = max(norms.error, select(cells.inside(), found.error, Real(0.0F)));
                norms.scale = max(norms.scale, select(cells.inside(), found.scale, Real(0.0F)));
            } else {
                cells.template run<Kernel>();
            }
        }
        y = y + 1 == task.level.cells[1] ? 0 : y + 1;
        z += y == 0 ? 1 : 0;
    }
    return {largest_lane(norms.error), largest_lane(norms.scale)};
}

}  // namespace

MaxNorms run_rows(FluidKernel kernel, const FluidTask& task, int first_row, int end_row) {
#define MOTE_RUN(name)                                                \
    case FluidKernel::name:                                           \
        return (task.dimensions == 2 ? run_band<FluidKernel::name, 2> \
                                     : run_band<FluidKernel::name, 3>)(task, first_row, end_row);
    switch (kernel) {
        MOTE_CELL_KERNELS(MOTE_RUN)
        default: return {};
    }
#undef MOTE_RUN
}

}  // namespace mote::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#undef FN

#if HWY_ONCE
namespace mote {

HWY_EXPORT(run_rows);

namespace {

using records::FluidKernel;
using records::MaxNorms;

class CpuFluidKernels final : public FluidKernels {
public:
    explicit CpuFluidKernels(int threads) : workers_(threads), norms_(workers_.size()) {}

    void run(FluidKernel kernel, const records::FluidTask& task) override {
        records::fills_ghosts(kernel) ? fill_ghosts(kernel, task) : static_cast<void>(run_cells(kernel, task));
    }

    void transport(const records::FluidTask& task) override { scalar::Transport(*this, task).run(); }

    void project(const records::FluidTask& task, const records::ProjectionTask& projection) override {
        scalar::Projection(*this, task, projection).run();
    }

    // This function, fill_ghosts, value_at and writes_report are the `Grid` interface of Projection and Transport.
    template <FluidKernel Kernel>
    MaxNorms run(const records::FluidTask& task) {
        return run_cells(Kernel, task);
    }

    void fill_ghosts(FluidKernel kernel, const records::FluidTask& task) {
        for (int axis = 0; axis < task.dimensions; ++axis) {
            const scalar::SidePair sides(task, axis);
            for_each_band(sides.rows, sides.columns * 8, [&](int first, int end, std::size_t /*worker*/) {
                for (int row = first; row < end; ++row) {
                    scalar::fill_lines(kernel, task, sides, 0, sides.columns, row);
                }
            });
        }
    }

    static float value_at(const float* cell) { return *cell; }
    static bool writes_report() { return true; }

private:
    MaxNorms run_cells(FluidKernel kernel, const records::FluidTask& task) {
        std::ranges::fill(norms_, MaxNorms{});
        for_each_band(task.level.cells[1] * task.level.cells[2], task.level.stride[1],
                      [&](int first, int end, std::size_t worker) {
                          merge_max(norms_[worker], HWY_DYNAMIC_DISPATCH(run_rows)(kernel, task, first, end));
                      });
        MaxNorms all{};
        std::ranges::for_each(norms_, [&](const MaxNorms& found) { merge_max(all, found); });
        return all;
    }

    static void merge_max(MaxNorms& all, const MaxNorms& found) {
        all = {std::max(all.error, found.error), std::max(all.scale, found.scale)};
    }

    // Splits the rows into bands and calls work(first_row, end_row, worker) on each, in parallel. A band is large
    // enough to be worth a thread, and there are up to four for each thread so that the threads finish together.
    template <class Work>
    void for_each_band(int rows, int row_cost, const Work& work) {
        constexpr std::int64_t min_band_cost = 12'000;
        const auto bands =
            std::clamp<std::int64_t>(std::int64_t{rows} * row_cost / min_band_cost, 1,
                                     std::min<std::int64_t>(rows, 4 * static_cast<std::int64_t>(workers_.size())));
        workers_.run(static_cast<std::size_t>(bands), workers_.size(), [&](std::size_t band, std::size_t worker) {
            const auto band_start = [&](std::size_t at) {
                return static_cast<int>(static_cast<std::int64_t>(at) * rows / bands);
            };
            work(band_start(band), band_start(band + 1), worker);
        });
    }

    Workers workers_;
    std::vector<MaxNorms> norms_;  // One for each worker.
};

}  // namespace

std::unique_ptr<FluidKernels> make_cpu_fluid_kernels(int threads) { return std::make_unique<CpuFluidKernels>(threads); }

}  // namespace mote
#endif
