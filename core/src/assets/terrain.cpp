#include "assets/terrain.hpp"

#include "base/geometry.hpp"
#include "base/recent_cache.hpp"
#include "base/workers.hpp"
#include "portable/scalar.hpp"

namespace mote {
namespace {

using scalar::smooth_ramp;

// Returns Musgrave's ridged multifractal, from 0 to about 1. Each octave is strongest where the previous one was high.
// `noise_z` selects a plane of the 3D noise, and acts as the seed.
float ridged_multifractal(float x, float z, float noise_z, int octaves) {
    float sum = 0;
    float weight = 1;
    float scale = 1;
    for (int octave = 0; octave < octaves; ++octave, scale *= 2.07F) {
        const float noise = scalar::scalar_noise({x * scale, z * scale, noise_z + 7.7F * scale});
        const float ridge = 1 - std::sqrt(noise * noise + 0.004F);
        sum += ridge * ridge * weight / scale;
        weight = scalar::saturate(1.3F * ridge * ridge * weight + 0.15F);
    }
    return sum * 0.6F;
}

// Returns the height of the ridges, lowered into a basin and flattened into a clearing around the origin. Noise makes
// the edges of both irregular.
float height_at(const Terrain& terrain, float x, float z, float noise_z) {
    const auto frequency = static_cast<float>(terrain.frequency);
    const auto basin = static_cast<float>(terrain.basin);
    const auto clearing = static_cast<float>(terrain.clearing);
    const float hills = ridged_multifractal(x * frequency, z * frequency, noise_z, static_cast<int>(terrain.octaves));
    const float edge_noise = 0.22F * scalar::scalar_noise({x * frequency * 3, z * frequency * 3, noise_z - 3}) +
                             0.1F * scalar::scalar_noise({x * frequency * 9, z * frequency * 9, noise_z - 9});
    const float distance = std::sqrt(x * x + z * z);
    float height = hills;
    if (basin > 0) {
        const float basin_distance = distance * (1 + 0.6F * edge_noise) / basin;
        height = hills * (0.08F + 0.92F * smooth_ramp(basin_distance * 0.75F - 0.55F)) -
                 0.22F * (1 - smooth_ramp(basin_distance * 1.1F - 0.3F));
    }
    return clearing > 0 ? height * smooth_ramp((distance * (1 + 1.5F * edge_noise) / clearing - 1) * 0.3F) : height;
}

Grid generate_heights(const Terrain& terrain, std::int64_t seed) {
    const auto side = static_cast<std::size_t>(terrain.resolution) + 1;
    const float noise_z = 100 * scalar::random_unit(static_cast<std::uint32_t>(seed), 1);
    const auto coordinate = [&](std::size_t i, double extent) {
        return narrow((static_cast<double>(i) / static_cast<double>(side - 1) - 0.5) * extent);
    };
    Grid grid{.columns = side, .rows = side, .samples = std::vector<float>(side * side)};
    parallel_for(side, [&](std::size_t row) {
        for (std::size_t column = 0; column < side; ++column) {
            grid.samples[row * side + column] =
                height_at(terrain, coordinate(column, terrain.size.x), coordinate(row, terrain.size.z), noise_z);
        }
    });
    return grid;
}

using Parameters = std::tuple<std::int64_t, std::int64_t, std::int64_t, std::array<double, 5>>;

// Its budget is small, because dragging a slider makes a new terrain in every frame.
RecentCache<Parameters, Asset>& terrain_cache() {
    static RecentCache<Parameters, Asset> cache(std::size_t{64} << 20U);
    return cache;
}

}  // namespace

std::shared_ptr<const Asset> terrain_asset(const Terrain& terrain, std::int64_t seed) {
    const Parameters parameters(seed, terrain.resolution, terrain.octaves,
                                {terrain.size.x, terrain.size.z, terrain.frequency, terrain.basin, terrain.clearing});
    std::shared_ptr<const Asset> asset = terrain_cache().find(parameters).value;
    if (!asset) {
        asset = std::make_shared<const Asset>(grid_asset(generate_heights(terrain, seed)));
        terrain_cache().insert(parameters, asset, asset->bytes());
    }
    return asset;
}

void clear_terrain_cache() { terrain_cache().release(); }

}  // namespace mote
