// Tests when particles are born and die, where a moving emitter puts them, and how they look over their lives.
#include <fmt/format.h>

#include <set>

#include "support/support.hpp"

namespace mote::test {
namespace {

using ::testing::IsEmpty;
using ::testing::SizeIs;

double x_of(const Particle& p) { return p.position[0]; }

TEST_P(Conformance, CountEmitterKeepsAnyPopulation) {
    for (const int count : {0, 1, 31, 33, 1009, 40'013}) {
        System system = make(fmt::format("emitter = [{{ count = {}, lifetime = [0.002, 0.3], speed = 1 }}]", count));
        for (int i = 0; i < 4; ++i, system.step(7)) {
            const std::vector<Particle> all = system.read().particles;
            ASSERT_THAT(all, SizeIs(count));
            EXPECT_TRUE(std::ranges::all_of(all, [](const Particle& p) { return p.age >= 0 && p.age < p.lifetime; }));
            EXPECT_EQ(std::ranges::adjacent_find(all, std::greater_equal(), &Particle::id), all.end());
        }
    }
}

TEST_P(Conformance, CountEmitterStartsWithAgesSpreadAndReplacesAtTheTickOfDeath) {
    const std::string effect = "emitter = [{ count = 20_000, lifetime = [1, 3] }]";
    const auto first = particles_at(0, effect);
    EXPECT_TRUE(uniform(first, [](const Particle& p) { return (p.lifetime - 1) / 2; }));
    EXPECT_TRUE(uniform(first, [](const Particle& p) { return p.age / p.lifetime; }));
    EXPECT_LT(max_of(particles_at(1, effect),
                     [&](const Particle& p) {
                         const Particle& before = first[p.id % 20'000];
                         return std::abs(before.age + 1 - (p.id < 20'000 ? 0 : before.lifetime) - p.age);
                     }),
              1e-6);
}

TEST_P(Conformance, RateIsExactAtAnyStepRate) {
    for (const double steps : {7.0, 30.0, 59.94, 240.0}) {
        const auto all =
            particles_at(10, fmt::format("step_rate = {}\nemitter = [{{ rate = 50, lifetime = 100 }}]", steps));
        const double time = std::round(10 * steps) / steps;
        ASSERT_THAT(all, SizeIs(500)) << steps;
        EXPECT_LT(
            max_of(all, [&](const Particle& p) { return std::abs(time - static_cast<double>(p.id) / 50 - p.age); }),
            1e-5)
            << steps;
    }
}

TEST_P(Conformance, AnEffectGivesTheSameParticlesAtAnyStepRate) {
    const std::string effect =
        "\nforce = [{ type = 'gravity' }]\nemitter = [{ rate = 700, burst = 9, interval = 0.13, lifetime = [0.3, 0.9], "
        "spread = 40, speed = 3 }]";
    const auto slow = particles_at(2, "step_rate = 10" + effect);
    const auto fast = particles_at(2, "step_rate = 240" + effect);
    ASSERT_EQ(slow.size(), fast.size());
    for (std::size_t i = 0; i < slow.size(); ++i) {
        ASSERT_EQ(slow[i].id, fast[i].id);
        ASSERT_TRUE(near(position(slow[i]), position(fast[i]), 2e-4));
    }
}

TEST_P(Conformance, MovingEmitterLeavesAnEvenTrail) {
    const std::string keys = "rate = 2000, lifetime = 9";
    System driven = make(fmt::format("emitter = [{{ {} }}]", keys));
    driven.seek(0);
    for (int frame = 1; frame <= 50; ++frame) {
        driven.set_transform({{frame * 200.0 / 50, 0, 0}});
        driven.advance(1.0 / 50);
    }
    for (const auto& all :
         {particles_at(1, fmt::format("emitter = [{{ {}, position = 'vec3(200 * time, 0, 0)' }}]", keys)),
          driven.read().particles}) {
        ASSERT_THAT(all, SizeIs(2000));
        EXPECT_LT(max_of(all, [](const Particle& p) { return std::abs(x_of(p) - 0.1 * static_cast<double>(p.id)); }),
                  1e-3);
        EXPECT_LT(max_of(all, [](const Particle& p) { return std::abs(1 - x_of(p) / 200 - p.age); }), 2e-5);
    }
}

TEST_P(Conformance, BirthsFollowACurvedPathAndInheritItsVelocity) {
    System system = make(
        "emitter = [{ rate = 6000, position = 'vec3(cos(20 * time), sin(20 * time), 0)', inherit_velocity = 0.5 }]");
    system.step(10);
    const std::vector<Particle> all = system.read().particles;
    EXPECT_LT(
        max_of(all,
               [](const Particle& p) { return std::abs(glm::length(position(p) - velocity(p) * double{p.age}) - 1); }),
        2e-4);
    EXPECT_LT(max_of(all, [](const Particle& p) { return std::abs(glm::length(velocity(p)) - 10); }), 0.1);
}

TEST_P(Conformance, LaunchDirectionIsInterpolatedWithinAStep) {
    const auto all =
        particles_at(1,
                     "emitter = [{ rate = 6000, speed = 1, direction = 'vec3(cos(3 * time), sin(3 * time), 0)', "
                     "velocity = 'vec3(0, 0, time)' }]");
    EXPECT_LT(
        max_of(all,
               [](const Particle& p) {
                   return glm::distance(velocity(p), {std::cos(3 - 3 * p.age), std::sin(3 - 3 * p.age), 1 - p.age});
               }),
        1e-4);
}

TEST_P(Conformance, TeleportsLeaveNoStreak) {
    const auto check = [](const std::vector<Particle>& all, double gap) {
        EXPECT_NEAR(mean(all, [](const Particle& p) { return x_of(p) == 0; }) +
                        mean(all, [&](const Particle& p) { return std::abs(x_of(p) - gap) < 1e-3; }),
                    1, 1e-12);
        EXPECT_NEAR(mean(all, x_of), gap / 2, gap / 50);
    };
    const std::string keys = "rate = 5000, per_distance = 100, inherit_velocity = 1";
    check(particles_at(1, fmt::format("emitter = [{{ {}, position = 'vec3(time > 0.507 ? 3 : 0, 0, 0)' }}]", keys)), 3);
    for (const double gap : {3.0, 1000.0}) {
        System system = make(fmt::format("emitter = [{{ {} }}]", keys));
        system.step(30);
        gap < 100 ? system.teleport({{gap, 0, 0}}) : system.set_transform({{gap, 0, 0}});
        system.advance(0.25);
        system.advance(0.25);
        check(system.read().particles, gap);
    }
}

TEST_P(Conformance, DistanceEmissionIsEvenAndGrowsItsRing) {
    const auto all = particles_at(
        2, "emitter = [{ per_distance = 1000, lifetime = 9, position = 'vec3(min(time, 1.5) * 2, 0, 0)' }]");
    ASSERT_THAT(all, SizeIs(3000));
    EXPECT_LT(max_of(all, [](const Particle& p) { return std::abs(x_of(p) - static_cast<double>(p.id) / 1000); }),
              1e-4);
}

TEST_P(Conformance, ShortEmissionIsNotSkippedAndThenFinishes) {
    System system = make("step_rate = 10\nemitter = [{ rate = 10_000, start = 0.01, duration = 0.01, lifetime = 1 }]");
    EXPECT_FALSE(system.finished());
    system.step();
    EXPECT_THAT(system.read().particles, SizeIs(100));
    system.seek(1);
    EXPECT_FALSE(system.finished());
    system.step();
    EXPECT_TRUE(system.finished());
    EXPECT_EQ(system.statistics()[0].active, 0);
}

TEST_P(Conformance, ZeroDurationEmitsNothing) {
    System system = make("emitter = [{ rate = 100, burst = 5, duration = 0 }]");
    system.seek(1);
    EXPECT_THAT(system.read().particles, IsEmpty());
    EXPECT_TRUE(system.finished());
}

TEST_P(Conformance, BurstsFireAtTheirTimes) {
    EXPECT_THAT(particles_at(0, "emitter = [{ burst = 7 }]"), SizeIs(7));
    const auto all =
        particles_at(2, "emitter = [{ burst = 10, start = 0.105, interval = 0.004, repeats = 3, lifetime = inf }]");
    ASSERT_THAT(all, SizeIs(30));
    EXPECT_LT(max_of(all,
                     [](const Particle& p) {
                         return std::abs(2 - 0.105 - 0.004 * std::floor(static_cast<double>(p.id) / 10) - p.age);
                     }),
              1e-6);
    EXPECT_THAT(particles_at(10, "emitter = [{ burst = 10, interval = 1, duration = 3, lifetime = 99 }]"), SizeIs(30));
    System exact = make("emitter = [{ burst = 100, capacity = 100, interval = 1, lifetime = 1 }]");
    exact.seek(5.5);
    EXPECT_EQ(exact.statistics()[0].born, 600);
    EXPECT_EQ(exact.statistics()[0].dropped, 0);
}

TEST_P(Conformance, FullRingCountsDroppedBirthsAndRecovers) {
    System system = make("emitter = [{ capacity = 100, burst = 1000, rate = 50, lifetime = 1 }]");
    EXPECT_THAT(system.read().particles, SizeIs(100));
    system.seek(5);
    EXPECT_EQ(system.statistics()[0].dropped, 900 + 50);
    EXPECT_THAT(system.read().particles, SizeIs(49));
}

TEST_P(Conformance, ChangingTheRateKillsNothing) {
    System system =
        make("parameters = { flow = 1000 }\nemitter = [{ rate = 'flow', lifetime = 2, speed = [0, 1], spread = 90 }]");
    system.seek(3);
    const std::vector<Particle> before = system.read().particles;
    system.set_parameter("flow", 10.0);
    system.seek(4);
    EXPECT_THAT(system.read().particles, SizeIs(999 + 10));
    // This rate needs far more slots than the ring first had.
    system.set_parameter("flow", 100'000.0);
    system.seek(4.5);
    const std::vector<Particle> after = system.read().particles;
    ASSERT_THAT(after, SizeIs(499 + 10 + 50'000));
    EXPECT_EQ(after[498].id, before.back().id);
    EXPECT_EQ(after[498].velocity, before.back().velocity);
}

TEST_P(Conformance, HostBurstsCarryTheirOwnPoseAndShowAtOnce) {
    System system = make(
        "emitter = [{ name = 'hit', capacity = 5000, position = [0, 1, 0], speed = 1, size = 0.5, color = [1, 0.5, 1] "
        "}]");
    system.seek(1);
    EXPECT_THAT(system.read().particles, IsEmpty());
    EXPECT_TRUE(system.finished());
    for (int i = 0; i < 300; ++i) {
        system.emit("hit", {.count = 3,
                            .position = {1.0 * i, 0, 0},
                            .rotation = {1, 0, 0, 1},
                            .velocity = {5, 0, 0},
                            .scale = 2,
                            .tint = {1.0 * i, 1, 0}});
    }
    EXPECT_FALSE(system.finished());
    const Particles all = system.read({.looks = true});
    ASSERT_THAT(all.particles, SizeIs(900));
    EXPECT_LT(max_of(all.particles,
                     [&](const Particle& p) {
                         const double i = std::floor(static_cast<double>(p.id) / 3);
                         return glm::distance(position(p), {i, 0, 2}) + glm::distance(velocity(p), {5, 0, 2}) + p.age +
                                glm::distance(vec(all.looks[p.id].color), {i, 0.5, 0}) +
                                std::abs(all.looks[p.id].size - 1);
                     }),
              1e-5);
}

TEST_P(Conformance, TintedBurstIntoARunningRingLeavesTheRestAlone) {
    System system = make("emitter = [{ name = 'e', rate = 100, spread = 90, speed = 1 }]");
    system.seek(3);
    const std::vector<Particle> before = system.read().particles;
    system.emit("e", {.count = 1000, .tint = {0, 1, 0}});
    const Particles after = system.read({.looks = true});
    ASSERT_THAT(after.particles, SizeIs(before.size() + 1000));
    EXPECT_TRUE(std::equal(before.begin(), before.end(), after.particles.begin()));
    EXPECT_EQ(vec(after.looks.front().color), dvec3(1));
    EXPECT_EQ(vec(after.looks.back().color), dvec3(0, 1, 0));
}

TEST_P(Conformance, LocalSpaceParticlesMoveWithTheirEmitter) {
    const auto all = particles_at(1, R"toml([[emitter]]
        rate = 500
        space = 'local'
        velocity = [1, 0, 0]
        position = 'vec3(0, 0, 3 * time + (time > 0.51 ? 50 : 0))'
        rotation = 'vec3(0, 0, 90 * time)')toml");
    EXPECT_LT(max_of(all, [](const Particle& p) { return glm::distance(position(p), {0, p.age, 53}); }), 5e-4);
    System system = make(
        "emitter = [{ burst = 1, space = 'local', position = [1, 0, 0] }]\ncollider = [{ type = 'plane', space = "
        "'world', position = [0, -1, 0], restitution = 0 }]");
    system.step();
    system.teleport({{7, 0, 0}});
    system.step();
    EXPECT_TRUE(near(position(system.read().particles.at(0)), {8, 0, 0}, 1e-5));
    system.set_transform({{7, -3, 0}});
    system.step(10);
    EXPECT_NEAR(system.read().particles.at(0).position[1], -1, 1e-3);
}

TEST_P(Conformance, EachEmitterAndSeedGivesDistinctRepeatablePositions) {
    Effect effect = parse_effect("emitter = [{ count = 37, shape = { type = 'box' } }]");
    effect.emitters.resize(300, Emitter(effect.emitters[0]));
    std::set<std::array<float, 3>> positions;
    for (effect.seed = 1; effect.seed <= 2; ++effect.seed) {
        System system = make(effect);
        system.step(3);
        System twin = make(effect);
        twin.step(3);
        EXPECT_EQ(system.read().particles, twin.read().particles);
        std::ranges::transform(system.read().particles, std::inserter(positions, positions.end()), &Particle::position);
    }
    EXPECT_THAT(positions, SizeIs(2 * 300 * 37));
}

TEST_P(Conformance, LookFollowsItsCurvesAndRanges) {
    System system = make(R"([[emitter]]
        count = 9000
        lifetime = [1, 2]
        color = [[0.25, [1, 0, 0]], [0.75, [0, 0, 2]]]
        alpha = [[0, 0], [0.5, 1], [0.5, 0.25]]
        size = [[0, [1, 2]], [1, [3, 6]]]
        intensity = [2, 4]
        angle = 10
        spin = [[0, 0], [0.5, 100]])");
    const Particles all = system.read({.looks = true});
    EXPECT_LT(max_of(all.particles,
                     [&](const Particle& p) {
                         const double life = p.age / p.lifetime;
                         const double blue = glm::clamp(2 * life - 0.5, 0.0, 1.0);
                         const Look& look = all.looks[p.id];
                         const double spin_angle = p.lifetime * (life < 0.5 ? 100 * life * life : 100 * life - 25);
                         return glm::distance(vec(look.color), {1 - blue, 0, 2 * blue}) +
                                std::abs(look.angle - 10 - spin_angle) / 100 +
                                (life == 0.5 ? 0 : std::abs(look.alpha - (life < 0.5 ? 2 * life : 0.25)));
                     }),
              1e-5);
    EXPECT_TRUE(uniform(all.particles,
                        [&](const Particle& p) { return all.looks[p.id].size / (1 + 2 * p.age / p.lifetime) - 1; }));
    EXPECT_TRUE(uniform(all.particles, [&](const Particle& p) { return all.looks[p.id].intensity / 2 - 1; }));
}

TEST_P(Conformance, ColourComesFromSpeedDirectionOrAPalette) {
    const std::string ramp =
        "[[emitter]]\ncount = 9000\nspread = 180\nspeed = [1, 3]\ncolor = [[0, [0, 0, 0]], [1, [1, 1, 1]]]\n";
    const Particles speed = make(ramp + "color_by = 'speed'\ncolor_speeds = [1, 3]").read({.looks = true});
    EXPECT_LT(max_of(speed.particles,
                     [&](const Particle& p) {
                         return std::abs(speed.looks[p.id].color[0] - (glm::length(velocity(p)) - 1) / 2);
                     }),
              1e-5);
    const Particles heading = make(ramp + "color_by = 'direction'").read({.looks = true});
    EXPECT_LT(max_of(heading.particles,
                     [&](const Particle& p) {
                         return std::abs(std::sin((glm::radians(heading.looks[p.id].color[0] * 360.0) -
                                                   std::atan2(p.velocity[1], p.velocity[0])) /
                                                  2));
                     }),
              1e-5);
    const Particles palette =
        make("emitter = [{ count = 9000, palette = ['#f00', '#0f0', '#00f'] }]").read({.looks = true});
    for (int i = 0; i < 3; ++i) {
        EXPECT_NEAR(mean(palette.particles,
                         [&](const Particle& p) { return vec(palette.looks[p.id].color) == glm::dmat3(1)[i]; }),
                    1.0 / 3, 0.02);
    }
}

}  // namespace
}  // namespace mote::test
