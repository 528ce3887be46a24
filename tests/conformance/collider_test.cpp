// Tests bouncing, friction, resting and killing for each kind of collider.
#include <fmt/format.h>

#include "support/support.hpp"

namespace mote::test {
namespace {

// Returns the TOML for a downward gravity of 10 and one collider with these keys.
std::string gravity_and_collider(const std::string& keys) {
    return fmt::format("force = [{{ type = 'gravity', acceleration = [0, -10, 0] }}]\ncollider = [{{ {} }}]\n", keys);
}
double height(const Particle& p) { return p.position[1]; }
double speed(const Particle& p) { return glm::length(velocity(p)); }
// Returns the kinetic and potential energy per unit mass, under a gravity of 10.
double energy(const Particle& p) { return speed(p) * speed(p) / 2 + 10 * height(p); }

TEST_P(Conformance, BounceDoesNotDependOnTheStepRate) {
    const double fall = std::sqrt(0.2);
    for (const double steps : {30, 60, 240}) {
        const Particle elastic =
            single_particle(5, "position = [0, 1, 0]", gravity_and_collider("type = 'plane', restitution = 1"), steps);
        EXPECT_NEAR(energy(elastic), 10, 2e-3) << steps;
        EXPECT_NEAR(height(elastic), 1 - 5 * std::pow(std::remainder(5, 2 * fall), 2), 2e-3) << steps;
        const Particle soft =
            single_particle(0.7, "position = [0, 1, 0]\nvelocity = [3, 0, 0]",
                            gravity_and_collider("type = 'plane', restitution = 0.5, friction = 0.2"), steps);
        EXPECT_NEAR(height(soft), 5 * fall * (0.7 - fall) - 5 * (0.7 - fall) * (0.7 - fall), 1e-4) << steps;
        EXPECT_NEAR(soft.velocity[0], 3 - 0.2 * 15 * fall, 1e-4) << steps;
    }
}

TEST_P(Conformance, NoFastParticleTunnels) {
    folder.write("h.npy", npy_file("{'descr': '<f8', 'fortran_order': False, 'shape': (2, 5), }",
                                   std::vector<double>{0, 0, 1, 0, 0, 0, 0, 1, 0, 0}));
    for (const char* keys :
         {"type = 'box', size = [0.1, 9, 9]", "type = 'box', size = [9, 9, 0.1], rotation = [0, 90, 0]",
          "type = 'sphere', radius = 0.1", "type = 'plane', normal = [-1, 0, 0]",
          "type = 'height_field', file = 'h.npy', size = [0.1, 9, 9], position = [0, -1, 0]"}) {
        const auto all = particles_at(1, fmt::format(R"(step_rate = 30
            collider = [{{ {}, restitution = 1 }}]
            emitter = [{{ burst = 3001, shape = {{ type = 'box', size = [9, 0.05, 0.05] }}, position = [-20, 0, 0], velocity = [100, 0, 0] }}])",
                                                     keys));
        ASSERT_EQ(all.size(), 3001);
        EXPECT_LT(max_of(all, [](const Particle& p) { return p.position[0]; }), 0) << keys;
        EXPECT_LT(max_of(all, [](const Particle& p) { return std::abs(speed(p) - 100); }), 0.01) << keys;
    }
}

TEST_P(Conformance, ParticlesComeToRestWithoutJitter) {
    for (const char* keys : {"type = 'plane'", "type = 'plane', normal = [0.2, 1, 0.1]",
                             "type = 'box', size = [50, 1, 50], position = [0, -0.5, 0]",
                             "type = 'box', size = [1, 4, 1], keep = 'in', position = [0, 1, 0]",
                             "type = 'sphere', radius = 2, keep = 'in', position = [0, 1, 0]"}) {
        System system =
            make(gravity_and_collider(keys + std::string(", friction = 0.5")) +
                 "emitter = [{ burst = 501, lifetime = inf, position = [0, 1, 0], spread = 180, speed = 2 }]");
        system.seek(8);
        const std::vector<Particle> resting = system.read().particles;
        system.step(17);
        EXPECT_EQ(
            max_of(system.read().particles,
                   [&](const Particle& p) { return glm::distance(position(p), position(resting[p.id])) + speed(p); }),
            0)
            << keys;
    }
}

TEST_P(Conformance, SlidingFollowsCoulombsLaw) {
    for (const double steps : {30, 240}) {
        EXPECT_NEAR(
            single_particle(3, "velocity = [4, 0, 0]", gravity_and_collider("type = 'plane', friction = 0.4"), steps)
                .position[0],
            2, 0.01);
        // On a slope of 45 degrees, the acceleration is g * (sin 45 - friction * cos 45).
        EXPECT_NEAR(speed(single_particle(
                        1, "", gravity_and_collider("type = 'plane', normal = [1, 1, 0], friction = 0.5"), steps)),
                    5 * std::sqrt(0.5), 1e-3);
    }
}

TEST_P(Conformance, ContainersKeepParticlesInAndSolidsKeepThemOut) {
    const std::string emitter =
        "emitter = [{ burst = 2003, lifetime = inf, shape = { type = 'sphere', radius = 1.5 }, spread = 180, speed = "
        "[0, 40] }]";
    // `depth` is how far a particle is on the wrong side of the collider. No particle may stay there, or gain more
    // energy than being pushed out can give it.
    const auto check = [&](const std::string& keys, const Measure& depth) {
        System system = make(gravity_and_collider(keys + ", restitution = 0.9") + emitter);
        const std::vector<Particle> first = system.read().particles;
        for (int i = 0; i < 6; ++i) {
            system.step(20);
            const std::vector<Particle> all = system.read().particles;
            EXPECT_LE(max_of(all, depth), 1e-5) << keys;
            EXPECT_LT(max_of(all,
                             [&](const Particle& p) {
                                 return energy(p) - energy(first[p.id]) - 40 * std::max(depth(first[p.id]), 0.0);
                             }),
                      0.05)
                << keys;
        }
    };
    const auto cube_distance = [](const Particle& p) {
        return std::max({std::abs(p.position[0]), std::abs(p.position[1]), std::abs(p.position[2])}) - 1;
    };
    check("type = 'sphere', keep = 'in'", [](const Particle& p) { return glm::length(position(p)) - 1; });
    check("type = 'sphere'", [](const Particle& p) { return 1 - glm::length(position(p)); });
    check("type = 'box', size = [2, 2, 2], keep = 'in'", cube_distance);
    check("type = 'box', size = [2, 2, 2]", [&](const Particle& p) { return -cube_distance(p); });
}

TEST_P(Conformance, SlidingInsideASphereKeepsItsSpeed) {
    const Particle p = single_particle(1, "position = [0.99999, 0, 0]\nvelocity = [0, 0, 2]",
                                       "collider = [{ type = 'sphere', keep = 'in', restitution = 0 }]", 240);
    EXPECT_TRUE(near(position(p), {std::cos(2), 0, std::sin(2)}, 0.02));
}

TEST_P(Conformance, ViewEdgesFollowTheCameraAndAspect) {
    for (const char* camera : {"projection = 'orthographic', height = 8", "fov = 90"}) {
        System system =
            make(fmt::format("planar = true\ncamera = {{ {} }}\ncollider = [{{ type = 'view', restitution = 1 }}]\n"
                             "emitter = [{{ burst = 5000, lifetime = inf, spread = 180, speed = [5, 20] }}]",
                             camera));
        system.set_aspect(2);
        system.seek(3);
        const std::vector<Particle> all = system.read().particles;
        EXPECT_NEAR(max_of(all, [](const Particle& p) { return std::abs(p.position[0]); }), 7.95, 0.0501) << camera;
        EXPECT_NEAR(max_of(all, [](const Particle& p) { return std::abs(p.position[1]); }), 3.95, 0.0501) << camera;
        EXPECT_NEAR(mean(all, speed), 12.5, 0.3) << camera;
    }
}

TEST_P(Conformance, HeightFieldsFromTheHostOrAFileStopParticles) {
    // The height field is 1 over its left half, and falls to 0 at its right edge.
    save_png({3, 2, {255, 255, 255, 255, 255, 255, 255, 255, 0, 0, 0, 255,
                     255, 255, 255, 255, 255, 255, 255, 255, 0, 0, 0, 255}},
             folder / "h.png");
    for (const std::string source : {"name = 'roofs'", "file = 'h.png'"}) {
        System system =
            make(gravity_and_collider("type = 'height_field', size = [4, 1.5, 4], restitution = 0, friction = 9, " +
                                      source) +
                 "emitter = [{ burst = 2000, lifetime = inf, position = [0, 3, 0], shape = { type = 'box', size = "
                 "[3.9, 0, 3.9] } }]");
        system.step(3);
        if (source.starts_with("name")) {
            system.set_heights("roofs", 3, 2, std::vector<float>{1, 1, 0, 1, 1, 0});
        }
        system.seek(2);
        EXPECT_LT(max_of(system.read().particles,
                         [](const Particle& p) {
                             return std::abs(height(p) - 1.5 * std::min(1 - p.position[0] / 2.0, 1.0));
                         }),
                  1e-3)
            << source;
    }
}

TEST_P(Conformance, MovingColliderTransfersItsVelocity) {
    const Particle p = single_particle(
        1, "position = [1, 0, 0]",
        "collider = [{ type = 'box', size = [0.02, 1, 1], position = 'vec3(10 * time, 0, 0)', restitution = 1 }]", 30);
    EXPECT_TRUE(near(velocity(p), {20, 0, 0}, 1e-3));
    EXPECT_NEAR(p.position[0], 1 + 20 * (1 - 0.099), 1e-3);
}

TEST_P(Conformance, KilledParticlesAreNotReplacedBeforeTheirLifetimeEnds) {
    System system = make(
        "collider = [{ type = 'plane', position = [0, -1, 0], kill = true }]\nemitter = [{ count = 10_000, lifetime = "
        "4, velocity = [0, -1, 0] }]");
    system.seek(6);
    const std::vector<Particle> all = system.read().particles;
    EXPECT_NEAR(static_cast<double>(all.size()), 2500, 200);
    EXPECT_LE(max_of(all, [](const Particle& p) { return p.age; }), 1.0001);
    Effect edited = system.effect();
    edited.colliders.clear();
    edited.emitters[0].lifetime = 100;
    system.set_effect(edited);
    system.step(10);
    EXPECT_EQ(system.read().particles.size(), all.size());
}

}  // namespace
}  // namespace mote::test
