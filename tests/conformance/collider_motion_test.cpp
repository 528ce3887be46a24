// Tests colliders that turn, resize, jump or move fast, whether an expression, a parameter or the host drives them.
#include "support/collisions.hpp"

namespace mote::test {
namespace {

constexpr dvec3 z_axis{0, 0, 1};

Transform transform_of(const dvec3& position, const glm::dquat& q) {
    return {{position.x, position.y, position.z}, {q.x, q.y, q.z, q.w}};
}

// Takes steps up to a time. Before each, it calls `steer` with the time at which that step ends.
void drive(System& system, double seconds, const std::function<void(double)>& steer) {
    const double rate = system.effect().step_rate;
    for (int step = 1; step <= std::lround(seconds * rate); ++step) {
        steer(step / rate);
        system.step();
    }
}

TEST_P(Conformance, NothingFallsThroughARockingTray) {
    const auto all = particles_at(2, R"toml(force = [{ type = 'gravity' }]
        emitter = [{ burst = 300, lifetime = 99, position = [0, 0.4, 0], shape = { type = 'box', size = [1, 0.2, 1] } }]
        [[collider]]
        type = 'box'
        size = [40, 0.02, 40]
        rotation = 'vec3(0, 0, 15 * sin(6 * time))'
        restitution = 0.2
        friction = 1)toml");
    const dvec3 up = euler_rotation(z_axis * (15 * std::sin(12))) * dvec3(0, 1, 0);
    EXPECT_GT(min_of(all, [&](const Particle& p) { return glm::dot(position(p), up); }), 0.01 - 1e-6);
}

// A surface through the origin turns at 5 radians a second, and strikes a particle that rests one unit away.
TEST_P(Conformance, TurningCollidersBatParticles) {
    const std::string paddle = "type = 'box', size = [4, 1e-5, 1]";
    const std::vector<std::string> driven_by_time{paddle + ", rotation = 'vec3(0, 0, 900 / pi * time)'",
                                                  "type = 'plane', normal = 'vec3(-sin(5 * time), cos(5 * time), 0)'",
                                                  "type = 'height_field', name = 'flat', size = [4, 1, 4], "
                                                  "rotation = 'vec3(0, 0, 900 / pi * time)'"};
    for (const int steps : {10, 60, 240}) {
        const auto check = [&](const std::string& keys, const std::function<void(System&, double)>& steer) {
            System system = make(fmt::format(R"(step_rate = {}
                parameters = {{ angle = 0 }}
                collider = [{{ {}, restitution = 0.8 }}]
                emitter = [{{ burst = 1, position = [0.6, 0.8, 0] }}])",
                                             steps, keys));
            system.step(0);
            drive(system, 0.3, [&](double time) { steer(system, time); });
            const Particle p = system.read().particles.at(0);
            const dvec3 expected = dvec3(-0.8, 0.6, 0) * 5.0 * 1.8;
            EXPECT_TRUE(near(velocity(p), expected, 5e-3)) << keys << " at " << steps;
            EXPECT_TRUE(near(position(p), dvec3(0.6, 0.8, 0) + expected * (0.3 - std::atan2(0.8, 0.6) / 5), 2e-3))
                << keys << " at " << steps;
        };
        for (const std::string& keys : driven_by_time) {
            check(keys, [](System& /*system*/, double /*time*/) {});
        }
        check(paddle, [](System& system, double time) {
            system.set_transform(transform_of(dvec3(0), glm::angleAxis(5 * time, z_axis)));
        });
        // The first step has no earlier value to sweep from, and the parameter wraps round as a host's angle does.
        check(paddle + ", rotation = 'vec3(0, 0, angle)'", [](System& system, double time) {
            system.set_parameter("angle", glm::degrees(5 * time) - (time > 0.15 ? 360 : 0));
        });
    }
}

// Each surface advances at 10 units a second, and reaches the particle after 0.1 seconds.
TEST_P(Conformance, ResizingCollidersBatParticles) {
    for (const auto& [keys, direction] :
         {std::pair("type = 'sphere', radius = '10 * time'", 1),
          std::pair("type = 'box', size = 'vec3(20 * time, 1, 1)'", 1),
          std::pair("type = 'sphere', keep = 'in', radius = '3 - 10 * time', position = [-1, 0, 0]", -1),
          std::pair("type = 'box', keep = 'in', size = 'vec3(6 - 20 * time, 1, 1)', position = [-1, 0, 0]", -1)}) {
        for (const double steps : {20, 60, 240}) {
            const Particle p = single_particle(0.15, "position = [1, 0, 0]",
                                               fmt::format("collider = [{{ {}, restitution = 0.5 }}]", keys), steps);
            EXPECT_TRUE(near(velocity(p), {15 * direction, 0, 0}, 1e-3)) << keys << " at " << steps;
            EXPECT_TRUE(near(position(p), {1 + 0.75 * direction, 0, 0}, 1e-3)) << keys << " at " << steps;
        }
    }
}

TEST_P(Conformance, ASphereThatCrossesAPlanarEffectBatsItsParticles) {
    const Particle p = single_particle(
        1, "position = [0.6, 0, 0]",
        "planar = true\ncollider = [{ type = 'sphere', position = 'vec3(0, 0, 2 - 3 * time)', restitution = 1 }]", 20);
    EXPECT_TRUE(near(velocity(p), {2 * 3 * 0.8 / 0.6, 0, 0}, 1e-3));
}

TEST_P(Conformance, FrictionCarriesParticlesRoundATurntable) {
    for (const int steps : {20, 120}) {
        System system = make(fmt::format(R"(step_rate = {}
            {}collider = [{{ type = 'plane', friction = 1 }}]
            emitter = [{{ burst = 1, lifetime = 9, position = [1, 0, 0], velocity = [0, 0, -1] }}])",
                                         steps, gravity_of_10));
        system.step(0);
        drive(system, 1,
              [&](double time) { system.set_transform(transform_of(dvec3(0), glm::angleAxis(time, dvec3(0, 1, 0)))); });
        EXPECT_TRUE(near(position(system.read().particles.at(0)), {std::cos(1), 0, -std::sin(1)}, 0.01)) << steps;
    }
}

// A container of each kind tumbles and pulses, within a system that the host moves and turns.
TEST_P(Conformance, NoParticleEscapesFromRandomChangingContainers) {
    for (unsigned seed = 0; seed < 6; ++seed) {
        SeededRandom random(seed);
        const int steps = std::array{15, 30, 120}.at(seed / 2);
        const dvec3 spin = random.vector(-200, 200);
        const dvec3 host_spin = random.vector(-200, 200);
        const dvec3 host_velocity = random.vector(-5, 5);
        const dvec3 centre = random.vector(-1, 1);
        const double pulse = random.between(3, 20);
        const std::string material =
            fmt::format("restitution = {}, friction = {}", random.between(0, 1), random.between(0, 1));
        const std::string width = fmt::format("(2 + sin({} * time))", pulse);
        const unsigned kind = seed % 3;
        std::string colliders = fmt::format(
            "{{ keep = 'in', position = {}, {}, {} }}", toml_array(centre), material,
            kind == 0
                ? fmt::format("type = 'sphere', radius = '{} / 2'", width)
                : fmt::format("type = 'box', size = 'vec3({})', rotation = '{} * time'", width, vec3_expression(spin)));
        if (kind == 2) {
            // Six thin plates make the same box, without its tumbling. Nothing brings back a particle that passes one.
            colliders.clear();
            for (int face = 0; face < 6; ++face) {
                dvec3 outward(0);
                outward[face / 2] = face % 2 == 0 ? 0.5 : -0.5;
                colliders += fmt::format("{}{{ type = 'box', size = {}, position = '{} + {} * {}', {} }}",
                                         face == 0 ? "" : ", ", toml_array(4.0 - glm::abs(outward) * 7.99),
                                         vec3_expression(centre), vec3_expression(outward), width, material);
            }
        }
        System system = make(fmt::format(R"(step_rate = {}
            {}collider = [{}]
            emitter = [{{ burst = 48, lifetime = 9, position = {}, spread = 180, speed = [0, 20] }}])",
                                         steps, gravity_of_10, colliders, toml_array(centre)));
        system.step(0);
        for (int step = 1; step <= steps * 2 / 3; ++step) {
            const double time = static_cast<double>(step) / steps;
            const glm::dquat host_rotation = euler_rotation(host_spin * time);
            system.set_transform(transform_of(host_velocity * time, host_rotation));
            system.step();
            const dvec3 size(2 + std::sin(pulse * time));
            const auto escape = [&](const Particle& p) {
                const dvec3 local = glm::conjugate(host_rotation) * (position(p) - host_velocity * time) - centre;
                return kind == 0
                           ? glm::length(local) - size.x / 2
                           : outside_box(glm::conjugate(euler_rotation(spin * (kind == 1 ? time : 0))) * local, size);
            };
            ASSERT_LT(max_of(system.read().particles, escape), 1e-5) << "seed " << seed << ", step " << step;
        }
    }
}

TEST_P(Conformance, BouncesFromRandomChangingCollidersDoNotDependOnTheStepRate) {
    for (unsigned seed = 0; seed < 4; ++seed) {
        SeededRandom random(seed);
        dvec3 spin(0);
        spin[seed % 2 == 0 ? 0 : 2] = random.between(60, 200);
        const double growth = random.between(0.5, 3);
        const std::string shape =
            seed < 3 ? fmt::format("type = 'box', size = 'vec3(30, 0.01 + {} * time, 30)', rotation = '{} * time'",
                                   growth, vec3_expression(spin))
                     : fmt::format("type = 'sphere', keep = 'in', radius = '3 - {} * time'", growth);
        const dvec3 drift = random.vector(-1, 1);
        const double restitution = random.between(0.6, 1);
        const double friction = random.between(0, 0.3);
        const auto simulate = [&](int steps) {
            return particles_at(
                0.3, fmt::format(R"(step_rate = {}
                {}collider = [{{ {}, position = '{} * time', restitution = {}, friction = {} }}]
                emitter = [{{ burst = 48, position = [0, 1, 0], shape.type = 'box', direction = [0, -1, 0], spread = 20, speed = [12, 16] }}])",
                                 steps, gravity_of_10, shape, vec3_expression(drift), restitution, friction));
        };
        const std::vector<Particle> expected = simulate(240);
        EXPECT_GT(mean(expected, [](const Particle& p) { return p.velocity[1]; }), 0) << seed;
        for (const int steps : {10, 30, 60}) {
            EXPECT_LT(largest_distance(simulate(steps), expected), 5e-3) << "seed " << seed << " at " << steps;
        }
    }
}

TEST_P(Conformance, AContinuousPathSweepsHoweverFastItIs) {
    for (const double steps : {30, 60, 240}) {
        const auto velocity_after = [&](const std::string& path) {
            return velocity(single_particle(0.1, "position = [50, 0, 0]",
                                            fmt::format("collider = [{{ type = 'box', size = [0.02, 1, 1], position = "
                                                        "'vec3({}, 0, 0)', restitution = 1 }}]",
                                                        path),
                                            steps));
        };
        EXPECT_TRUE(near(velocity_after("7000 * time"), {14000, 0, 0}, 0.01)) << steps;
        // This goes out and comes back within a 30th of a second.
        EXPECT_NEAR(velocity_after("100 * sin(60 * pi * time)").x, 2 * 6000 * glm::pi<double>() * std::sqrt(0.75), 700)
            << steps;
    }
}

TEST_P(Conformance, AColliderThatJumpsSweepsNothing) {
    for (const char* keys :
         {"position = 'vec3(2 * step(0.11, time), 0, 0)'", "position = 'vec3(2 * step(0.1, time), 0, 0)'",
          "rotation = 'vec3(0, 0, -80 * step(0.11, time))'", "position = 'vec3(2 * pointer_down, 0, 0)'",
          "position = 'vec3(far, 0, 0)'", "space = 'local'"}) {
        System system = make(fmt::format(R"(parameters = {{ far = 0 }}
            collider = [{{ type = 'box', size = [0.1, 9, 9], {} }}]
            emitter = [{{ burst = 1, position = [1, 1, 0] }}])",
                                         keys));
        system.step(3);
        system.set_pointer({}, true);
        system.set_parameter("far", 500.0);
        system.step(9);
        system.teleport({.position = {4, 0, 0}});
        system.step(3);
        EXPECT_TRUE(near(position(system.read().particles.at(0)), {1, 1, 0}, 0)) << keys;
    }
}

TEST_P(Conformance, AParticleMeetsAMovingColliderUntilTheMomentOfItsDeath) {
    for (const char* keys : {"position = 'vec3(0, 3 * time, 0)'", "rotation = 'vec3(0, 0, 90 * time)'"}) {
        const auto place_of_death = [&](int steps) {
            return position(of_emitter(particles_at(0.3, fmt::format(R"(step_rate = {}
                collider = [{{ type = 'box', size = [9, 0.01, 9], {}, restitution = 1, emitters = ['a'] }}]
                emitter = [{{ name = 'a', burst = 1, lifetime = 0.25, position = [1, 0.35, 0] }}, {{ parent = 'a', burst = 1 }}])",
                                                                     steps, keys)),
                                       1)
                                .at(0));
        };
        EXPECT_TRUE(near(place_of_death(10), place_of_death(120), 1e-3)) << keys;
    }
}

// The obstacle turns at one radian a second. In the second system, the host turns the fluid's box with it.
TEST_P(Conformance, AnObstacleStirsTheFluidWhenItTurnsWithinTheBox) {
    const auto upward_flow = [&](const std::string& rotation, double host_spin) {
        System system =
            make(fmt::format("collider = [{{ type = 'box', size = [1.4, 0.1, 9], rotation = {} }}]\nfluid = {{ size = "
                             "[2, 2, 0], resolution = 16 }}",
                             rotation));
        system.step(0);
        drive(system, 0.05, [&](double time) {
            system.set_transform(transform_of(dvec3(0), glm::angleAxis(host_spin * time, z_axis)));
        });
        return system.read_fluid().velocity[1].at(8 * 16 + 12);
    };
    EXPECT_NEAR(upward_flow("'vec3(0, 0, 180 / pi * time)'", 0), 0.5625, 1e-2);
    EXPECT_NEAR(upward_flow("[0, 0, 0]", 1), 0, 1e-4);
}

// The force set leaves little room in its block for the segments of a step.
TEST_P(Conformance, TheMostForcesAndSurfacesStillSweep) {
    std::string tables = "[[emitter]]\nburst = 4\nspread = 180\nspeed = 30\n";
    for (int i = 0; i < 8; ++i) {
        tables += "[[force]]\ntype = 'curl'\noctaves = 8\n";
        tables += fmt::format(
            "[[collider]]\ntype = 'box'\nkeep = 'in'\nsize = [{0}, {0}, {0}]\nrotation = 'vec3(0, 0, 900 * time)'\n",
            8 - i);
    }
    const glm::dquat to_box = glm::conjugate(euler_rotation(z_axis * 45.0));
    EXPECT_LT(max_of(particles_at(0.05, tables),
                     [&](const Particle& p) { return outside_box(to_box * position(p), dvec3(1)); }),
              1e-5);
}

}  // namespace
}  // namespace mote::test
