// Tests how a fluid carries density and heat, and what it starts with.
#include <random>

#include "support/fluid.hpp"

namespace mote::test {
namespace {

using ::testing::Each;
using ::testing::FloatNear;
using ::testing::Pointwise;

// Makes a fluid with no open side, whose source stops giving density and heat after a tenth of a second.
std::string random_closed_fluid(unsigned seed) {
    std::mt19937 random(seed);
    const auto between = [&](double low, double high) {
        return low + (high - low) * static_cast<double>(random() % 1001) / 1000;
    };
    const bool flat = seed % 2 == 0;
    const std::array obstacles{"", "type = 'sphere', radius = 0.35", "type = 'box', size = [0.01, 0.9, 0.9]",
                               "type = 'box', size = [1, 0.3, 0.5], rotation = 'vec3(0, 0, 300 * time)'"};
    const std::array sides{"wall", "periodic", "slip"};
    const std::array drawn{between(15, 120), between(1, 2),  flat ? between(12, 24) : between(7, 10),
                           between(0, 8),    between(0, 20), between(0.5, 1.3),
                           between(2, 20)};
    std::string toml =
        fmt::format(R"toml(step_rate = {:.0f}
        [fluid]
        size = [2, {}, {}]
        resolution = {:.0f}
        vorticity = {}
        lift = 6
        {}source = [{{ position = [0.1, -0.3, 0], radius = 0.6, ease = 'time < 0.1 ? 20 : 0', density = 1, temperature = 2 }},
                    {{ radius = 0.8, swirl = 3, turbulence = {} }}]
        )toml",
                    drawn[0], drawn[1], flat ? 0 : 2, drawn[2], drawn[3], all_sides(sides.at(seed % 3)), drawn[4]);
    if (const std::string_view obstacle = obstacles.at(seed / 2 % 4); !obstacle.empty()) {
        toml = fmt::format("collider = [{{ {}, position = 'vec3({} * sin({} * time), 0.2 * cos(5 * time), 0)' }}]\n{}",
                           obstacle, drawn[5], drawn[6], toml);
    }
    return toml;
}

TEST_P(Conformance, AnyClosedFluidConservesDensityAndHeat) {
    for (unsigned seed = 0; seed < 12; ++seed) {
        const std::string toml = random_closed_fluid(seed);
        System system = make(toml);
        system.seek(0.2);
        const FluidGrid before = system.read_fluid();
        system.step(20);
        const FluidGrid after = system.read_fluid();
        ASSERT_GT(sum_of(before.density), 1) << toml;
        EXPECT_NE(after.density, before.density) << toml;
        EXPECT_NEAR(sum_of(after.density) / sum_of(before.density), 1, 1e-5) << toml;
        EXPECT_NEAR(sum_of(after.temperature) / sum_of(before.temperature), 1, 1e-5) << toml;
        EXPECT_GE(std::ranges::min(after.density), 0) << toml;
        if (system.effect().colliders.empty()) {
            EXPECT_LE(max_abs(after.density), max_abs(before.density) * 1.01) << toml;
        }
    }
}

// Conservation must be local. If it were not, a stirred blob would change one that it never meets.
TEST_P(Conformance, EachSideOfAWallKeepsItsOwnSmoke) {
    System system = make(R"toml(collider = [{ type = 'box', size = [0.01, 9, 9], position = [0.03, 0, 0] }]
        [fluid]
        size = [2, 1, 0]
        resolution = 24
        vorticity = 5
        source = [{ position = [-0.5, 0, 0], radius = 0.4, swirl = 8, turbulence = 8 }])toml");
    system.stir({.position = {-0.4, 0.1, 0}, .radius = 0.3, .density = 1});
    system.stir({.position = {0.6, 0, 0}, .radius = 0.3, .density = 3});
    const auto halves = [&] {
        const std::vector<float> density = system.read_fluid().density;
        glm::dvec2 sums(0);
        for (std::size_t i = 0; i < density.size(); ++i) {
            sums[i % 24 < 12 ? 0 : 1] += density[i];
        }
        return sums;
    };
    system.step();
    const glm::dvec2 before = halves();
    system.step(30);
    EXPECT_LT(glm::length(halves() / before - 1.0), 1e-5);
}

TEST_P(Conformance, EvenSmokeStaysEvenInAViolentFlow) {
    for (const char* size : {"[2, 2, 0]\nresolution = 19", "[2, 2, 2]\nresolution = 8"}) {
        System system = make(fmt::format(
            "[fluid]\nsize = {}\nsource = [{{ radius = 0.7, swirl = 40, turbulence = 40, ease = 60 }}]", size));
        FluidGrid grid = system.read_fluid();
        std::ranges::fill(grid.density, 1.0F);
        system.load_fluid(grid);
        system.step(10);
        grid = system.read_fluid();
        EXPECT_GT(max_abs(grid.velocity[0]) / 60 / grid.cell_size, 1) << size;
        EXPECT_THAT(grid.density, Each(FloatNear(1, 0.01F))) << size;
    }
}

// The wind crosses three cells along x and two along y in each step, so after eight steps the pattern is back.
TEST_P(Conformance, AFastWindCarriesSmokeExactlyAsFarAsItBlows) {
    System system = make("[fluid]\nsize = [24, 16, 0]\nresolution = 24\n" + all_sides("periodic"));
    FluidGrid grid = system.read_fluid();
    std::ranges::fill(grid.velocity[0], -180.0F);
    std::ranges::fill(grid.velocity[1], 120.0F);
    grid.density[0] = 1;
    system.load_fluid(grid);
    system.step();
    EXPECT_NEAR(system.read_fluid().density[2 * 24 + 21], 1, 1e-5);
    system.step(7);
    EXPECT_THAT(system.read_fluid().density, Pointwise(FloatNear(1e-5F), grid.density));
}

TEST_P(Conformance, AMovingWallPushesSmokeAheadOfItAndHoldsNone) {
    System system = make(R"toml(collider = [{ type = 'box', size = [0.01, 9, 9], position = 'vec3(time - 0.47, 0, 0)' }]
        fluid = { size = [2, 0.4, 0], resolution = 20, sides = { left = 'periodic', right = 'periodic', top = 'slip', bottom = 'slip' } })toml");
    system.stir({.position = {-0.25, 0, 0}, .radius = 0.2, .density = 1});
    system.step();
    const double amount = sum_of(system.read_fluid().density);
    system.seek(0.5);
    const std::vector<float> density = system.read_fluid().density;
    EXPECT_NEAR(sum_of(density) / amount, 1, 1e-5);
    // The wall has reached the eleventh column.
    for (std::size_t i = 0; i < density.size(); ++i) {
        if (i % 20 <= 10) {
            EXPECT_LT(density[i], 1e-6) << i;
        }
    }
}

TEST_P(Conformance, SmokeThatIsLoadedIntoAnObstacleIsLeftOut) {
    System system =
        make("collider = [{ type = 'sphere', radius = 0.4 }]\nfluid = { size = [2, 2, 0], resolution = 12 }");
    FluidGrid grid = system.read_fluid();
    std::ranges::fill(grid.density, 1.0F);
    system.load_fluid(grid);
    system.step();
    grid = system.read_fluid();
    EXPECT_EQ(grid.density[6 * 12 + 6], 0);
    EXPECT_EQ(max_abs(grid.density), 1);
}

TEST_P(Conformance, AFluidsFirstFrameShowsItsSources) {
    System system = make(R"toml(parameters.heat = 1
        emitter = [{ count = 1, heat_color = [[0, [0, 0, 0]], [1, [1, 1, 1]]] }]
        fluid = { resolution = 5, lift = 0, source = [{ radius = 0.6, density = 2, temperature = 'heat' }] })toml");
    constexpr std::size_t centre = 62;
    EXPECT_NEAR(system.read_fluid().density[centre], 2, 0.02);
    EXPECT_NEAR(system.read({.looks = true}).looks.at(0).color[0], 1, 0.01);
    // Having been looked at, the fluid still starts from the values that its first step finds.
    system.set_parameter("heat", 0.5);
    system.step();
    EXPECT_NEAR(system.read_fluid().temperature[centre], 0.5, 0.005);
    system.reset();
    switch_backend(system, {BackendKind::cpu});
    EXPECT_NEAR(system.read_fluid().density[centre], 2, 0.02);
}

}  // namespace
}  // namespace mote::test
