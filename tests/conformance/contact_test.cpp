// Tests particles that meet several surfaces in one step: narrow gaps, creases, corners and presses.
#include "support/collisions.hpp"

namespace mote::test {
namespace {

// Returns where a point that would have flown to `free` is, after it has bounced between walls at plus and minus
// `half`.
double folded(double free, double half) { return half - std::abs(std::remainder(free - half, 4 * half)); }

TEST_P(Conformance, EveryContactOfAStepIsResolved) {
    for (const double steps : {30, 60, 240}) {
        const Particle p =
            single_particle(1, "velocity = [40.02, 1, 0]",
                            "collider = [{ type = 'box', keep = 'in', size = [0.1, 100, 1], restitution = 1 }]", steps);
        EXPECT_NEAR(p.position[0], 0.02, 5e-3) << steps;
        EXPECT_NEAR(p.position[1], 1, 1e-4) << steps;
        EXPECT_TRUE(near(velocity(p), {40.02, 1, 0}, 1e-4)) << steps;
    }
}

TEST_P(Conformance, BilliardsInRandomBoxesFollowTheirMirrorImages) {
    for (unsigned seed = 0; seed < 4; ++seed) {
        SeededRandom random(seed);
        const dvec3 size = random.vector(0.05, 0.6);
        const dvec3 degrees = random.vector(-180, 180);
        const glm::dquat to_box = glm::conjugate(euler_rotation(degrees));
        for (const int steps : {5, 30, 120}) {
            System system = make(fmt::format(R"(step_rate = {}
                seed = {}
                collider = [{{ type = 'box', keep = 'in', size = {}, rotation = {}, restitution = 1 }}]
                emitter = [{{ burst = 24, spread = 180, speed = [5, 40] }}])",
                                             steps, seed, toml_array(size), toml_array(degrees)));
            const std::vector<Particle> launched = system.read().particles;
            system.seek(0.2);
            const auto error = [&](const Particle& p) {
                const dvec3 free = to_box * velocity(launched.at(p.id)) * 0.2;
                return glm::distance(to_box * position(p), {folded(free.x, size.x / 2), folded(free.y, size.y / 2),
                                                            folded(free.z, size.z / 2)});
            };
            EXPECT_LT(max_of(system.read().particles, error), 3e-3) << "seed " << seed << " at " << steps;
        }
    }
}

TEST_P(Conformance, AParticleTravelsAlongAGapHoweverNarrow) {
    for (const double width : {1e-4, 1e-6}) {
        const Particle p = single_particle(
            0.1, "velocity = [400, 1, 0]",
            fmt::format("collider = [{{ type = 'box', keep = 'in', size = [{}, 9, 9], restitution = 1 }}]", width), 20);
        EXPECT_TRUE(near(position(p), {0, 0.1, 0}, 2e-4)) << width;
    }
}

// The walls of a groove whose half angle is a press with a total force of g / sin(a).
TEST_P(Conformance, SlidingAlongRandomCreasesFollowsCoulombsLaw) {
    for (unsigned seed = 0; seed < 4; ++seed) {
        SeededRandom random(seed);
        const double half_angle = glm::radians(random.between(4, 44));
        const double friction = seed == 0 ? 0 : random.between(0, 0.3) * std::sin(half_angle);
        const double restitution = random.between(0, 0.8);
        const auto wall = [&](double side) {
            return fmt::format("{{ type = 'plane', normal = [{}, {}, 0], friction = {}, restitution = {} }}",
                               side * std::cos(half_angle), std::sin(half_angle), friction, restitution);
        };
        for (const double steps : {30, 240}) {
            const Particle p =
                single_particle(0.5, "velocity = [0, 0, 5]",
                                fmt::format("{}collider = [{}, {}]", gravity_of_10, wall(1), wall(-1)), steps);
            EXPECT_TRUE(near(position(p), {0, 0, 2.5 - 1.25 * friction / std::sin(half_angle)}, 5e-3))
                << "seed " << seed << " at " << steps;
        }
    }
}

TEST_P(Conformance, ParticlesRestAtTheTipOfARisingFunnel) {
    std::string walls;
    for (const char* normal : {"[1, 0.4, 0]", "[-0.5, 0.4, 0.9]", "[-0.5, 0.4, -0.9]"}) {
        walls += fmt::format("[[collider]]\ntype = 'plane'\nposition = 'vec3(time, time, 0)'\nnormal = {}\n", normal);
    }
    const auto all = particles_at(1.5, fmt::format(R"(step_rate = 30
        {}emitter = [{{ burst = 40, lifetime = inf, position = [0, 0.3, 0], spread = 180, speed = 1 }}]
        {})",
                                                   gravity_of_10, walls));
    EXPECT_LT(max_of(all, [](const Particle& p) { return glm::distance(position(p), {1.5, 1.5, 0}); }), 1e-3);
    EXPECT_LT(max_of(all, [](const Particle& p) { return glm::distance(velocity(p), {1, 1, 0}); }), 1e-3);
}

// A low bounce lands later than its chord does, and a slide in a sphere is corrected after its sweep.
TEST_P(Conformance, OneSurfaceDoesNotCarryParticlesThroughAnother) {
    const auto run = [&](const std::string& colliders, const std::string& launch) {
        return particles_at(
            1, fmt::format("step_rate = 30\n{}collider = [{}]\nemitter = [{{ burst = 300, lifetime = 9, {} }}]",
                           gravity_of_10, colliders, launch));
    };
    EXPECT_LT(
        max_of(
            run("{ type = 'plane', restitution = 0.8 }, { type = 'box', size = [0.004, 2, 9], position = [1, 1, 0] }",
                "position = [0, 0.005, 0], shape = { type = 'box', size = [1, 0.01, 1] }, velocity = [3, 0, 0]"),
            [](const Particle& p) { return p.position[0]; }),
        1);
    const auto in_dome =
        run("{ type = 'sphere', keep = 'in' }, { type = 'box', size = [3, 0.004, 3], position = [0, 0.5, 0] }",
            "position = [0, 0.6, 0], spread = 180, speed = [1, 5]");
    EXPECT_GT(min_of(in_dome, [](const Particle& p) { return p.position[1]; }), 0.5);
    EXPECT_LT(max_of(in_dome, [](const Particle& p) { return glm::length(position(p)); }), 1 + 1e-5);
}

TEST_P(Conformance, APressDoesNotPushParticlesThroughTheFloor) {
    const auto all = particles_at(1, R"toml(step_rate = 30
        collider = [{ type = 'box', position = 'vec3(0, 1 - 0.9 * time, 0)', restitution = 1 }, { type = 'plane' }]
        emitter = [{ burst = 40, lifetime = 9, position = [0, 0.2, 0], shape = { type = 'box', size = [0.2, 0.2, 0.2] } }])toml");
    ASSERT_EQ(all.size(), 40);
    EXPECT_GE(min_of(all, [](const Particle& p) { return p.position[1]; }), 0);
}

TEST_P(Conformance, RestingCausesNoCollisionsAtAHighStepRate) {
    const auto all = particles_at(0.2, R"(step_rate = 500
        force = [{ type = 'gravity', emitters = ['grain'] }]
        collider = [{ type = 'box', size = [60, 2, 60], position = [0, -1, 0], emitters = ['grain'] }]
        emitter = [{ name = 'grain', burst = 1 }, { parent = 'grain', on = 'collision', burst = 1 }])");
    EXPECT_EQ(all.size(), 1);
}

}  // namespace
}  // namespace mote::test
