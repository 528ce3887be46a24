// Tests the fluid solver against closed forms and published results, and how particles respond to a fluid.
#include <fmt/format.h>

#include <numbers>

#include "support/fluid.hpp"

namespace mote::test {
namespace {

using std::numbers::pi;

// Calls visit(location, velocity) for each cell face that is normal to an axis. The location is measured in cells.
template <class Visit>
void for_each_face(FluidGrid& grid, std::size_t axis, Visit visit) {
    const int columns = grid.cells[0] + (axis == 0 ? 1 : 0);
    const int rows = grid.cells[1] + (axis == 1 ? 1 : 0);
    for (int i = 0; i < std::ssize(grid.velocity.at(axis)); ++i) {
        const glm::ivec3 index(i % columns, i / columns % rows, i / columns / rows);
        dvec3 location = dvec3(index) + 0.5;
        location[static_cast<int>(axis)] -= 0.5;
        visit(location, grid.velocity.at(axis)[static_cast<std::size_t>(i)]);
    }
}

// Computes the largest absolute divergence of any cell from the face velocities, independently of the solver.
double largest_divergence(FluidGrid grid) {
    const glm::ivec3 cells(grid.cells[0], grid.cells[1], grid.cells[2]);
    std::vector<float> outflow(grid.density.size());
    for (std::size_t axis = 0; axis < 3; ++axis) {
        for_each_face(grid, axis, [&](const dvec3& location, float value) {
            for (const int side : {0, 1}) {
                glm::ivec3 cell(location);
                cell[static_cast<int>(axis)] -= side;
                if (const int along = cell[static_cast<int>(axis)]; along >= 0 && along < grid.cells.at(axis)) {
                    const int index = (cell.z * cells.y + cell.y) * cells.x + cell.x;
                    outflow[static_cast<std::size_t>(index)] += side == 0 ? -value : value;
                }
            }
        });
    }
    return max_abs(outflow) / grid.cell_size;
}

TEST_P(Conformance, ProjectionCutsDivergenceAThousandfoldOnAnyGrid) {
    const std::vector<std::string> boundaries{
        "", all_sides("periodic"), all_sides("open"), "sides = { top = 'open', left = 'slip' }",
        "[[collider]]\ntype = 'box'\nsize = [0.001, 0.6, 2]\nposition = [0.2, -0.2, 0]"};
    for (const std::string grid : {"size = [1, 1, 0]\nresolution = 64", "size = [1, 0.73, 0]\nresolution = 67",
                                   "size = [1, 0.2, 0]\nresolution = 5", "size = [0.8, 1, 0.6]\nresolution = 17",
                                   "size = [1, 1, 0.01]\nresolution = 20"}) {
        for (const std::string& boundary : boundaries) {
            System system = make(fmt::format("[fluid]\n{}\n{}", grid, boundary));
            system.stir({{-0.2, -0.05, 0}, 0.25, 1, Vec3{1, 0.5, 0.2}});
            system.step();
            const FluidGrid after = system.read_fluid();
            // The stir's velocity falls by about 1 over its radius of 0.25, which sets the initial divergence.
            EXPECT_GT(after.divergence_before, 2) << grid << boundary;
            EXPECT_LT(largest_divergence(after), after.divergence_before / 1000) << grid << boundary;
        }
    }
}

// On CUDA these grids need many blocks. The last grid is so long that rounding errors in its pressure leave a
// divergence that must be projected again.
TEST_P(Conformance, ProjectionConvergesInOneStepOnLargerGrids) {
    const std::string wall = "\n[[collider]]\ntype = 'box'\nsize = [0.001, 0.6, 2]\nposition = [0.2, -0.2, 0]";
    for (const std::string& grid :
         {"size = [1, 1, 0]\nresolution = 150" + wall, "size = [1, 1, 1]\nresolution = 35\n" + all_sides("periodic"),
          "size = [1, 1, 1]\nresolution = 20" + wall, std::string("size = [1, 0.002, 0]\nresolution = 3000")}) {
        System system = make("[fluid]\n" + grid);
        system.stir({{-0.2, 0, 0}, 0.25, 1, Vec3{1, 0, 0}});
        system.step();
        const FluidGrid after = system.read_fluid();
        EXPECT_GT(after.divergence_before, 2) << grid;
        EXPECT_LT(after.divergence_after, after.divergence_before / 1000) << grid;
        EXPECT_LT(largest_divergence(after), after.divergence_before / 1000) << grid;
        EXPECT_GE(after.cycles, 2) << grid;
    }
}

TEST_P(Conformance, CompressedFluidWithNoOutletStaysStable) {
    System system = make(
        "collider = [{ type = 'plane', position = 'vec3(0, time - 0.9, 0)' }]\nfluid = { size = [2, 2, 0], resolution "
        "= "
        "70 }");
    system.step(3);
    const FluidGrid grid = system.read_fluid();
    EXPECT_GT(grid.divergence_after, grid.divergence_before / 1000);
    EXPECT_LT(max_abs(grid.velocity[1]), 2);
    EXPECT_EQ(max_abs(grid.pressure), 0);
}

TEST_P(Conformance, ATaylorGreenVortexDecaysAtItsRate) {
    constexpr double viscosity = 0.1;
    System system = make(fmt::format("[fluid]\nsize = [{0}, {0}, 0]\nresolution = 48\nviscosity = {1}\n{2}", 2 * pi,
                                     viscosity, all_sides("periodic")));
    FluidGrid grid = system.read_fluid();
    const auto exact = [&](std::size_t axis, const dvec3& cells) {
        const dvec3 p = cells * grid.cell_size;
        return axis == 0 ? 0.5 * std::sin(p.x) * std::cos(p.y) : -0.5 * std::cos(p.x) * std::sin(p.y);
    };
    for (const std::size_t axis : {0U, 1U}) {
        for_each_face(grid, axis,
                      [&](const dvec3& location, float& value) { value = static_cast<float>(exact(axis, location)); });
    }
    system.load_fluid(grid);
    system.seek(2);
    grid = system.read_fluid();
    double along = 0;
    double norm = 0;
    for_each_face(grid, 0, [&](const dvec3& location, float value) {
        ASSERT_NEAR(value, exact(0, location) * std::exp(-4 * viscosity), 0.005);
        along += value * exact(0, location);
        norm += exact(0, location) * exact(0, location);
    });
    EXPECT_NEAR(-std::log(along / norm) / 2, 2 * viscosity, 0.02 * 2 * viscosity);
}

// A steady wind carries one pulse of density once around a periodic grid. A first-order scheme would leave the pulse a
// third as high.
TEST_P(Conformance, AdvectionKeepsAPeakAndMakesNoNewOne) {
    System system = make("[fluid]\nsize = [2, 0.5, 0]\nresolution = 96\n" + all_sides("periodic"));
    system.stir({.radius = 0.2, .density = 1});
    system.step();
    FluidGrid grid = system.read_fluid();
    std::ranges::fill(grid.velocity[0], 0.8F);
    system.load_fluid(grid);
    system.step(150);
    const std::vector<float> later = system.read_fluid().density;
    EXPECT_LE(max_abs(later), max_abs(grid.density));
    EXPECT_GE(std::ranges::min(later), 0);
    EXPECT_THAT(later, ::testing::Pointwise(::testing::FloatNear(0.16F), grid.density));
}

TEST_P(Conformance, BuoyancyCoolingAndDissipationFollowTheirFormulas) {
    System system =
        make("[fluid]\nresolution = 5\nweight = 2\nlift = 0.5\nambient = 20\ncooling = 1\ndissipation = 2\n" +
             all_sides("periodic"));
    FluidGrid grid = system.read_fluid();
    EXPECT_THAT(grid.temperature, ::testing::Each(20));
    std::ranges::fill(grid.density, 0.5F);
    std::ranges::fill(grid.temperature, 30.0F);
    system.load_fluid(grid);
    system.step();
    EXPECT_THAT(system.read_fluid().velocity[1],
                ::testing::Each(::testing::FloatNear((-2 * 0.5F + 0.5F * 10) / 60, 1e-6F)));
    system.step(59);
    grid = system.read_fluid();
    EXPECT_THAT(grid.density, ::testing::Each(::testing::FloatNear(0.5F * std::exp(-2.0F), 1e-5F)));
    EXPECT_THAT(grid.temperature, ::testing::Each(::testing::FloatNear(20 + 10 * std::exp(-1.0F), 1e-3F)));
}

TEST_P(Conformance, AUniformFlowCarriesTracersAndDragsEasedParticles) {
    System system = make(
        R"(emitter = [{ name = 'dust', count = 1, lifetime = inf }, { name = 'seed', count = 1, lifetime = inf }, { count = 1, lifetime = inf }]
        force = [{ type = 'fluid', emitters = ['dust'] }, { type = 'fluid', ease = 2, emitters = ['seed'] }]
        [fluid]
        size = [4, 1, 1]
        resolution = 16
        rotation = [0, 0, 90]
        sides = { right = 'open', bottom = 'slip', top = 'slip', back = 'slip', front = 'slip' }
        wall_velocity.left = [0.5, 0, 0])");
    system.seek(1);
    const std::vector<Particle> all = system.read().particles;
    EXPECT_TRUE(near(position(all.at(0)), {0, 0.5, 0}, 2e-3));
    EXPECT_TRUE(near(velocity(all.at(1)), {0, 0.5 * (1 - std::exp(-2)), 0}, 2e-3));
    EXPECT_TRUE(near(position(all.at(2)), {0, 0, 0}, 0));
}

TEST_P(Conformance, NeitherFluidNorTracersCrossAnObstacle) {
    for (const char* obstacle :
         {"type = 'box', size = [0.001, 9, 9], rotation = [0, 0, 20]", "type = 'plane', normal = [-1, -0.364, 0]"}) {
        System system = make(fmt::format(R"toml(collider = [{{ {} }}]
            emitter = [{{ count = 500, lifetime = inf, position = [-0.6, 0, 0], shape = {{ type = 'box', size = [0.4, 1, 0] }} }}]
            [fluid]
            size = [2, 2, 0]
            resolution = 30
            source = [{{ position = [-0.6, 0, 0], radius = 0.35, velocity = [40, 0, 0], turbulence = 10, density = 1, ease = 100 }}])toml",
                                         obstacle));
        system.seek(1);
        const dvec3 normal(std::cos(pi / 9), std::sin(pi / 9), 0);
        EXPECT_LT(max_of(system.read().particles, [&](const Particle& p) { return glm::dot(position(p), normal); }),
                  1e-4);
        FluidGrid grid = system.read_fluid();
        EXPECT_GT(max_abs(grid.velocity[1]), 5);
        for_each_face(grid, 1, [&](const dvec3& location, float value) {
            if (glm::dot(location - 15.0, normal) > 0.5 && location.y < 30) {
                ASSERT_NEAR(value, 0, 0.05) << obstacle;
                ASSERT_EQ(grid.density[static_cast<std::size_t>(location.y * 30 + location.x)], 0);
            }
        });
    }
}

TEST_P(Conformance, AMovingObstaclePushesTheFluid) {
    System system = make(
        "collider = [{ type = 'sphere', radius = 0.3, position = 'vec3(time - 0.25, 0, 0)' }]\nfluid = { size = [2, 2, "
        "0], resolution = 32 }");
    system.seek(0.25);
    const std::vector<float> u = system.read_fluid().velocity[0];
    EXPECT_NEAR(u[16 * 33 + 16], 1, 1e-3);
    EXPECT_GT(u[16 * 33 + 23], 0.2);
    EXPECT_LT(u[24 * 33 + 16], -0.2);
}

// A rising plume that uses most of the fluid's features at once.
const char* const plume_effect =
    R"toml(emitter = [{ count = 300, lifetime = 5, shape.type = 'sphere', heat_color = [[0, [0, 0, 1]], [1, [1, 0, 0]]], shadow_color = [0.1, 0.1, 0.1] }]
    collider = [{ type = 'terrain', resolution = 8, position = [0, -1, 0], size = [2, 0.3, 2] }]
    [fluid]
    resolution = 13
    vorticity = 1
    viscosity = 0.5
    lift = 4
    sides.top = 'open'
    source = [{ position = [0, -0.4, 0], radius = 0.5, density = 1, temperature = 1, swirl = 1, turbulence = 0.5, flicker = 1 }])toml";

TEST_P(Conformance, FluidsAgreeWithTheCpuAcrossABackendSwitch) {
    System system = make(plume_effect);
    System reference(parse_effect(plume_effect));
    system.step(15);
    switch_backend(system, {BackendKind::cpu});
    system.step(5);
    reference.step(20);
    const FluidGrid grid = system.read_fluid();
    EXPECT_GT(max_abs(grid.velocity[1]), 0.05);
    EXPECT_THAT(grid.velocity[1],
                ::testing::Pointwise(::testing::FloatNear(1e-3F), reference.read_fluid().velocity[1]));
    EXPECT_THAT(grid.density, ::testing::Pointwise(::testing::FloatNear(1e-3F), reference.read_fluid().density));
    const Particles found = system.read();
    const Particles expected = reference.read();
    ASSERT_EQ(found.particles.size(), expected.particles.size());
    std::size_t close = 0;
    for (std::size_t i = 0; i < found.particles.size(); ++i) {
        close += near(position(found.particles[i]), position(expected.particles[i]), 1e-3) ? 1U : 0U;
    }
    EXPECT_GE(close, 297);
}

TEST_P(Conformance, FluidHeatAndShadowTintParticles) {
    System system = make(
        R"(emitter = [{ count = 200, shape = { type = 'box', size = [1.8, 1, 1] }, heat_color = [[0, [0, 1, 0]], [1, [1, 1, 0]]], shadow_color = [1, 0, 1] }]
        fluid = { resolution = 20, lift = 0, light = [1, 0, 0], absorption = 2 })");
    FluidGrid grid = system.read_fluid();
    std::ranges::fill(grid.density, 0.5F);
    std::ranges::fill(grid.temperature, 0.25F);
    system.load_fluid(grid);
    system.step();
    const Particles all = system.read({.looks = true});
    ASSERT_EQ(all.looks.size(), 200);
    for (std::size_t i = 0; i < all.looks.size(); ++i) {
        const double depth = 1 - all.particles[i].position[0];
        ASSERT_TRUE(
            near(vec(all.looks[i].color), {0.25, 0.8 * std::exp(-depth) + 0.2 * std::exp(-depth / 5), 0}, 0.005));
    }
}

TEST_P(Conformance, AnEddyDimplesTheSurfaceAndTheNormalsFollow) {
    System system = make(
        "[fluid]\nsize = [2, 2, 0]\nresolution = 32\nsurface = { enabled = true, wave_speed = 2, damping = 8 }\nsource "
        "= [{ radius = 0.6, swirl = 2 }]");
    system.seek(1.5);
    const FluidGrid grid = system.read_fluid();
    constexpr std::size_t middle = 16 * 32 + 16;
    const double dip = grid.height[middle] - grid.height[middle + 12];
    EXPECT_LT(dip, -0.01);
    EXPECT_NEAR(dip, (grid.pressure[middle] - grid.pressure[middle + 12]) / 9.81, -0.1 * dip);
    for (const std::size_t i : {middle + 4, middle - 160}) {
        const dvec3 slope(grid.height[i - 1] - grid.height[i + 1], grid.height[i - 32] - grid.height[i + 32],
                          2 * grid.cell_size);
        EXPECT_TRUE(near(vec(grid.normal[i]), glm::normalize(slope), 1e-4));
    }
}

TEST_P(Conformance, AFluidSurvivesEditsAndResetsExactly) {
    System system = make(plume_effect);
    system.step(6);
    const FluidGrid grid = system.read_fluid();
    Effect effect = system.effect();
    effect.fluid->viscosity = 0;
    effect.colliders.clear();
    system.set_effect(effect);
    EXPECT_THAT(system.read_fluid().density, ::testing::Pointwise(::testing::FloatEq(), grid.density));
    effect.fluid.reset();
    effect.emitters[0] = {.count = 300};
    system.set_effect(effect);
    system.step();
    EXPECT_THAT(input_error([&] { system.stir({}); }), HasSubstr("no [fluid]"));
    system.set_effect(parse_effect(plume_effect));
    system.step(3);
    system.reset();
    system.step(6);
    EXPECT_TRUE(system.read_fluid() == grid);
}

}  // namespace
}  // namespace mote::test
