// Tests thick fluids against the closed forms of slow viscous flow.
#include <numbers>

#include "support/fluid.hpp"

namespace mote::test {
namespace {

// A force of sin(k x) along y drives a steady flow of sin(k x) / (viscosity k^2).
TEST_P(Conformance, AThickFluidsSpeedFallsWithItsViscosity) {
    for (const double viscosity : {10.0, 1e3, 1e6, 1e9}) {
        System system = make(fmt::format(
            "[fluid]\nsize = [2, 0.25, 0]\nresolution = 16\nviscosity = {}\nsides = {{ top = 'periodic', bottom = "
            "'periodic' }}",
            viscosity));
        FluidGrid grid = system.read_fluid();
        constexpr double k = std::numbers::pi / 2;
        for (std::size_t i = 0; i < grid.temperature.size(); ++i) {
            grid.temperature[i] = static_cast<float>(std::sin(k * (static_cast<double>(i % 16) + 0.5) / 8));
        }
        system.load_fluid(grid);
        system.step(viscosity < 100 ? 15 : 2);
        EXPECT_NEAR(max_abs(system.read_fluid().velocity[1]) * viscosity * k * k, 1, 0.02) << viscosity;
    }
}

TEST_P(Conformance, AThickFluidFlowsDownAChannelInPoiseuillesParabola) {
    System system = make(
        "[fluid]\nsize = [3, 1, 0]\nresolution = 30\nviscosity = 1e4\nwall_velocity.left = [1, 0, 0]\nsides.right = "
        "'open'");
    system.step(15);
    const std::vector<float> u = system.read_fluid().velocity[0];
    for (std::size_t row = 0; row < 10; ++row) {
        const double y = (static_cast<double>(row) + 0.5) / 10;
        EXPECT_NEAR(u[row * 31 + 20], 6 * y * (1 - y), 0.03) << row;
    }
}

TEST_P(Conformance, AThickFluidRestsUnderItsOwnWeight) {
    System system = make("[fluid]\nresolution = 6\nviscosity = 100\nweight = 10");
    FluidGrid grid = system.read_fluid();
    std::ranges::fill(grid.density, 1.0F);
    system.load_fluid(grid);
    system.step(3);
    EXPECT_LT(max_abs(system.read_fluid().velocity[1]), 1e-5);
}

TEST_P(Conformance, AThickFluidKeepsItsMomentumWithNothingToRubOn) {
    System system = make("[fluid]\nsize = [2, 2, 0]\nresolution = 8\nviscosity = 1e6\n" + all_sides("periodic"));
    FluidGrid grid = system.read_fluid();
    std::fill_n(grid.velocity[0].begin(), 2 * 9, 4.0F);
    system.load_fluid(grid);
    system.step();
    EXPECT_THAT(system.read_fluid().velocity[0], ::testing::Each(::testing::FloatNear(1, 1e-3F)));
}

TEST_P(Conformance, AThickFluidCarriesOnAcrossABackendSwitch) {
    System system = make("[fluid]\nsize = [1, 1, 0]\nresolution = 10\nviscosity = 100\nwall_velocity.top = [1, 0, 0]");
    system.step(20);
    const FluidGrid steady = system.read_fluid();
    switch_backend(system, {BackendKind::cpu});
    system.step();
    EXPECT_THAT(system.read_fluid().velocity[0], ::testing::Pointwise(::testing::FloatNear(2e-3F), steady.velocity[0]));
}

}  // namespace
}  // namespace mote::test
