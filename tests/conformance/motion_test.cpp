// Tests forces and integration against their closed forms.
#include <fmt/format.h>

#include "support/support.hpp"

namespace mote::test {
namespace {

std::string force(const std::string& keys) { return fmt::format("force = [{{ {} }}]\n", keys); }

// Returns an effect that samples a force field with particles at rest in a box. After one step of 1/1000 s, each
// particle's velocity is a thousandth of its acceleration.
std::string probes(const std::string& tables, const std::string& size = "[4, 4, 4]", int count = 2000) {
    return fmt::format(
        "step_rate = 1000\n{}\n[[emitter]]\ncount = {}\nlifetime = inf\nshape = {{ type = 'box', size = {} }}", tables,
        count, size);
}

// These recover a probe's acceleration and initial position after its one step.
dvec3 acceleration(const Particle& p) { return velocity(p) * 1000.0; }
dvec3 initial_position(const Particle& p) { return position(p) - velocity(p) / 2000.0; }

// Measures how far a probe's acceleration is from expected(initial position).
Measure error_from(const std::function<dvec3(dvec3)>& expected) {
    return [=](const Particle& p) { return glm::distance(acceleration(p), expected(initial_position(p))); };
}

TEST_P(Conformance, FreeFallIsExactAtEveryAge) {
    const auto all = particles_at(
        1, force("type = 'gravity', acceleration = [0, -10, 0]") + "[[emitter]]\nrate = 997\nvelocity = [1, 3, 0]");
    ASSERT_EQ(all.size(), 997);
    EXPECT_LT(max_of(all,
                     [](const Particle& p) {
                         return glm::distance(position(p), dvec3(p.age, 3 * p.age - 5 * p.age * p.age, 0));
                     }),
              2e-5);
    EXPECT_LT(max_of(all, [](const Particle& p) { return glm::distance(velocity(p), dvec3(1, 3 - 10 * p.age, 0)); }),
              2e-5);
}

TEST_P(Conformance, DragIsExactAtAnyStepRate) {
    for (const double rate : {0.01, 0.9, 200.0}) {
        for (const double steps : {30, 240}) {
            const Particle p = single_particle(
                1, "velocity = [5, 0, 0]",
                fmt::format(
                    "force = [{{ type = 'drag', rate = {} }}, {{ type = 'gravity', acceleration = [0, -2, 0] }}]",
                    rate),
                steps);
            const double gain = -std::expm1(-rate) / rate;
            EXPECT_TRUE(near(velocity(p), {5 * std::exp(-rate), -2 * gain, 0}, 1e-4)) << rate << " " << steps;
            EXPECT_TRUE(near(position(p), {5 * gain, -2 * (1 - gain) / rate, 0}, 1e-4)) << rate << " " << steps;
        }
    }
}

TEST_P(Conformance, OrbitKeepsItsEnergyAndRadius) {
    const Particle p = single_particle(60, "position = [1, 0, 0]\nvelocity = [0, 0, 1]",
                                       force("type = 'well', strength = 1, softening = 0"));
    EXPECT_NEAR(glm::dot(velocity(p), velocity(p)) / 2 - 1 / glm::length(position(p)), -0.5, 1e-4);
    EXPECT_TRUE(near(position(p), {std::cos(60), 0, std::sin(60)}, 0.02));
}

TEST_P(Conformance, ForcesAreFiniteAtTheirCentres) {
    for (const char* keys :
         {"type = 'well', softening = 0", "type = 'attractor', radius = 0", "type = 'repulsion'", "type = 'vortex'"}) {
        EXPECT_EQ(position(single_particle(1, "", force(keys))), dvec3(0)) << keys;
    }
}

TEST_P(Conformance, PointForcesFollowTheirFormulas) {
    const dvec3 centre(0.5, 0, -0.25);
    const auto check = [&](const std::string& keys, const std::function<dvec3(dvec3, double)>& expected) {
        const auto all = particles_at(0.001, probes(force(keys + ", position = [0.5, 0, -0.25]")));
        EXPECT_LT(max_of(all, error_from([&](dvec3 p) { return expected(centre - p, glm::distance(p, centre)); })),
                  2e-4)
            << keys;
    };
    const auto fade = [](double x) { return glm::smoothstep(0.0, 1.0, x); };
    check("type = 'well', strength = 2, softening = 0.5",
          [](dvec3 d, double r) { return 2.0 * d / std::pow(r * r + 0.25, 1.5); });
    check("type = 'attractor', strength = 3, radius = 0.5",
          [](dvec3 d, double r) { return 3.0 * d / std::max(r, 0.5); });
    check("type = 'repulsion', strength = 3, radius = 2",
          [&](dvec3 d, double r) { return -3.0 * d / r * fade(1 - r / 2); });
    check("type = 'gravity', acceleration = [1, 2, 3], falloff = [1, 2]",
          [&](dvec3 /*d*/, double r) { return dvec3(1, 2, 3) * fade(2 - r); });
    check("type = 'vortex', axis = [0, 2, 0], strength = 3, radius = 0.5, pull = 1", [](dvec3 d, double /*r*/) {
        return (dvec3(-d.z, 0, d.x) * 3.0 + dvec3(d.x, 0, d.z)) / (d.x * d.x + d.z * d.z + 0.25);
    });
}

TEST_P(Conformance, WindAndEasingApproachTheFlowExponentially) {
    for (const char* keys : {"type = 'wind', velocity = [3, 0, 0], rate = 2",
                             "type = 'wind', velocity = [3, 0, 0], rate = 2, falloff = [50, 60]",
                             "type = 'custom', acceleration = 'vec3(3, 0, 0)', ease = 2"}) {
        EXPECT_TRUE(near(velocity(single_particle(1, "velocity = [0, 1, 0]", force(keys))),
                         {3 - 3 * std::exp(-2), std::exp(-2), 0}, 1e-5))
            << keys;
    }
    EXPECT_EQ(velocity(single_particle(1, "position = [5, 0, 0]\nvelocity = [0, 1, 0]",
                                       force("type = 'drag', rate = 9, falloff = [1, 2]"))),
              dvec3(0, 1, 0));
}

TEST_P(Conformance, QuadraticDragSlowsAsOneOverTimeAndHasATerminalSpeed) {
    const Particle thrown = single_particle(1, "velocity = [4, 0, 0]", force("type = 'drag', quadratic = 0.5"));
    EXPECT_NEAR(thrown.velocity[0], 4.0 / 3, 1e-3);
    EXPECT_NEAR(thrown.position[0], std::log(3) / 0.5, 1e-3);
    const std::string falling =
        "force = [{ type = 'drag', quadratic = 2.5 }, { type = 'gravity', acceleration = [0, -10, 0] }]";
    EXPECT_NEAR(single_particle(5, "velocity = [0, -5000, 0]", falling, 30).velocity[1], -2, 1e-4);
}

TEST_P(Conformance, SpeedLimitKeepsTheDirection) {
    const Particle p = single_particle(
        2, "", "force = [{ type = 'gravity', acceleration = [3, -4, 0] }, { type = 'speed_limit', speed = 1 }]");
    EXPECT_TRUE(near(velocity(p), {0.6, -0.8, 0}, 1e-5));
}

TEST_P(Conformance, CurlNoiseHasItsStrengthAsRmsAndNoBias) {
    for (const std::string extra : {"octaves = 1", "octaves = 4", "planar"}) {
        const std::string tables = extra == "planar" ? "planar = true\n" + force("type = 'curl', strength = 3")
                                                     : force("type = 'curl', strength = 3, " + extra);
        const auto all = particles_at(0.001, probes(tables, "[200, 200, 200]", 50'000));
        for (int axis = 0; axis < 3; ++axis) {
            const double share = extra != "planar" ? 3 : axis < 2 ? 4.5 : 0;
            EXPECT_NEAR(mean(all, [&](const Particle& p) { return std::pow(acceleration(p)[axis], 2); }), share,
                        0.05 * share)
                << extra;
            EXPECT_NEAR(mean(all, [&](const Particle& p) { return acceleration(p)[axis]; }), 0, 0.04) << extra;
        }
    }
}

TEST_P(Conformance, CurlNoiseHasNoDivergence) {
    for (const bool planar : {false, true}) {
        const std::string effect = probes(
            fmt::format("planar = {}\n", planar) + force("type = 'curl', octaves = 2, drift = 0.3"), "[4, 4, 4]", 3000);
        System system = make(effect);
        // Put six particles around each of 500 points, to estimate the divergence there by central differences.
        Particles stencils = system.read();
        const std::vector<Particle> centres = stencils.particles;
        constexpr float h = 1.0F / 512;
        for (std::size_t i = 0; i < 3000; ++i) {
            stencils.particles[i].position = centres[i / 6].position;
            stencils.particles[i].position.at(i % 6 / 2) += i % 2 == 0 ? h : -h;
        }
        system.load(stencils);
        system.step();
        const std::vector<Particle> all = system.read().particles;
        double divergence = 0;
        double scale = 0;
        for (std::size_t i = 0; i < all.size(); i += 6) {
            dvec3 slopes;
            for (std::size_t axis = 0; axis < 3; ++axis) {
                slopes[static_cast<int>(axis)] =
                    all[i + 2 * axis].velocity.at(axis) - all[i + 2 * axis + 1].velocity.at(axis);
            }
            divergence += std::abs(slopes.x + slopes.y + slopes.z);
            scale += glm::length(slopes);
        }
        EXPECT_LT(divergence, 2e-3 * scale) << planar;
    }
}

TEST_P(Conformance, DriftChangesTheFieldAndZeroDriftDoesNot) {
    for (const double drift : {0.0, 0.5}) {
        System system = make(probes(force(fmt::format("type = 'curl', drift = {}", drift))));
        const Particles resting = system.read();
        const auto field_at = [&](double seconds) {
            system.seek(seconds);
            system.load(resting);
            system.step();
            return system.read().particles;
        };
        const std::vector<Particle> first = field_at(0);
        const double change = mean(field_at(0.5), [&](const Particle& p) {
            return glm::distance(acceleration(p), acceleration(first[p.id]));
        });
        EXPECT_EQ(change > 0.3, drift > 0) << change;
        EXPECT_EQ(change == 0, drift == 0) << change;
    }
}

TEST_P(Conformance, VectorFieldsInterpolateFromFgaAndNpy) {
    // The files sample a linear field at the centres of 4 x 3 x 2 cells, so interpolation should be exact.
    const auto field = [](dvec3 p) { return dvec3(p.y + 1, 2 * p.z, -p.x); };
    std::string fga = "4,3,2,\r\n-4,-3,-4,\r\n4,3,4,\r\n";
    std::vector<float> samples;
    for (int i = 0; i < 24; ++i) {
        const dvec3 value = field({i % 4 * 2 - 3, i / 4 % 3 * 2 - 2, i / 12 * 4 - 2});
        fga += fmt::format("{},{},{}{}", value.x, value.y, value.z, i == 23 ? "" : ",\r\n");
        samples.insert(samples.end(),
                       {static_cast<float>(value.x), static_cast<float>(value.y), static_cast<float>(value.z)});
    }
    folder.write("wind é.fga", fga);
    folder.write("f.npy", npy_file("{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3, 4, 3), }", samples));
    for (const std::string keys : {"file = 'wind é.fga'", "file = 'f.npy', size = [8, 6, 8]"}) {
        EXPECT_LT(max_of(particles_at(0.001, probes(force("type = 'field', " + keys))), error_from(field)), 1e-4)
            << keys;
    }
    const auto rotated =
        particles_at(0.001, probes(force("type = 'field', file = 'wind é.fga', rotation = [0, 180, 0]")));
    EXPECT_LT(max_of(rotated, error_from([&](dvec3 p) { return field(p * dvec3(-1, 1, -1)) * dvec3(-1, 1, -1); })),
              1e-4);
    const auto tiled =
        particles_at(0.001, probes(force("type = 'field', file = 'wind é.fga', tile = true, position = [16, -6, 8]")));
    EXPECT_LT(max_of(tiled, error_from(field)), 1e-4);
    EXPECT_EQ(velocity(single_particle(1, "position = [4.1, 0, 0]", force("type = 'field', file = 'wind é.fga'"))),
              dvec3(0));
}

TEST_P(Conformance, CustomSpringOscillates) {
    const Particle p =
        single_particle(3, "position = [1, 0, 0]", force("type = 'custom', acceleration = '-4 * position'"), 240);
    EXPECT_TRUE(near(position(p), {std::cos(6), 0, 0}, 1e-4));
    const Particle held =
        single_particle(3, "position = [5, 1, 0]\nvelocity = [0, 2, 0]",
                        force("type = 'custom', acceleration = '4 * (birth_position - position)'"), 240);
    EXPECT_TRUE(near(position(held), {5, 1 + std::sin(6), 0}, 1e-3));
}

TEST_P(Conformance, CustomForcesSeeTheParticleTheTimeAndParameters) {
    System system = make(R"(parameters = { k = 1, v = [0, 0, 1] }
        force = [{ type = 'custom', acceleration = 'vec3(age, id * k, time + lifetime)' }, { type = 'custom', acceleration = 'v' }]
        emitter = [{ burst = 300, start = 1, lifetime = 4 }])");
    system.set_parameter("k", 0.5);
    system.set_parameter("v", Vec3{7, 0, 0});
    system.seek(3);
    EXPECT_LT(max_of(system.read().particles,
                     [](const Particle& p) { return glm::distance(velocity(p), dvec3(2 + 14, p.id, 4 + 8)); }),
              1e-3);
}

TEST_P(Conformance, AFieldIsReadInTheAxesOfItsFile) {
    // Each cell of a box from (1, 2, 3) to (3, 5, 7) holds the position of its own centre. In any convention of axes,
    // the field at a point must therefore equal that point.
    std::string text = "2,3,4,\n1,2,3,\n3,5,7,\n";
    for (int i = 0; i < 24; ++i) {
        text += fmt::format("{}.5,{}.5,{}.5,\n", 1 + i % 2, 2 + i / 2 % 3, 3 + i / 6);
    }
    folder.write("centres.fga", text);
    folder.write("flat.fga", "1,1,1,\n-1,-1,-1,\n1,1,1,\n1,2,3,");
    for (const auto& [axes, place, far_along_depth, flat] :
         {std::tuple("mote", dvec3(1.7, 2.9, 6.1), dvec3(0, 0, 50), dvec3(1, 2, 3)),
          {"unreal", {1.7, 6.1, 2.9}, {0, 50, 0}, {1, 3, 2}},
          {"blender", {1.7, 6.1, -2.9}, {0, 50, 0}, {1, 3, -2}},
          {"unity", {1.7, 2.9, -6.1}, {0, 0, 50}, {1, 2, -3}}}) {
        const auto acceleration_at = [&, &name = axes](const char* file, const dvec3& at) {
            return 60.0 * velocity(single_particle(
                              1.0 / 60, fmt::format("position = [{}, {}, {}]", at.x, at.y, at.z),
                              force(fmt::format("type = 'field', file = '{}', axes = '{}'", file, name))));
        };
        EXPECT_TRUE(near(acceleration_at("centres.fga", place), place, 1e-4)) << axes;
        EXPECT_TRUE(near(acceleration_at("centres.fga", place * dvec3(1, 1, -1)), {}, 0)) << axes;
        EXPECT_TRUE(near(acceleration_at("flat.fga", far_along_depth), flat, 1e-4)) << axes;
        EXPECT_TRUE(near(acceleration_at("flat.fga", 50.0 - far_along_depth - dvec3(50, 0, 0)), {}, 0)) << axes;
    }
}

// A quotient or a root that is a little low would put a particle in the wrong row of a grid.
TEST_P(Conformance, WholeNumbersDivideAndRoundExactly) {
    for (const int first : {0, -3000, 16'770'000}) {
        for (const int divisor : {3, 6, 41, -47, 1001}) {
            const auto all = particles_at(0, fmt::format(R"toml([[emitter]]
                burst = 3000
                birth.position = "vec3(mod(id + {0}, {1}), floor((id + {0}) / {1}), ceil((id + {0}) / {1}))"
                birth.velocity = "vec3(floor(sqrt(id)), sqrt(id * id), round(id / {1}))")toml",
                                                         first, divisor));
            ASSERT_EQ(all.size(), 3000);
            for (const Particle& p : all) {
                const auto id = static_cast<double>(p.id);
                const double quotient = (id + first) / divisor;
                ASSERT_TRUE(
                    near(position(p),
                         {id + first - divisor * std::floor(quotient), std::floor(quotient), std::ceil(quotient)}, 0))
                    << p.id << " + " << first << " over " << divisor;
                ASSERT_TRUE(near(velocity(p), {std::floor(std::sqrt(id)), id, std::floor(id / divisor + 0.5)}, 0));
            }
        }
    }
}

TEST_P(Conformance, NonFiniteExpressionsDoNotCorruptParticles) {
    const auto all = particles_at(
        1,
        R"toml(force = [{ type = 'custom', acceleration = 'vec3(1 / position.x, log(position.x) + sqrt(position.x - 1), 1) + normalize(0 * position)' },
                                           { type = 'custom', acceleration = 'vec3(exp(1e5 + age) * exp(1e5 + age), 0, 0)' },
                                           { type = 'well', strength = '1 / (time - time)' }]
                                  emitter = [{ count = 100, lifetime = inf }])toml");
    ASSERT_EQ(all.size(), 100);
    EXPECT_LT(max_of(all, [](const Particle& p) { return glm::distance(velocity(p), {0, 0, 1}); }), 1e-5);
    EXPECT_THAT(particles_at(2, force("type = 'custom', acceleration = 'vec3(9e11, 0, 0)'") +
                                    "emitter = [{ burst = 100, lifetime = 9 }]"),
                ::testing::IsEmpty());
}

TEST_P(Conformance, ForcesAndCollidersCanBeLimitedToEmitters) {
    const auto all = particles_at(1, R"(force = [{ type = 'gravity', acceleration = [0, -2, 0], emitters = ['a', 'b'] }]
        collider = [{ type = 'plane', position = [0, -0.5, 0], restitution = 0, emitters = ['b'] }]
        emitter = [{ name = 'a', burst = 1 }, { name = 'b', burst = 1 }, { burst = 1 }])");
    EXPECT_TRUE(near({all.at(0).position[1], all.at(1).position[1], all.at(2).position[1]}, {-1, -0.5, 0}, 1e-4));
}

TEST_P(Conformance, PlanarEffectsStayInThePlane) {
    const auto all = particles_at(1, R"(planar = true
        force = [{ type = 'curl' }, { type = 'well', position = [0, 0, 1] }]
        emitter = [{ rate = 3000, shape = { type = 'sphere' }, spread = 180, speed = 1 }])");
    EXPECT_EQ(max_of(all, [](const Particle& p) { return std::abs(p.position[2]) + std::abs(p.velocity[2]); }), 0);
    const auto fan = particles_at(0, "planar = true\nemitter = [{ count = 9000, spread = 30, speed = 2 }]");
    EXPECT_TRUE(uniform(
        fan, [](const Particle& p) { return glm::degrees(std::atan2(p.velocity[0], p.velocity[1])) / 60 + 0.5; }));
}

TEST_P(Conformance, LocalForcesMoveWithTheSystemAndGravityDoesNot) {
    System system =
        make(R"(force = [{ type = 'attractor', position = [1, 0, 0] }, { type = 'gravity', acceleration = [0, 0, -1] },
                                     { type = 'attractor', position = [1e6, 0, 0], space = 'world' }]
                            emitter = [{ burst = 1 }])");
    system.teleport({{10, 0, 0}, {0, 0, 1, 1}});
    system.step();
    EXPECT_TRUE(near(velocity(system.read().particles.at(0)) * 60.0, {1, 1, -1}, 1e-4));
}

}  // namespace
}  // namespace mote::test
