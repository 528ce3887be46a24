// The effects that the benchmarks run.
#pragma once

#include <array>
#include <mote/effect.hpp>

namespace mote::bench {

/// A temporary folder, which the destructor removes with its contents.
struct TempFolder {
    TempFolder();
    TempFolder(const TempFolder&) = delete;
    TempFolder& operator=(const TempFolder&) = delete;
    ~TempFolder();

    const std::filesystem::path folder;
};

/// The workloads on which Mote is compared with NVIDIA Warp.
inline constexpr std::array<std::string_view, 3> main_workloads{"ballistic", "wells", "curl"};

/// After this long, a workload has reached a steady state of births and deaths.
inline constexpr double warm_up_seconds = 4;

/// Returns the names of the workloads that each exercise one feature.
std::vector<std::string_view> feature_workloads();

/// Returns a workload scaled to have `count` particles alive in its steady state. `crowd` is `ballistic` confined to a
/// few pixels, and `idle` has `count` slots but no particles.
Effect load_workload(std::string_view name, std::int64_t count);

}  // namespace mote::bench
