// Tests that a fluid adds its flow to what an effect states, and the tint of particles that leave its box.
#include <random>

#include "support/fluid.hpp"

namespace mote::test {
namespace {

// A wind of 0.5 units/s along +X, in a box from -20 to 20.
const std::string wind_tunnel = R"toml(
    [fluid]
    size = [40, 40, 40]
    resolution = 2
    sides = { right = 'open', bottom = 'slip', top = 'slip', back = 'slip', front = 'slip' }
    wall_velocity.left = [0.5, 0, 0])toml";

TEST_P(Conformance, AFluidAddsItsFlowToLaunchVelocityAndForces) {
    const std::array launches{"", "velocity = [1, 2, 0]", "speed = 2", "birth.velocity = 'vec3(0, 1, 1)'"};
    const std::array forces{"{ type = 'gravity' }", "{ type = 'gravity' }, { type = 'drag', rate = 2 }",
                            "{ type = 'gravity' }, { type = 'drag', quadratic = 0.5 }",
                            "{ type = 'custom', acceleration = 'vec3(0, 0, 3 * age)' }",
                            "{ type = 'wind', velocity = [0, 0, 2] }, { type = 'gravity' }"};
    std::mt19937 random(1);  // NOLINT(cert-msc32-c, cert-msc51-cpp)
    for (std::size_t i = 0; i < 10; ++i) {
        const std::string toml =
            fmt::format("step_rate = {}\nforce = [{}]\ncollider = [{}]\n[[emitter]]\nburst = 20\nlifetime = 9\n{}\n",
                        20 + random() % 20 * 2, forces.at(i % forces.size()),
                        i < 5 ? "" : "{ type = 'plane', position = [0, -0.3, 0], friction = 0, restitution = 0.5 }",
                        launches.at(random() % launches.size()));
        // The floor is an obstacle too, so the fluid stays still where there is one.
        const std::vector<Particle> carried =
            particles_at(0.5, toml + (i < 5 ? wind_tunnel : "[fluid]\nresolution = 2\nsize = [40, 40, 40]"));
        const std::vector<Particle> plain = particles_at(0.5, toml);
        ASSERT_EQ(carried.size(), 20);
        const dvec3 flow(i < 5 ? 0.5 : 0, 0, 0);
        for (std::size_t k = 0; k < carried.size(); ++k) {
            ASSERT_TRUE(near(position(carried[k]), position(plain.at(k)) + flow * 0.5, 2e-3)) << toml;
            ASSERT_TRUE(near(velocity(carried[k]), velocity(plain.at(k)) + flow, 2e-3)) << toml;
        }
    }
}

TEST_P(Conformance, ATracerThatFallsComesToRestOnTheFluidsFloor) {
    const Particle p =
        single_particle(0.8, "velocity = [1, 0, 0]", "force = [{ type = 'gravity' }]\nfluid.resolution = 4");
    EXPECT_TRUE(near(position(p), {0.8, -1, 0}, 1e-3));
    EXPECT_TRUE(near(velocity(p), {1, 0, 0}, 1e-4));
}

TEST_P(Conformance, OnlyTracersThatAreLaunchedOrPushedNeedMoreMemory) {
    const auto bytes = [](const std::string& keys) {
        return check_effect(parse_effect("fluid.resolution = 2\n[[emitter]]\ncount = 1\n" + keys))[0].bytes;
    };
    EXPECT_EQ(bytes(""), 32);
    EXPECT_EQ(bytes("speed = 1"), 48);
}

TEST_P(Conformance, AHostsBurstLaunchesTracers) {
    System system = make("emitter = [{ name = 'e', capacity = 4, lifetime = 9 }]" + wind_tunnel);
    system.emit("e", {});
    system.seek(0.5);
    system.emit("e", {.velocity = {0, 2, 0}});
    system.seek(1);
    const std::vector<Particle> all = system.read().particles;
    EXPECT_TRUE(near(position(all.at(0)), {0.5, 0, 0}, 2e-3));
    EXPECT_TRUE(near(position(all.at(1)), {0.25, 1, 0}, 2e-3));
    // Without the fluid, they keep the velocity that they had in it.
    Effect effect = system.effect();
    effect.fluid.reset();
    system.set_effect(effect);
    system.step();
    EXPECT_TRUE(near(velocity(system.read().particles.at(1)), {0.5, 2, 0}, 2e-3));
}

TEST_P(Conformance, InheritedAndLoadedVelocitiesDoNotCountTheFlowTwice) {
    System system = make(
        "emitter = [{ name = 'p', burst = 1, lifetime = 0.25, velocity = [0, 1, 0] }, { parent = 'p', burst = 1, "
        "lifetime = 9, inherit_velocity = 1 }]" +
        wind_tunnel);
    system.seek(0.5);
    EXPECT_TRUE(near(velocity(system.read().particles.at(0)), {0.5, 1, 0}, 2e-3));
    system.load(system.read());
    system.step(3);
    EXPECT_TRUE(near(velocity(system.read().particles.at(0)), {0.5, 1, 0}, 2e-3));
}

// Light from above passes through the smoke that has left by the open top, so the top row is not fully lit.
TEST_P(Conformance, ShadowsHaveNoSeamAtAnOpenSide) {
    System system = make(
        R"(emitter = [{ count = 100, position = [0, 1, 0], shape = { type = 'box', size = [0.5, 0.6, 0] }, shadow_color = [0, 0, 0] }]
        fluid = { size = [2, 2, 0], resolution = 20, lift = 0, light = [0.3, 1, 0], absorption = 8, sides.top = 'open' })");
    FluidGrid grid = system.read_fluid();
    std::ranges::fill(grid.density, 1.0F);
    system.load_fluid(grid);
    system.step();
    const Particles all = system.read({.looks = true});
    ASSERT_EQ(all.looks.size(), 100);
    for (const auto& look : all.looks) {
        ASSERT_LT(look.color[0], 0.12);
    }
}

TEST_P(Conformance, AParticleThatLeavesTheFluidCoolsFromTheTintThatItHad) {
    System system = make(
        R"(emitter = [{ burst = 1, lifetime = 9, position = [0, 0.9, 0], velocity = [0, 3, 0], heat_color = [[0, [0, 0, 0]], [1, [1, 1, 1]]] }]
        fluid = { resolution = 4, lift = 0, cooling = 1, sides.top = 'open' })");
    FluidGrid grid = system.read_fluid();
    std::ranges::fill(grid.temperature, 0.8F);
    system.load_fluid(grid);
    system.seek(0.25);
    // What happens in the box no longer matters to it.
    std::ranges::fill(grid.temperature, 0.0F);
    system.load_fluid(grid);
    system.seek(0.5);
    EXPECT_NEAR(system.read({.looks = true}).looks.at(0).color[0], 0.8 * std::exp(-0.5), 0.005);
}

}  // namespace
}  // namespace mote::test
