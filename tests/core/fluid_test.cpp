// Tests of the fluid on the CPU: accuracy and stability over long runs, the rate of convergence, determinism, and
// errors. tests/conformance/fluid_test.cpp has the tests that run on every backend.
#include "support/fluid.hpp"
#include "base/machine.hpp"

#include <mote/mote.h>

#include <random>

#include "core/widths.hpp"
#include "io/npy.hpp"
#include "simulation/simulation.hpp"

namespace mote::test {
namespace {

// Compares the x velocity on the vertical centre line with Ghia et al.'s table, at a Reynolds number of 100.
TEST(Fluid, LidDrivenCavityMatchesGhia) {
    System system(load_effect(MOTE_SOURCE_DIR "/tests/data/cavity.toml"));
    system.seek(20);
    const FluidGrid grid = system.read_fluid();
    ASSERT_EQ(grid.cells, (std::array{128, 128, 1}));
    std::ifstream table(MOTE_SOURCE_DIR "/tests/data/cavity-re100.csv");
    int rows = 0;
    double max_error = 0;
    for (std::string line; std::getline(table, line);) {
        if (line.starts_with("0.")) {
            const double height = std::stod(line) * 128 - 0.5;
            const auto below = static_cast<std::size_t>(height);
            const double u = glm::mix<double>(grid.velocity[0][below * 129 + 64],
                                              grid.velocity[0][below * 129 + 129 + 64], height - std::floor(height));
            max_error = std::max(max_error, std::abs(u - std::stod(line.substr(line.find(',') + 1))));
            ++rows;
        }
    }
    RecordProperty("worst", std::to_string(max_error));
    EXPECT_LT(max_error, 0.02);
    EXPECT_EQ(rows, 15);
}

TEST(Fluid, TracersStayEvenlySpreadForAMinute) {
    for (const int depth : {0, 2}) {
        for (const std::string& sides : {all_sides("periodic"), all_sides("wall")}) {
            System system(parse_effect(fmt::format(
                R"toml(emitter = [{{ count = 40_000, lifetime = inf, shape = {{ type = 'box', size = [2, 2, {0}] }} }}]
                [fluid]
                size = [2, 2, {0}]
                resolution = {1}
                vorticity = 0.5
                drag = 0.2
                {2}source = [{{ position = 'vec3(0.6 * cos(time), 0.5 * sin(0.7 * time), 0)', velocity = 'vec3(-sin(time), cos(time), 0)', radius = 0.4, turbulence = 0.4 }}])toml",
                depth, depth == 0 ? 64 : 24, sides)));
            system.seek(60);
            const std::vector<Particle> all = system.read().particles;
            const int side = depth == 0 ? 27 : 9;
            std::array<double, 729> bins{};
            for (const Particle& p : all) {
                ASSERT_LE(glm::length(glm::max(glm::abs(position(p)) - 1.0, 0.0)), 1e-6);
                const glm::ivec3 bin = glm::min(glm::ivec3((position(p) + 1.0) * (side / 2.0)), side - 1);
                const int index = bin.x + side * bin.y + (depth == 0 ? 0 : side * side * bin.z);
                ++bins.at(static_cast<std::size_t>(index));
            }
            // For uniformly random points, chi-squared divided by its 728 degrees of freedom is 1 +- 0.05.
            constexpr double expected_per_bin = 40'000.0 / 729;
            const double chi_squared = std::accumulate(bins.begin(), bins.end(), 0.0, [&](double sum, double n) {
                return sum + (n - expected_per_bin) * (n - expected_per_bin) / expected_per_bin;
            });
            EXPECT_LT(chi_squared / 728, 1.25) << depth << sides;
            EXPECT_GT(mean(all, [](const Particle& p) { return glm::length(velocity(p)); }), 0.1);
        }
    }
}

TEST(Fluid, ViolentStirringNeverBlowsUp) {
    std::mt19937 random(1);  // NOLINT(cert-msc32-c, cert-msc51-cpp)
    const auto random_within = [&](double scale) { return scale * (static_cast<double>(random() % 2001) / 1000 - 1); };
    for (const char* size : {"[2, 2, 0]\nsurface = { enabled = true, wave_speed = 1e3, damping = 0 }", "[2, 2, 1]"}) {
        for (const char* kind : {"wall", "open", "periodic"}) {
            System system(parse_effect(fmt::format(R"toml(emitter = [{{ count = 200, shape.type = 'sphere' }}]
                collider = [{{ type = 'box', position = 'vec3(3 * sin(40 * time), 0, 0)', size = [0.3, 3, 3] }}]
                [fluid]
                resolution = 21
                vorticity = 1000
                lift = 1e6
                viscosity = 'time > 4 ? 1e9 : 0'
                size = {}
                {})toml",
                                                   size, all_sides(kind))));
            for (int step = 0; step < 250; ++step) {
                system.stir({{random_within(1), random_within(1), 0},
                             0.5,
                             1,
                             Vec3{random_within(1e9), random_within(1e3), random_within(10)},
                             1e9,
                             random_within(1e9)});
                system.step();
            }
            const FluidGrid grid = system.read_fluid();
            // Before each projection, speeds are clamped to the box's width per step, which is 2 * 60 units/s.
            EXPECT_LT(std::max(max_abs(grid.velocity[0]), max_abs(grid.velocity[1])), 20 * 2 * 60) << size << kind;
            EXPECT_LE(max_abs(grid.density), 1.001e9);
            EXPECT_LT(max_abs(grid.height), 1e9);
            EXPECT_LT(max_of(system.read().particles, [](const Particle& p) { return glm::length(position(p)); }), 1e4);
        }
    }
}

TEST(Fluid, EachCycleCutsTheResidualFivefold) {
    for (const auto& [resolution, depth] : {std::pair(8, 0),
                                            {64, 0},
                                            {100, 0},
                                            {129, 0},
                                            {511, 0},
                                            {1025, 0},
                                            {7, 1},
                                            {32, 1},
                                            {50, 1},
                                            {65, 1},
                                            {189, 0},
                                            {2049, 0}}) {
        for (const std::string& boundaries : {all_sides("wall"), all_sides("periodic"), all_sides("open"),
                                              std::string("[[collider]]\ntype = 'sphere'\nradius = 0.1")}) {
            System system(parse_effect(
                fmt::format("[fluid]\nsize = [1, 1, {}]\nresolution = {}\n{}", depth, resolution, boundaries)));
            system.stir({{-0.25, -0.2, 0}, 0.2, 1, Vec3{1, 0.5, 0.2}});
            system.step();
            const std::vector<float> residuals = system.simulation().fluid()->residuals();
            ASSERT_GE(residuals.size(), 3);
            EXPECT_LT(residuals.back(), residuals.front() / 1000) << resolution << " " << depth << boundaries;
            // With an obstacle, skip the first cycle. It leaves a spike at the obstacle's rim, which on a fine grid is
            // the largest residual.
            for (std::size_t i = system.effect().colliders.empty() ? 1 : 2; i < residuals.size(); ++i) {
                EXPECT_LT(residuals[i], residuals[i - 1] / 5) << resolution << " " << depth << boundaries;
            }
        }
    }
}

TEST(Fluid, BitsDependOnNeitherThreadsNorVectorWidth) {
    for (const char* size :
         {"[2, 2, 0]\nresolution = 181\nsurface = { enabled = true, chop = 0.1 }", "[2, 1.5, 1]\nresolution = 45"}) {
        const auto outcome = [&](int threads) {
            System system(
                parse_effect(fmt::format(
                    R"toml(emitter = [{{ count = 40_001, shape.type = 'sphere', shadow_color = [0, 0, 0], blend = 'alpha', size = 0.1 }}]
                collider = [{{ type = 'box', size = [0.01, 1.2, 3], position = 'vec3(0.3 + time, -0.3, 0)' }}]
                [fluid]
                size = {}
                vorticity = 2
                viscosity = 0.01
                sides = {{ left = 'periodic', right = 'periodic', top = 'open' }}
                source = [{{ position = [-0.9, 0, 0], radius = 0.4, velocity = [-6, 1, 0], density = 1, temperature = 1, turbulence = 1 }}])toml",
                    size)),
                {.threads = threads});
            Renderer renderer(
                {.width = 97,
                 .height = 161,
                 .renderer = system.effect().fluid->surface.enabled ? RendererKind::splat : RendererKind::automatic,
                 .threads = threads});
            renderer.draw_at(system, 0.15);
            return std::tuple(system.read_fluid(), system.read().particles, renderer.image().rgba);
        };
        const auto expected = outcome(1);
        at_every_width([&] { return outcome(0) == expected; });
    }
}

TEST(Fluid, ErrorsNameTheInvalidInput) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"[fluid]\nresolution = 2000", "e.toml:2: fluid.resolution: 2000 x 2000 x 2000 cells do not fit in memory"},
        {"[fluid]\nsize = [1, 0, 1]", "a 2D fluid has z = 0"},
        {"[fluid]\nsides.left = 'periodic'", "fluid.sides.left: 'right' must be periodic too"},
        {"[fluid]\nsides.top = 'open'\nwall_velocity.top = [1, 0, 0]",
         "e.toml:3: fluid.wall_velocity.top: that side is not a wall"},
        {"[fluid]\nsurface.enabled = true", "only a 2D fluid"},
        {"[[fluid.source]]\nradus = 1", "e.toml:2: fluid.source[0].radus: unknown key; did you mean 'radius'?"},
        {"[[fluid.source]]\nease = 'tme'", "fluid.source[0].ease: column 1: unknown name"},
        {"[[fluid]]", "a table written [fluid]"},
        {"emitter = [{ count = 1 }]\nforce = [{ type = 'fluid' }]", "force[0].type: the effect has no [fluid]"},
        {"fluid = {}\nemitter = [{ count = 1, shadow_color = '#000', birth.color = 'position' }]",
         "cannot also come from birth.color"}};
    for (const auto& [toml, message] : cases) {
        EXPECT_THAT(input_error([&, &text = toml] { check_effect(parse_effect(text, "e.toml")); }), HasSubstr(message));
    }
    System system(parse_effect("fluid.resolution = 4"));
    const FluidGrid rest = system.read_fluid();
    FluidGrid grid = rest;
    grid.velocity[0][0] = 1;
    grid.density[3] = NAN;
    EXPECT_THAT(input_error([&] { system.load_fluid(grid); }), HasSubstr("density holds a value that is not finite"));
    grid.density.resize(2);
    EXPECT_THAT(input_error([&] { system.load_fluid(grid); }), HasSubstr("has 2 samples, and needs 64"));
    EXPECT_THAT(input_error([&] { system.stir({.radius = NAN}); }), HasSubstr("a radius above 0"));
    EXPECT_TRUE(system.read_fluid() == rest);
}

TEST(Fluid, AGridTooLargeForMemoryIsRefusedBeforeAllocation) {
    const Effect effect = parse_effect("fluid.resolution = 780\ncollider = [{ type = 'plane' }]");
    ASSERT_GT(fluid_bytes(effect), 80e9);
    if (available_memory() > std::size_t{80} << 30U) {
        GTEST_SKIP() << "this machine has room for it";
    }
    System system(parse_effect("fluid.resolution = 4"));
    EXPECT_THAT(error_message([&] { system.set_effect(effect); }), HasSubstr("of memory available"));
    EXPECT_EQ(system.read_fluid().cells[0], 4);
}

TEST(Fluid, TheCApiStirsAndReadsTheFluid) {
    mote_effect* effect = mote_effect_parse("fluid = { size = [3, 3, 0], resolution = 3 }", nullptr, nullptr);
    mote_system* system = mote_system_create_cpu(effect, 0);
    const std::array<double, 3> centre{1, 0, 0};
    const double amount = 4;
    std::array<float, 9> density{};
    mote_fluid fluid{.density = density.data()};
    EXPECT_EQ(mote_stir(system, centre.data(), 1, 0.5, nullptr, &amount, nullptr), MOTE_OK);
    EXPECT_EQ(mote_advance(system, 1.0 / 60), MOTE_OK);
    EXPECT_EQ(mote_read_fluid(system, &fluid), MOTE_OK);
    EXPECT_THAT(fluid.cells, ::testing::ElementsAre(3, 3, 1));
    EXPECT_THAT(density, ::testing::ElementsAre(0, 0, 0, 0, 0, 2, 0, 0, 0));
    mote_system_destroy(system);
    mote_effect_destroy(effect);
}

TEST(Fluid, SaveGridWritesCellCentredValues) {
    System system(parse_effect("fluid = { size = [5, 4, 3], resolution = 5 }"));
    FluidGrid grid = system.read_fluid();
    grid.velocity[1][(2 * 5 + 3) * 5 + 1] = 8;
    grid.density[(2 * 4 + 3) * 5 + 1] = 7;
    const TempFolder folder;
    save_grid(grid, folder / "g.npy");
    const std::string bytes = folder.read("g.npy");
    const NpyArray array = parse_npy(bytes);
    EXPECT_THAT(array.shape, ::testing::ElementsAre(3, 4, 5));
    std::map<std::string, double> cell;
    for (const NpyArray::Column& column : array.columns) {
        cell[column.name] = array.as_double((2 * 4 + 3) * 5 + 1, column);
    }
    EXPECT_EQ(
        cell,
        (std::map<std::string, double>{
            {"vx", 0}, {"vy", 4}, {"vz", 0}, {"density", 7}, {"temperature", 0}, {"pressure", 0}, {"divergence", -8}}));
}

}  // namespace
}  // namespace mote::test
