// Checks that the last frame of a looped bake leads into its first.
#include <fmt/format.h>

#include <random>

#include "support/bake.hpp"

namespace mote::test {
namespace {

// Returns the centre of a cell's opacity, in pixels.
glm::dvec2 centre_of(const Cell& cell) {
    const double total = cell.mean([&](int x, int y) { return cell.at(x, y).a; });
    return glm::dvec2(cell.mean([&](int x, int y) { return x * cell.at(x, y).a; }),
                      cell.mean([&](int x, int y) { return y * cell.at(x, y).a; })) /
           total;
}

TEST_F(Bake, ParticlesLoopWithoutASeamOrGhosting) {
    run(drifting_fire, {.frames = 30, .loop = true});
    expect_seamless_loop();
    EXPECT_EQ(read_json().at("loop"), "periodic");
    // Cross-fading would make these opaque discs partly transparent.
    for (const char* population : {"rate = 2", "count = 3"}) {
        run(fmt::format("{}emitter = [{{ {}, lifetime = 1.5, position = [-1.5, 0, 0], velocity = [2, 0, 0], size = "
                        "0.5, blend = 'alpha', sprite.texture = 'mote:disc' }}]",
                        front_camera, population),
            {.frames = 15, .gutter = 0, .own_camera = true, .loop = true});
        const std::vector<Cell> all = cells();
        for (std::size_t frame = 0; frame < all.size(); ++frame) {
            const Cell& next = all[(frame + 1) % all.size()];
            EXPECT_NEAR(all[frame].mean([&](int x, int y) { return all[frame].at(x, y).a > 250 ? 1 : 0; }), 0.09, 0.015)
                << frame;
            EXPECT_LT(next.mean([&](int x, int y) {
                return x < 4 ? 0 : std::abs(next.at(x, y).a - all[frame].bilinear(x - 64.0 / 30, y).a);
            }),
                      1.5)
                << frame;
        }
    }
}

TEST_F(Bake, TrailsAndFluidsLoopToo) {
    run("render.trails = 0.05\n" + drifting_fire, {.frames = 12, .loop = true});
    expect_seamless_loop();
    run(drifting_fire +
            "[fluid]\nresolution = 16\nlift = 4\nsides.top = 'open'\nsource = [{ radius = 0.4, temperature = 1, "
            "turbulence = 1 }]",
        {.frames = 30, .loop = true, .normals = true});
    expect_seamless_loop();
    expect_seamless_loop("a_normal.png");
    EXPECT_EQ(read_json().at("loop"), "blend");
}

// The particles live for two frames, so the picture is wherever the animation has just put them. A jump would move it
// across much of the cell in a frame or two, and a cross-fade over eight frames moves it by a fifth of that at most.
TEST_F(Bake, AnAnimationThatDoesNotRepeatLoopsWithoutAJump) {
    const std::vector<std::string> animations{
        "position = '0.7 * vec3(cos({0} * time), sin({0} * time), 0)' }}]",
        "space = 'local', position = '0.7 * vec3(cos({0} * time), sin({0} * time), 0)' }}]",
        "rotation = 'vec3(0, 0, degrees({0} * time))', birth.position = 'position + vec3(0.7, 0, 0)' }}]",
        "birth.position = 'position + 0.7 * vec3(cos({0} * time), sin({0} * time), 0)' }}]",
        "birth.position = 'position + 0.7 * vec3(cos({0} * id / 3000), sin({0} * id / 3000), 0)' }}]",
        "speed = 12, direction = 'vec3(cos({0} * time), sin({0} * time), 0)' }}]",
        R"toml(spin = 0 }}]
            force = [{{ type = 'wind', rate = 200, velocity = '12 * vec3(cos({0} * time), sin({0} * time), 0)' }}])toml",
        R"toml(spin = 0 }}]
            force = [{{ type = 'custom', acceleration = '400 * vec3(cos({0} * time), sin({0} * time), 0)' }}])toml",
        R"toml(spin = 0 }}]
            collider = [{{ type = 'sphere', keep = 'in', radius = 0.1, restitution = 0, position = '0.7 * vec3(cos({0} * time), sin({0} * time), 0)' }}])toml"};
    std::mt19937 random(1);
    for (const std::string& animation : animations) {
        const double turn_rate = 2.5 + 1e-3 * static_cast<double>(random() % 1000);
        run(front_camera +
                "emitter = [{ rate = 3000, lifetime = 0.07, size = 0.2, blend = 'alpha', "
                "shape = { type = 'sphere', radius = 0.05 }, renderer = 'sprites', " +
                fmt::format(fmt::runtime(animation), turn_rate) + "\n",
            {.frames = 30, .width = 32, .gutter = 0, .own_camera = true, .loop = true});
        const std::vector<Cell> all = cells();
        double reach = 0;
        double largest_step = 0;
        for (std::size_t i = 0; i < all.size(); ++i) {
            reach = std::max(reach, glm::distance(centre_of(all[i]), centre_of(all[0])));
            largest_step = std::max(largest_step, glm::distance(centre_of(all[i]), centre_of(all[(i + 1) % 30])));
        }
        EXPECT_LT(largest_step, 0.25 * reach) << animation;
        EXPECT_LT(glm::distance(centre_of(all.back()), centre_of(all[0])), 0.07 * reach) << animation;
    }
}

TEST_F(Bake, AnEffectThatRepeatsOrPausesLoopsWithoutBlending) {
    for (const char* keys : {"rate = 300, position = 'vec3(cos(4 * pi * time), sin(8 * pi * time), 0)'",
                             "rate = 300, speed = 2, rotation = 'vec3(0, 0, 720 * time)'",
                             "rate = 300, position = 'pointer + vec3(1, 0, 0)'", "rate = 'time < 0.2 ? 300 : 0'",
                             "rate = 300, duration = 0.4, position = 'vec3(time, 0, 0)'"}) {
        run(fmt::format("emitter = [{{ {}, lifetime = 0.3, size = 0.1 }}]", keys),
            {.frames = 15, .width = 16, .loop = true});
        EXPECT_EQ(read_json().at("loop"), "periodic") << keys;
    }
}

// Trails delay the emitters of an exact loop, and this one would miss its moment if its rate were not delayed too.
TEST_F(Bake, ALoopKeepsAnEffectInStepWithItsAnimation) {
    run("render.trails = 0.05\nemitter = [{ rate = 'time < 0.4 ? 300 : 0', lifetime = 0.3, speed = 1, size = 0.1 }]",
        {.frames = 30, .width = 16, .loop = true});
    EXPECT_EQ(read_json().at("loop"), "periodic");
    EXPECT_GT(cells()[10].at(8, 8).a, 100);
}

TEST_F(Bake, BirthsKeepAnEvenRhythmAcrossTheWrap) {
    for (const char* population : {"rate = 4.4", "burst = 1, interval = 0.23"}) {
        run(fmt::format("{}emitter = [{{ {}, lifetime = 2, position = [-1.5, 0, 0], velocity = [2, 0, 0], size = 0.2, "
                        "blend = 'alpha', sprite.texture = 'mote:disc' }}]",
                        front_camera, population),
            {.frames = 15, .gutter = 0, .own_camera = true, .loop = true});
        // Two births fit in the period, so the discs are half a unit, or 16 pixels, apart.
        const Cell cell = cells()[3];
        for (int x = 0; x < 48; ++x) {
            EXPECT_NEAR(cell.at(x, 32).a, cell.at(x + 16, 32).a, 2) << population;
        }
    }
}

TEST_F(Bake, BrightLightFadesInAndOutGradually) {
    run(front_camera +
            "emitter = [{ count = 1, lifetime = inf, space = 'local', size = 0.5, intensity = 200, "
            "position = 'vec3(time < 1 ? -0.5 : 0.5, 0, 0)' }]",
        {.frames = 64, .width = 16, .gutter = 0, .premultiplied = true, .own_camera = true, .loop = true});
    const std::vector<Cell> all = cells();
    EXPECT_GT(all[0].at(4, 8).r, 250);
    for (std::size_t i = 47; i < all.size(); ++i) {
        EXPECT_NEAR(all[i].at(4, 8).r, all[(i + 1) % 64].at(4, 8).r, 64) << i;
        EXPECT_NEAR(all[i].at(12, 8).r, all[(i + 1) % 64].at(12, 8).r, 64) << i;
    }
}

TEST_F(Bake, ALoopFindsAnEffectThatStartsLateOrEndsEarly) {
    for (const char* toml :
         {"emitter = [{ rate = 50, start = 40, lifetime = 0.2, size = 0.1, position = 'vec3(sin(time), 0, 0)' }]",
          "fluid.resolution = 8\nemitter = [{ burst = 50, lifetime = 0.6, size = 0.1, shape.type = 'sphere' }]"}) {
        run(toml, {.frames = 8, .width = 32, .loop = true});
        for (const Cell& cell : cells()) {
            EXPECT_GT(cell.mean([&](int x, int y) { return cell.at(x, y).a; }), 1) << toml;
        }
    }
}

}  // namespace
}  // namespace mote::test
