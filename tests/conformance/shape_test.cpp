// Tests where particles are born and how they are launched. Each measure that is passed to uniform() is uniform on [0,
// 1] if the sampling is correct.
#include <fmt/format.h>

#include <numbers>

#include "support/support.hpp"

namespace mote::test {
namespace {

std::string emitter_with(const std::string& keys) { return "[[emitter]]\ncount = 20_011\n" + keys; }
std::string emitter_with_shape(const std::string& keys) { return emitter_with(fmt::format("shape = {{ {} }}", keys)); }

// Returns the angle of (x, y), mapped to [0, 1].
double angle_in_turns(double y, double x) { return std::atan2(y, x) / (2 * std::numbers::pi) + 0.5; }
double azimuth(const Particle& p) { return angle_in_turns(p.position[2], p.position[0]); }
double radius(const Particle& p) { return glm::length(position(p)); }
// Returns a particle's distance from the y axis.
double axis_distance(const Particle& p) { return std::hypot(p.position[0], p.position[2]); }

TEST_P(Conformance, BoxIsUniformAndItsAxesIndependent) {
    const auto all = particles_at(0, emitter_with_shape("type = 'box', size = [3, 2, 1]") + "\nposition = [1, 0, 0]");
    const auto unit = [](const Particle& p) { return (position(p) - dvec3(1, 0, 0)) / dvec3(3, 2, 1) + 0.5; };
    for (int axis = 0; axis < 3; ++axis) {
        EXPECT_TRUE(uniform(all, [&](const Particle& p) { return unit(p)[axis]; }));
        EXPECT_TRUE(
            uniform(all, [&](const Particle& p) { return glm::fract(unit(p)[axis] + unit(p)[(axis + 1) % 3]); }));
    }
}

TEST_P(Conformance, BoxSurfaceIsUniformByArea) {
    const auto all = particles_at(0, emitter_with_shape("type = 'box', size = [3, 2, 1], surface = true"));
    const dvec3 half(1.5, 1, 0.5);
    for (int axis = 0; axis < 3; ++axis) {
        EXPECT_NEAR(mean(all, [&](const Particle& p) { return position(p)[axis] == half[axis]; }),
                    dvec3(2, 3, 6)[axis] / 22, 0.012);
        EXPECT_NEAR(mean(all, [&](const Particle& p) { return position(p)[axis] == -half[axis]; }),
                    dvec3(2, 3, 6)[axis] / 22, 0.012);
    }
}

TEST_P(Conformance, SphereIsUniformInVolume) {
    const auto ball = particles_at(0, "emitter = [{ count = 100_000, shape = { type = 'sphere' } }]");
    EXPECT_NEAR(mean(ball, [](const Particle& p) { return radius(p) < 0.5; }), 0.125, 0.004);
    EXPECT_TRUE(uniform(ball, [](const Particle& p) { return std::pow(radius(p), 3); }));
    EXPECT_TRUE(uniform(ball, [](const Particle& p) { return p.position[0] / radius(p) / 2 + 0.5; }));
    EXPECT_TRUE(uniform(ball, azimuth));
    EXPECT_TRUE(uniform(particles_at(0, emitter_with_shape("type = 'sphere', radius = 2, inner_radius = 1")),
                        [](const Particle& p) { return (std::pow(radius(p), 3) - 1) / 7; }));
    EXPECT_LT(max_of(particles_at(0, emitter_with_shape("type = 'sphere', radius = 2, surface = true")),
                     [](const Particle& p) { return std::abs(radius(p) - 2); }),
              1e-5);
}

TEST_P(Conformance, DiscRingAndLineAreUniform) {
    const auto disc = particles_at(0, emitter_with_shape("type = 'disc', radius = 2"));
    EXPECT_TRUE(uniform(
        disc, [](const Particle& p) { return axis_distance(p) * axis_distance(p) / 4 + std::abs(p.position[1]); }));
    EXPECT_TRUE(uniform(disc, azimuth));
    EXPECT_TRUE(uniform(particles_at(0, emitter_with_shape("type = 'ring', radius = 2, width = 2")),
                        [](const Particle& p) { return (axis_distance(p) * axis_distance(p) - 1) / 8; }));
    const auto upright = particles_at(0, emitter_with_shape("type = 'ring', rotation = [90, 0, 0]"));
    EXPECT_LT(max_of(upright, [](const Particle& p) { return std::abs(radius(p) - 1) + std::abs(p.position[2]); }),
              1e-5);
    const auto line = particles_at(0, emitter_with_shape("type = 'line', from = [1, 0, 0], to = [3, 4, 0]"));
    EXPECT_TRUE(uniform(line, [](const Particle& p) { return p.position[1] / 4; }));
    EXPECT_LT(max_of(line, [](const Particle& p) { return std::abs(p.position[0] - 1 - p.position[1] / 2); }), 1e-5);
}

TEST_P(Conformance, ConeIsUniformInVolumeAndOnItsSide) {
    const auto solid = particles_at(0, emitter_with_shape("type = 'cone', radius = 1, height = 2"));
    EXPECT_TRUE(uniform(solid, [](const Particle& p) { return std::pow(p.position[1] / 2, 3); }));
    EXPECT_TRUE(uniform(solid, [](const Particle& p) { return std::pow(axis_distance(p) * 2 / p.position[1], 2); }));
    EXPECT_TRUE(uniform(particles_at(0, emitter_with_shape("type = 'cone', radius = 1, height = 2, surface = true")),
                        [](const Particle& p) { return axis_distance(p) * axis_distance(p); }));
}

TEST_P(Conformance, MeshIsUniformByAreaAndLaunchesAlongItsNormals) {
    // A unit square facing +z, and a triangle of area 3 facing +y.
    folder.write("a b/m.obj",
                 "\xef\xbb\xbfv 0 0 0\r\nv 1 0 0\r\nv 1 1 0\r\nv 0 1 0\r\nv 0 5 0\r\nv 0 5 2\r\nv 3 5 0\r\nf 1 2 3 "
                 "4\r\nf 5 6 7\r\n");
    const auto all = particles_at(
        0, emitter_with_shape("type = 'mesh', file = 'a b/m.obj', scale = 2") + "\naim = 'radial'\nspeed = 1");
    std::array<std::vector<Particle>, 2> parts;
    for (const Particle& p : all) {
        parts.at(p.position[1] > 9 ? 1 : 0).push_back(p);
    }
    EXPECT_NEAR(static_cast<double>(parts[0].size()) / 20'011, 0.25, 0.012);
    EXPECT_TRUE(uniform(parts[0], [](const Particle& p) { return p.position[0] / 2; }));
    EXPECT_TRUE(uniform(parts[1], [](const Particle& p) { return std::pow(1 - p.position[0] / 6, 2); }));
    EXPECT_TRUE(near(velocity(parts[0].at(0)), {0, 0, 1}, 1e-5));
    EXPECT_TRUE(near(velocity(parts[1].at(0)), {0, 1, 0}, 1e-5));
}

TEST_P(Conformance, AConcaveFaceIsUniform) {
    // The face is a T: a stem of two unit squares, under a bar of three.
    folder.write("t.obj", "v 1 0 0\nv 2 0 0\nv 2 2 0\nv 3 2 0\nv 3 3 0\nv 0 3 0\nv 0 2 0\nv 1 2 0\nf 1 2 3 4 5 6 7 8");
    const auto all = particles_at(0, emitter_with_shape("type = 'mesh', file = 't.obj'"));
    EXPECT_LT(
        max_of(all, [](const Particle& p) { return std::min(2 - position(p).y, std::abs(position(p).x - 1.5) - 0.5); }),
        1e-5);
    EXPECT_TRUE(uniform(all, [](const Particle& p) { return std::max(position(p).y, 3 * position(p).y - 4) / 5; }));
}

TEST_P(Conformance, ImageGivesDensityAndColour) {
    save_png({2, 2, {255, 0, 0, 255, 0, 0, 0, 0, 9, 9, 9, 0, 0, 128, 255, 85}}, folder / "i.png");
    const Particles all = make(emitter_with_shape("type = 'image', file = 'i.png', width = 4")).read({.looks = true});
    EXPECT_NEAR(mean(all.particles, [](const Particle& p) { return p.position[0] <= 0 && p.position[1] >= 0; }), 0.75,
                0.012);
    EXPECT_TRUE(uniform(all.particles, [](const Particle& p) { return std::abs(p.position[0]) / 2; }));
    EXPECT_LT(max_of(all.particles,
                     [&](const Particle& p) {
                         return glm::distance(vec(all.looks[p.id].color),
                                              p.position[0] < 0 ? dvec3(1, 0, 0) : dvec3(0, 0.21586, 1)) +
                                (p.position[0] * p.position[1] > 0 ? 1 : 0);
                     }),
              1e-4);
}

TEST_P(Conformance, LaunchConeIsUniformAroundAnyDirection) {
    for (const dvec3 direction : {dvec3(0, 1, 0), dvec3(0, -1, 0), dvec3(0, 0, -1), dvec3(0, 0, 1), dvec3(1, 2, -3)}) {
        const auto all =
            particles_at(0, emitter_with(fmt::format("spread = 45\nspeed = [1, 3]\ndirection = [{}, {}, {}]",
                                                     direction.x, direction.y, direction.z)));
        const dvec3 axis = glm::normalize(direction);
        const dvec3 u = glm::normalize(glm::cross(axis, dvec3(1, 0.3, 0.1)));
        EXPECT_TRUE(uniform(all, [&](const Particle& p) {
            return (1 - glm::dot(glm::normalize(velocity(p)), axis)) / (1 - std::sqrt(0.5));
        }));
        EXPECT_TRUE(uniform(all, [&](const Particle& p) {
            return angle_in_turns(glm::dot(velocity(p), u), glm::dot(velocity(p), glm::cross(axis, u)));
        }));
        EXPECT_TRUE(uniform(all, [](const Particle& p) { return (glm::length(velocity(p)) - 1) / 2; }));
    }
}

TEST_P(Conformance, RadialLaunchPointsOutwardsAndIsIsotropicFromAPoint) {
    const auto all =
        particles_at(0, emitter_with_shape("type = 'sphere', surface = true") + "\naim = 'radial'\nspeed = 2");
    EXPECT_LT(max_of(all, [](const Particle& p) { return glm::distance(velocity(p), position(p) * 2.0); }), 1e-5);
    EXPECT_TRUE(uniform(particles_at(0, emitter_with("aim = 'radial'\nspeed = 1")),
                        [](const Particle& p) { return p.velocity[1] / 2 + 0.5; }));
}

TEST_P(Conformance, RotationTurnsTheShapeAndTheLaunch) {
    const Particle p = single_particle(
        0, "shape = { type = 'line', from = [1, 0, 0], to = [1, 0, 0] }\nspeed = 2\nrotation = [90, 0, 90]", "");
    EXPECT_TRUE(near(position(p), {0, 1, 0}, 1e-6));
    EXPECT_TRUE(near(velocity(p), {0, 0, 2}, 1e-6));
}

TEST_P(Conformance, BirthExpressionsSetPositionColourAndSize) {
    System system = make(R"toml([[emitter]]
        rate = 1000
        position = [0, 0, 1]
        size = 5
        birth = { position = 'vec3(id, time, random(3))', velocity = 'vec3(0, 0, 0 * position.x)', color = 'vec3(random(3), random, random)', size = 'position.x / 2' })toml");
    system.seek(1);
    const Particles all = system.read({.looks = true});
    EXPECT_LT(max_of(all.particles,
                     [&](const Particle& p) {
                         const Look& look = all.looks[p.id];
                         return glm::distance(position(p), dvec3(p.id, 1 - p.age, 1 + look.color[0])) +
                                std::abs(look.size - p.position[0] / 2);
                     }),
              1e-4);
    EXPECT_TRUE(uniform(all.particles, [&](const Particle& p) {
        return glm::fract(all.looks[p.id].color[1] - all.looks[p.id].color[2]);
    }));
}

TEST_P(Conformance, ExpressionFunctionsMatchTheStandardLibrary) {
    const std::vector<std::pair<std::string, std::function<dvec3(double, double)>>> cases{
        {"vec3(sin(3 * x), cos(3 * x), tan(x / 2))",
         [](double x, double) { return dvec3(std::sin(3 * x), std::cos(3 * x), std::tan(x / 2)); }},
        {"vec3(exp(x), log(abs(x) + 0.01), pow(abs(x), y + 2))",
         [](double x, double y) {
             return dvec3(std::exp(x), std::log(std::abs(x) + 0.01), std::pow(std::abs(x), y + 2));
         }},
        {"vec3(atan(y, x), asin(x / 2.1), acos(x / 2.1))",
         [](double x, double y) { return dvec3(std::atan2(y, x), std::asin(x / 2.1), std::acos(x / 2.1)); }},
        {"vec3(mod(x, 0.5), floor(x) + ceil(y), sign(x) * pow(x, 3))",
         [](double x, double y) {
             return dvec3(glm::mod(x, 0.5), std::floor(x) + std::ceil(y), std::pow(std::abs(x), 3));
         }},
        {"x < y && !(x > 1) ? vec3(1, min(x, 0), max(x, 0)) : vec3(smoothstep(0, 1, x), clamp(y, 0, 1), step(1, y))",
         [](double x, double y) {
             return x < y && x <= 1 ? dvec3(1, std::min(x, 0.0), std::max(x, 0.0))
                                    : dvec3(glm::smoothstep(0.0, 1.0, x), glm::clamp(y, 0.0, 1.0), y >= 1);
         }},
    };
    for (const auto& entry : cases) {
        // Rewrite the variables x and y as position.x and position.y.
        std::string text;
        for (std::size_t i = 0; i < entry.first.size(); ++i) {
            const bool alone =
                std::isalpha(entry.first[i + 1]) == 0 && (i == 0 || std::isalpha(entry.first[i - 1]) == 0);
            text += (alone && std::isalpha(entry.first[i]) != 0 ? "position." : "") + entry.first.substr(i, 1);
        }
        const auto all = particles_at(
            0, emitter_with_shape("type = 'box', size = [4, 4, 4]") + fmt::format("\nbirth.velocity = '{}'", text));
        EXPECT_LT(max_of(all,
                         [&](const Particle& p) {
                             return glm::distance(velocity(p), entry.second(p.position[0], p.position[1]));
                         }),
                  3e-5)
            << text;
    }
}

TEST_P(Conformance, NoiseFunctionsHaveTheirStatedRange) {
    const auto all = particles_at(
        0, emitter_with_shape("type = 'box', size = [99, 99, 99]") +
               "\nbirth = { velocity = 'vec3(noise(position), length(curl(position)), curl(position).z)' }");
    EXPECT_THAT(max_of(all, [](const Particle& p) { return std::abs(p.velocity[0]); }),
                ::testing::AllOf(::testing::Gt(0.6), ::testing::Le(1)));
    EXPECT_NEAR(mean(all, [](const Particle& p) { return p.velocity[1] * p.velocity[1]; }), 1, 0.04);
    EXPECT_NEAR(mean(all, [](const Particle& p) { return p.velocity[2] * p.velocity[2]; }), 1.0 / 3, 0.02);
}

}  // namespace
}  // namespace mote::test
