// Tests sub-emitters, which spawn children at a parent particle's death, at its collisions or along its path.
#include <fmt/format.h>

#include <set>

#include "support/support.hpp"

namespace mote::test {
namespace {

using ::testing::SizeIs;

// Returns where a particle was born, assuming that its velocity has been constant.
dvec3 birth_position(const Particle& p) { return position(p) - velocity(p) * double{p.age}; }

TEST_P(Conformance, DeathSpawnsChildrenAtItsExactPlaceAndTime) {
    for (const int steps : {10, 240}) {
        System system = make(fmt::format(R"(step_rate = {}
            emitter = [{{ name = 'a', burst = 50, lifetime = [0.5, 1], velocity = [2, 0, 0], color = [[0, [1, 1, 1]], [1, [0, 0.5, 1]]] }},
                       {{ parent = 'a', burst = 7, lifetime = 3, inherit_velocity = 0.5, inherit_color = true, velocity = [0, 1, 0] }}])",
                                         steps));
        system.seek(2);
        const Particles all = system.read({.looks = true});
        ASSERT_THAT(all.particles, SizeIs(350));
        EXPECT_LT(max_of(all.particles,
                         [](const Particle& p) {
                             return glm::distance(birth_position(p), {2 * (2 - p.age), 0, 0}) +
                                    glm::distance(velocity(p), {1, 1, 0});
                         }),
                  2e-4);
        EXPECT_TRUE(near(vec(all.looks.at(9).color), {0, 0.5, 1}, 1e-5));
        EXPECT_FALSE(system.finished());
        system.seek(4.1);
        EXPECT_TRUE(system.finished());
    }
}

TEST_P(Conformance, EveryDeathHasItsChildrenInASteadyState) {
    for (const char* parent : {"rate = 1000", "count = 250", "rate = 1000, position = 'vec3(time)'"}) {
        const auto children = of_emitter(
            particles_at(5.004, fmt::format("emitter = [{{ name = 'a', {}, lifetime = 0.25 }}, {{ parent = 'a', burst "
                                            "= 3, lifetime = 1, spread = 180, speed = 1 }}]",
                                            parent)),
            1);
        EXPECT_THAT(children, SizeIs(3000)) << parent;
        std::set<std::array<float, 3>> velocities;
        std::ranges::transform(children, std::inserter(velocities, velocities.end()), &Particle::velocity);
        EXPECT_THAT(velocities, SizeIs(3000)) << parent;
    }
}

TEST_P(Conformance, CollisionsSpawnChildrenAlongTheNormal) {
    const auto all =
        particles_at(1.5, R"(collider = [{ type = 'plane', normal = [0.6, 0.8, 0], kill = true, emitters = ['rain'] }]
        emitter = [{ name = 'rain', burst = 200, position = [0, 2, 0], shape = { type = 'box' }, velocity = [0, -4, 0] },
                   { parent = 'rain', on = 'collision', burst = 5, aim = 'normal', speed = 2 }])");
    ASSERT_THAT(all, SizeIs(1000));
    EXPECT_LT(max_of(all, [](const Particle& p) { return glm::distance(velocity(p), {1.2, 1.6, 0}); }), 5e-3);
    EXPECT_LT(max_of(all,
                     [](const Particle& p) {
                         return std::abs(glm::dot(birth_position(p), {0.6, 0.8, 0}));
                     }),
              1e-4);
}

TEST_P(Conformance, EachBounceSpawnsChildrenAndRestingDoesNot) {
    // From a height of 5 with restitution 0.5, the bounces are at 1, 2, 2.5, 2.75 ... seconds, and end by 3.
    const std::string effect = R"(force = [{ type = 'gravity', acceleration = [0, -10, 0], emitters = ['ball'] }]
        collider = [{ type = 'plane', emitters = ['ball'] }]
        emitter = [{ name = 'ball', burst = 1, lifetime = 20, position = [0, 5, 0] }, { parent = 'ball', on = 'collision', burst = 2, lifetime = 2 }])";
    std::vector<float> ages;
    std::ranges::transform(of_emitter(particles_at(2.6, effect), 1), std::back_inserter(ages), &Particle::age);
    std::ranges::sort(ages);
    EXPECT_THAT(ages, ::testing::Pointwise(::testing::FloatNear(1e-3F), {0.1F, 0.1F, 0.6F, 0.6F, 1.6F, 1.6F}));
    EXPECT_THAT(particles_at(6, effect), SizeIs(1));
}

TEST_P(Conformance, PathChildrenAreEvenlySpacedOverTheParentsLife) {
    for (const int steps : {10, 240}) {
        std::vector<Particle> all = particles_at(2, fmt::format(R"(step_rate = {}
            emitter = [{{ name = 'a', burst = 1, start = 0.033, lifetime = 1, velocity = [5, 0, 0] }}, {{ parent = 'a', on = 'path', rate = 500, lifetime = 3 }}])",
                                                                steps));
        ASSERT_THAT(all, SizeIs(500)) << steps;
        std::ranges::sort(all, {}, &Particle::position);
        for (std::size_t i = 1; i < all.size(); ++i) {
            ASSERT_NEAR(all[i].position[0] - all[i - 1].position[0], 0.01, 2e-4);
            ASSERT_NEAR(all[i].position[0], 5 * (2 - 0.033 - all[i].age), 2e-4);
        }
    }
    const auto steady =
        particles_at(3,
                     "emitter = [{ name = 'a', rate = 100, lifetime = 1 }, { parent = 'a', on = 'path', rate = "
                     "40, lifetime = 0.5 }]");
    EXPECT_NEAR(static_cast<double>(of_emitter(steady, 1).size()), 2000, 20);
}

// Emitter 'a' has twelve streams, more than transform feedback can write at once.
TEST_P(Conformance, AllTriggersAndGrandchildrenWorkTogether) {
    const auto all = particles_at(
        2, R"toml(collider = [{ type = 'plane', position = [0, -0.5, 0], restitution = 1, emitters = ['a'] }]
        emitter = [{ name = 'd', parent = 'b', burst = 2, lifetime = 9, inherit_color = true },
                   { name = 'a', burst = 10, lifetime = 1, velocity = [0, -1, 0], birth = { color = 'vec3(0.5)' } },
                   { name = 'b', parent = 'a', burst = 3, lifetime = 0.5, velocity = [2, 0, 0] },
                   { parent = 'a', on = 'collision', burst = 4, lifetime = 9 }, { parent = 'a', on = 'path', rate = 5, lifetime = 9 }])toml");
    EXPECT_THAT(of_emitter(all, 0), SizeIs(60));
    EXPECT_THAT(of_emitter(all, 3), SizeIs(40));
    EXPECT_THAT(of_emitter(all, 4), SizeIs(50));
    EXPECT_TRUE(near(position(all.at(0)), {1, 0, 0}, 1e-4));
}

TEST_P(Conformance, ChildrenSurviveRingGrowthAndEdits) {
    const std::string effect =
        "parameters = { r = 20 }\nemitter = [{ name = 'a', rate = 'r', lifetime = 0.2, spread = 90, speed = 1 }, { "
        "name = 'b', parent = 'a', burst = 3, lifetime = [1, 2] }]";
    System system = make(effect);
    system.seek(7);
    // Returns the children that will still be alive in `seconds`. Given 0, returns those that are over 0.5 s old.
    const auto surviving_children = [&](double seconds) {
        std::multiset<std::pair<float, std::array<float, 3>>> found;
        for (const Particle& p : of_emitter(system.read().particles, 1)) {
            if (seconds == 0 ? p.age > 0.5 : p.age + seconds < p.lifetime && p.age > 0) {
                found.emplace(p.lifetime, p.position);
            }
        }
        return found;
    };
    const auto before = surviving_children(0.5);
    Effect edited = system.effect();
    edited.emitters[1].burst = 5;
    system.set_effect(edited);
    system.set_parameter("r", 5000.0);
    system.step(30);
    EXPECT_EQ(surviving_children(0), before);
    EXPECT_GT(before.size(), 40);
}

}  // namespace
}  // namespace mote::test
