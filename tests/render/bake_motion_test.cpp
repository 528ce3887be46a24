// Checks a bake's motion map for loops, trails and surfaces. The conformance tests check it for particles.
#include <fmt/format.h>

#include "support/movie.hpp"

namespace mote::test {
namespace {

using glm::dvec2;

class BakedMotion : public GlTest {};

TEST_F(BakedMotion, LeadsFromALoopsLastFrameToItsFirst) {
    const std::string toml = wide_camera +
                             "emitter = [{ rate = 2.5, lifetime = 3, position = [-3, 0, 0], velocity = [2, 0, 0], "
                             "size = 0.6, blend = 'alpha' }]";
    EXPECT_LT(bake_movie(toml, BackendKind::cpu, {.frames = 4, .loop = true}).warp_residue(true), 0.15);
}

// The particle goes round a circle by 3.84 pixels a frame, and the direction of its travel turns by a fifth of that.
TEST_F(BakedMotion, TrailsAndRibbonsTravelAlongTheirParticlesPath) {
    for (const auto& [trails, keys] :
         {std::pair(0.3, "renderer = 'sprites'"), {0, "renderer = 'none', ribbon.duration = 1"}}) {
        const Movie movie = bake_movie(
            fmt::format(
                "{}render.trails = {}\nemitter = [{{ burst = 1, lifetime = 9, size = 0.3, position = [1.2, 0, 0], "
                "velocity = [0, 2.4, 0], {} }}]\nforce = [{{ type = 'attractor', strength = 4.8 }}]",
                wide_camera, trails, keys),
            BackendKind::cpu, {.frames = 1, .start = 1.5});
        EXPECT_LT(movie.max_error(0, 8, [](dvec2 at) { return 3.84 * glm::normalize(dvec2(-at.y, at.x)); }), 3.84 / 5)
            << keys;
    }
}

TEST_F(BakedMotion, AGlowTravelsWithItsLight) {
    const Movie movie = bake_movie(wide_camera + R"(render.bloom = 0.8
        emitter = [{ burst = 1, size = 0.6, intensity = 3, position = [-1, 0, 0], velocity = [0, 2, 0] },
                   { burst = 1, size = 0.6, intensity = 3, position = [1, 0, 0], velocity = [0, -2, 0] }])",
                                   BackendKind::cpu);
    EXPECT_LT(movie.warp_residue(), 0.3);
}

TEST_F(BakedMotion, TerrainStandsStillBehindParticles) {
    const Movie movie =
        bake_movie(R"(camera = { position = [0, 9, 0], up = [0, 0, -1], projection = 'orthographic', height = 4 }
        collider = [{ type = 'terrain', resolution = 32 }]
        emitter = [{ burst = 1, size = 1, position = [0, 3, 0], velocity = [2, 0, 0], blend = 'alpha' }])",
                   BackendKind::cpu, {.frames = 1});
    EXPECT_TRUE(near(dvec3(movie.motion_at(0, 32, 32), 0), {3.2, 0, 0}, 0.05));
    for (int x = 0; x < Movie::side; ++x) {
        EXPECT_LT(glm::length(movie.motion_at(0, x, 12)), 0.05) << x;
    }
}

TEST_F(BakedMotion, ATilesWavesMoveAndItsParticlesDoNotJumpAcrossIt) {
    const std::string fluid =
        "fluid = { size = [2, 2, 0], resolution = 32, sides = { left = 'periodic', right = 'periodic', "
        "bottom = 'periodic', top = 'periodic' }";
    const Movie waves = bake_movie(fluid + ", surface = { enabled = true, chop = 0.2, wave_speed = 0.3 } }",
                                   BackendKind::cpu, {.frames = 3, .start = 2, .tile = true});
    EXPECT_LT(waves.warp_residue(), 0.75);
    const Movie crossing = bake_movie(fluid + R"( }
        force = [{ type = 'fluid', ease = 1e-6 }]
        emitter = [{ burst = 1, size = 0.3, position = [0.95, 0, 0], velocity = [1, 0, 0] }])",
                                      BackendKind::cpu, {.frames = 2, .tile = true});
    EXPECT_LT(crossing.max_error(0, 1, [](dvec2 /*at*/) { return dvec2(3.2, 0); }), 0.01);
}

}  // namespace
}  // namespace mote::test
