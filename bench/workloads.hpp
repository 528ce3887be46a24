#pragma once

#include <array>
#include <mote/effect.hpp>

namespace mote::bench {

/// A folder that lasts as long as this does.
struct TempFolder {
    TempFolder();
    TempFolder(const TempFolder&) = delete;
    TempFolder& operator=(const TempFolder&) = delete;
    ~TempFolder();

    const std::filesystem::path folder;
};

/// The three that Mote is compared on.
inline constexpr std::array<std::string_view, 3> main_workloads{"ballistic", "wells", "curl"};

/// A workload has settled, with steady births and deaths, after this long.
inline constexpr double warm_up_seconds = 4;

/// One for each feature.
std::vector<std::string_view> feature_workloads();

/// With this many particles alive once it has settled. `crowd` is `ballistic` held within a few pixels.
Effect load_workload(std::string_view name, std::int64_t count);

}  // namespace mote::bench
