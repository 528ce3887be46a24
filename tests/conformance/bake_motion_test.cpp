// Checks a bake's motion map against known motion, and by warping each frame into the next.
#include <fmt/format.h>

#include <random>

#include "support/movie.hpp"

namespace mote::test {
namespace {

using glm::dvec2;

TEST_P(Picture, BakedMotionIsExactInTheFaintestTexels) {
    for (const char* renderer : {"splat", "points", "sprites"}) {
        const Movie movie = bake_movie(
            fmt::format("{}prewarm = 0.5\nemitter = [{{ rate = 600, lifetime = [0.05, 0.5], velocity = [0.5, 0, 0], "
                        "shape = {{ type = 'box', size = [3, 3, 0] }}, alpha = [[0, 0], [0.25, 1], [1, 0]], "
                        "size = 0.01, intensity = [0.5, 9], renderer = '{}' }}]",
                        wide_camera, renderer),
            GetParam(), {.frames = 1});
        EXPECT_LT(movie.max_error(0, 1, [](dvec2 /*at*/) { return dvec2(0.8, 0); }), 0.002) << renderer;
    }
}

TEST_P(Picture, BakedMotionIsTheTravelAndNotTheVelocity) {
    const std::string ball = wide_camera + "emitter = [{ burst = 1, size = 1, blend = 'alpha', ";
    const Movie falling = bake_movie(
        ball + "velocity = [3, 1.5, 0] }]\nforce = [{ type = 'gravity', acceleration = [0, -10, 0] }]", GetParam());
    for (std::size_t k = 0; k < 3; ++k) {
        const double rise = 0.15 - 0.05 * static_cast<double>(2 * k + 1);
        EXPECT_LT(falling.max_error(k, 1, [&](dvec2 /*at*/) { return 16.0 * dvec2(0.3, rise); }), 0.01) << k;
    }
    EXPECT_EQ(falling.scale, 5);
    const Movie bouncing = bake_movie(
        ball + "position = [0, 0.2, 0], velocity = [0, -8, 0] }]\ncollider = [{ type = 'plane', restitution = 1 }]",
        GetParam(), {.frames = 1});
    EXPECT_LT(bouncing.max_error(0, 1, [](dvec2 /*at*/) { return dvec2(0, 16 * 0.4); }), 0.01);
}

TEST_P(Picture, BakedMotionFollowsGrowthSpinAndPerspective) {
    const std::string sprite = "emitter = [{ burst = 1, lifetime = 1, blend = 'alpha', sprite.texture = 'mote:";
    const Movie growing =
        bake_movie(wide_camera + sprite + "ring', spin = 300, size = [[0, 2], [1, 4]] }]", GetParam());
    EXPECT_LT(growing.max_error(0, 128, [](dvec2 at) { return 0.1 * at; }), 0.02);
    EXPECT_LT(growing.warp_residue(), 0.25);

    const Movie turning = bake_movie(wide_camera + sprite + "spark', spin = 100, size = 3 }]", GetParam());
    const double angle = glm::radians(10.0);
    const auto turn = [&](dvec2 at) { return (std::cos(angle) - 1) * at + std::sin(angle) * dvec2(-at.y, at.x); };
    EXPECT_LT(turning.max_error(0, 128, turn), 0.02);

    // The sprite comes from 4 units away to 3.2, and so looks a quarter larger.
    const Movie nearing = bake_movie(sprite + "ring', size = 1, velocity = [0, 0, 8] }]", GetParam(), {.frames = 1});
    EXPECT_LT(nearing.max_error(0, 128, [](dvec2 at) { return 0.25 * at; }), 0.02);
}

TEST_P(Picture, BakedMotionIncludesThatOfALocalEmitter) {
    // The second population is replaced between one frame and the next.
    for (const char* lifetime : {"inf", "0.06"}) {
        const Movie movie = bake_movie(
            fmt::format("{}step_rate = 25\nemitter = [{{ count = 8, lifetime = {}, space = 'local', size = 0.3, "
                        "shape = {{ type = 'sphere', radius = 0.5 }}, position = 'vec3(2 * time, -time, 0)' }}]",
                        wide_camera, lifetime),
            GetParam());
        for (std::size_t k = 0; k < 3; ++k) {
            EXPECT_LT(movie.max_error(k, 1, [](dvec2 /*at*/) { return dvec2(3.2, -1.6); }), 0.01) << lifetime;
        }
    }
}

TEST_P(Picture, BakedMotionIsTheSameFarFromTheOrigin) {
    for (const char* keys : {"lifetime = inf, position = [1e7, 0, 0], velocity = [2, -1, 0]",
                             "lifetime = 0.06, space = 'local', position = 'vec3(1e7 + 2 * time, -time, 0)'"}) {
        const Movie movie =
            bake_movie(fmt::format("camera = {{ projection = 'orthographic', height = 4, position = [1e7, 0, 4], "
                                   "target = [1e7, 0, 0] }}\nemitter = [{{ count = 1, size = 0.5, {} }}]",
                                   keys),
                       GetParam(), {.frames = 1});
        EXPECT_LT(movie.max_error(0, 1, [](dvec2 /*at*/) { return dvec2(3.2, -1.6); }), 0.01) << keys;
    }
}

TEST_P(Picture, BakedMotionIsThatOfTheSpriteInFront) {
    const Movie movie = bake_movie(wide_camera + R"(emitter = [
        { burst = 1, size = 2, position = [0, 0, 1], velocity = [1, 0, 0], blend = 'alpha', sprite.texture = 'mote:disc' },
        { burst = 1, size = 1, velocity = [0, 1, 0], blend = 'alpha', sprite.texture = 'mote:disc' }])",
                                   GetParam(), {.frames = 1});
    EXPECT_LT(movie.max_error(0, 255, [](dvec2 /*at*/) { return dvec2(1.6, 0); }), 0.05);
}

TEST_P(Picture, BakedMotionWarpsRandomEffectsIntoTheirNextFrame) {
    std::mt19937 random(1);
    const auto between = [&](double low, double high) {
        return std::lerp(low, high, static_cast<double>(random() % 1000) / 1000);
    };
    for (const char* look :
         {"blend = 'alpha'", "renderer = 'splat'", "renderer = 'points'",
          "sprite.texture = 'mote:spark', spin = [-90, 90]", "sprite = { align = 'velocity', stretch = 0.2 }",
          "sprite = { align = 'fixed', normal = [0, 1, 1], texture = 'mote:disc' }, blend = 'alpha'",
          "space = 'local', rotation = 'vec3(0, 0, 60 * time)'"}) {
        const std::string toml = fmt::format(
            "seed = {}\nemitter = [{{ burst = 6, shape = {{ type = 'sphere', radius = 1, surface = true }}, "
            "aim = 'radial', speed = {}, size = [[0, 0.3], [1, {}]], color = '#f84', {} }}]\n"
            "force = [{{ type = 'vortex', axis = [0.3, 0, 1], strength = {} }}]",
            random() % 1000, between(0.3, 0.8), between(0.2, 1), look, between(3, 6));
        const dvec2 left = bake_movie(toml, GetParam(), {.frames = 2, .start = 0.2}).warp_residues();
        EXPECT_LT(left.x, 0.4) << toml;
        EXPECT_LT(left.y, 0.2) << toml;
    }
}

}  // namespace
}  // namespace mote::test
