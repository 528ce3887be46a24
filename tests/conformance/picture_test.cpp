// Tests the pictures that are drawn from each backend's own buffers.
#include <fmt/format.h>

#include <numbers>

#include "support/support.hpp"

namespace mote::test {
namespace {

constexpr std::array all_kinds{RendererKind::splat, RendererKind::points, RendererKind::sprites};
// The mean light that one dot of size 1 gives to a picture 2 units square.
constexpr double unit_dot_light = std::numbers::pi / 16 / 4;

std::string one_particle(const std::string& keys) {
    return fmt::format("emitter = [{{ burst = 1, lifetime = 4, {} }}]\n", keys);
}

// Returns the centroid of a picture's red light, in world units from the middle of the picture, with y up.
glm::dvec2 centroid(const LinearImage& image) {
    glm::dvec3 sum(0);
    for (int i = 0; i < image.width * image.height; ++i) {
        sum += glm::dvec3(i % image.width + 0.5, std::floor(i / image.width) + 0.5, 1) * light_at(image, i, 0).r;
    }
    return {sum.x / sum.z / 32 - 1, 1 - sum.y / sum.z / 32};
}

TEST_P(Picture, BrightnessDependsOnNeitherCountNorResolutionNorRenderer) {
    const Effect effect = parse_effect(orthographic_camera +
                                       "emitter = [{ count = 4000, size = 0.02, color = [1, 0.5, 0.01], alpha = 0.5, "
                                       "intensity = 3, shape = { type = 'box' } }]");
    const dvec3 expected = dvec3(1, 0.5, 0.01) * (4000 * 0.02 * 0.02 * 1.5 * unit_dot_light);
    for (const RendererKind kind : all_kinds) {
        for (const auto& [count, side] : {std::pair(4000, 64), std::pair(500, 333), std::pair(60'000, 100)}) {
            System system = make(scale_effect(effect, count));
            RendererOptions options = square_options(kind);
            options.width = options.height = side;
            Renderer renderer(options, shared_context());
            renderer.draw(system);
            EXPECT_TRUE(
                near(mean_light(renderer.light()) / expected, dvec3(1), kind == RendererKind::sprites ? 0.08 : 0.03))
                << static_cast<int>(kind) << " " << side;
        }
    }
}

TEST_P(Picture, FilteredSplatsHaveSubpixelPositionsAndNearestOnesFillOnePixel) {
    for (const double x : {0.2, 0.21, -0.73}) {
        const std::string effect = one_particle(fmt::format("position = [{}, 0.4, 0], size = 0.05", x));
        EXPECT_LT(glm::distance(centroid(draw(effect)), {x, 0.4}), 2e-4);
        const LinearImage nearest = draw("render.filter = 'nearest'\n" + effect);
        EXPECT_NEAR(light_at(nearest, static_cast<int>((x + 1) * 32), 19).r, 0.05 * 0.05 * unit_dot_light * 64 * 64,
                    1e-3);
    }
}

TEST_P(Picture, LargeParticlesAreTheSameSoftDotInEveryRenderer) {
    for (const RendererKind kind : all_kinds) {
        RendererOptions options = square_options(kind);
        options.width = options.height = 256;
        const LinearImage image = draw(one_particle("size = 0.2"), 0, options);
        for (const int x : {128, 133, 138, 142}) {
            const double squared = (std::pow(x - 127.5, 2) + 0.25) / (12.8 * 12.8);
            EXPECT_NEAR(light_at(image, x, 128).g, std::pow(std::max(1 - squared, 0.0), 3), 0.015)
                << static_cast<int>(kind);
        }
    }
}

TEST_P(Picture, PerspectiveShrinksParticlesAndCullsThoseBehindTheCamera) {
    const auto light = [&](double z, RendererKind kind) {
        System system = make("camera.fov = 90\n" +
                             one_particle(fmt::format("position = [0, 0, {}], size = 0.1, intensity = 9", z)));
        Renderer renderer(square_options(kind), shared_context());
        renderer.draw(system);
        return mean_light(renderer.light()).r;
    };
    for (const RendererKind kind : {RendererKind::splat, RendererKind::points}) {
        EXPECT_NEAR(light(2, kind) / light(0, kind), 4, 0.01);
        EXPECT_EQ(light(5, kind), 0);
    }
}

// Checks the whole pipeline, from a preset's first step to its post-processed picture. The gl backend has a looser
// tolerance because it draws points, not splats.
TEST_P(Picture, WellsPresetMatchesTheCpuPicture) {
    Effect effect = scale_effect(load_preset("wells"), 20'000);
    effect.prewarm = 0;
    effect.render.background = {0, 0, 0};
    const auto picture = [](System system, const std::optional<Context>& context) {
        Renderer renderer({.width = 320, .height = 180, .keep_light = true}, context);
        renderer.draw_at(system, 1);
        return std::pair(renderer.light(), renderer.image().rgba);
    };
    const auto [light, levels] = picture(make(effect), shared_context());
    const auto [cpu_light, cpu_levels] = picture(System(effect), {});
    EXPECT_GT(mean_light(cpu_light).z, 0.005);
    RecordProperty("difference", fmt::format("{}", difference(light, cpu_light)));
    EXPECT_LT(difference(light, cpu_light), GetParam() == BackendKind::gl ? 1e-3 : 1e-4);
    const auto within_a_level = [](int a, int b) { return std::abs(a - b) <= 1; };
    EXPECT_TRUE(GetParam() == BackendKind::gl || std::ranges::equal(levels, cpu_levels, within_a_level));
}

TEST_P(Picture, DrawingExtrapolatesBetweenSteps) {
    System system = make("step_rate = 2\n" + orthographic_camera +
                         "emitter = [{ name = 'e', burst = 1, size = 0.05, velocity = [1, 0, 0], space = 'local' }]");
    Renderer renderer(square_options(), shared_context());
    system.seek(0);
    system.set_transform({{0, 0.5, 0}});
    system.advance(0.25);
    renderer.draw(system);
    EXPECT_LT(glm::distance(centroid(renderer.light()), {0.25, 0.5}), 1e-3);
}

TEST_P(Picture, AHostBurstIsDrawnAtOnceAndDeadParticlesAreNot) {
    for (const RendererKind kind : all_kinds) {
        System system =
            make(orthographic_camera + "emitter = [{ name = 'e', capacity = 3, size = 0.2, lifetime = 0.1 }]");
        Renderer renderer(square_options(kind), shared_context());
        for (const double x : {-0.5, 0.5, 0.25}) {
            system.emit("e", {.count = 2, .position = {x, 0, 0}});
            renderer.draw(system);
            EXPECT_NEAR(centroid(renderer.light()).x, x, 2e-3);
            system.step(6);
            renderer.draw(system);
            EXPECT_EQ(mean_light(renderer.light()), dvec3(0));
        }
    }
}

TEST_P(Picture, AlphaAndAdditiveSpritesAreSortedAcrossEmitters) {
    const auto sprite_emitter = [](const char* color, double z, const char* blend) {
        return fmt::format(
            "[[emitter]]\nburst = 1\nsize = 1\nsprite.texture = 'mote:disc'\nalpha = 0.5\ncolor = '{}'\nposition = [0, "
            "0, {}]\nblend = '{}'\n",
            color, z, blend);
    };
    const LinearImage image = draw(sprite_emitter("#f00", 1, "alpha") + sprite_emitter("#00f", -1, "alpha") +
                                   sprite_emitter("#0f0", 0, "add"));
    EXPECT_LT(glm::distance(light_at(image, 32, 32), {0.5, 0.25, 0.25, 0.75}), 1e-3);
}

TEST_P(Picture, ManySpritesAreInOrderInEveryFrame) {
    // A particle's red channel grows with z, so the middle pixel shows whether the nearest sprite was drawn last.
    System system = make(orthographic_camera + R"toml([[emitter]]
        rate = 3000
        lifetime = 0.3
        size = 0.3
        blend = 'alpha'
        sprite.texture = 'mote:disc'
        birth = { position = 'vec3(0, 0, 6 * random - 3)', color = 'vec3(position.z + 3)' })toml");
    Renderer renderer(square_options(), shared_context());
    for (int frame = 0; frame < 5; ++frame) {
        system.step(9);
        const double nearest = max_of(system.read().particles, [](const Particle& p) { return p.position[2] + 3; });
        renderer.draw(system);
        EXPECT_NEAR(light_at(renderer.light(), 32, 32).r, nearest, 1e-3);
    }
}

TEST_P(Picture, FlipbooksPlayInReadingOrderAndBlendFrames) {
    save_png({2, 2, {255, 0, 0, 255, 0, 255, 0, 255, 0, 0, 255, 255, 255, 255, 255, 128}}, folder / "f.png");
    const auto at_time = [&](double seconds, const char* keys) {
        return dvec3(light_at(
            draw(one_particle(fmt::format("size = 1, sprite = {{ texture = 'f.png', columns = 2, rows = 2{} }}", keys)),
                 seconds),
            20, 44));
    };
    EXPECT_TRUE(near(at_time(0, ""), {1, 0, 0}, 1e-3));
    EXPECT_TRUE(near(at_time(2, ""), {0, 0.5, 0.5}, 1e-3));
    EXPECT_TRUE(near(at_time(3, ", fps = 1"), dvec3(128.0 / 255), 1e-3));
    EXPECT_TRUE(near(at_time(2.5, ", fps = 1, frames = 3"), {0.5, 0, 0.5}, 1e-3));
}

TEST_P(Picture, SpritesRotateStretchAndFaceAFixedNormal) {
    // The texture is opaque only in its top right quadrant.
    save_png({2, 2, {0, 0, 0, 0, 255, 255, 255, 255, 0, 0, 0, 0, 0, 0, 0, 0}}, folder / "q.png");
    const auto quadrant = [&](const char* keys, double seconds) {
        return glm::sign(
            centroid(draw(one_particle(fmt::format("size = 1, sprite.texture = 'q.png'{}", keys)), seconds)));
    };
    EXPECT_EQ(quadrant("", 0), glm::dvec2(1, 1));
    EXPECT_EQ(quadrant(", angle = 90", 0), glm::dvec2(-1, 1));
    EXPECT_EQ(quadrant(", spin = 90", 2), glm::dvec2(-1, -1));
    EXPECT_EQ(quadrant(", sprite.align = 'velocity', velocity = [1, 0, 0]", 0), glm::dvec2(1, -1));
    const double round = mean_light(draw(one_particle("size = 0.25, renderer = 'sprites'"))).r;
    EXPECT_NEAR(mean_light(draw(one_particle(
                               "size = 0.25, velocity = [0, 2, 0], sprite = { align = 'velocity', stretch = 0.5 }")))
                        .r /
                    round,
                5, 0.1);
    EXPECT_NEAR(
        mean_light(draw(one_particle("size = 1, sprite = { align = 'fixed', normal = [0, 0.8, 0.6] }"))).r / round,
        16 * 0.6, 0.2);
}

TEST_P(Picture, ZeroSizesAndVelocitiesDrawCorrectly) {
    for (const char* velocity : {"[0, 0, 0]", "[0, 0, 0.1]"}) {
        const std::string effect = one_particle(fmt::format(
            "size = [[0, 0], [1, 2]], velocity = {}, sprite = {{ align = 'velocity', stretch = 1 }}", velocity));
        EXPECT_EQ(mean_light(draw(effect, 0)), dvec3(0));
        EXPECT_NEAR(mean_light(draw(effect, 1)).r, 0.25 * unit_dot_light, 3e-4);
    }
}

TEST_P(Picture, RibbonsFollowTheirOwnParticleForTheirDuration) {
    const LinearImage image = draw(R"([[emitter]]
        burst = 1
        interval = 1
        capacity = 1
        lifetime = 1
        position = [-0.9, 0, 0]
        velocity = [1.8, 0, 0]
        size = 0.3
        renderer = 'none'
        ribbon = { duration = 0.5, segments = 8 })",
                                   1.75);
    // The head is at x = 0.45 and the tail at -0.45; the ribbon fades linearly between them.
    EXPECT_NEAR(light_at(image, 32, 32).r, 0.5, 0.04);
    EXPECT_NEAR(light_at(image, 43, 32).r, 0.9, 0.04);
    EXPECT_EQ(light_at(image, 16, 32).r + light_at(image, 48, 32).r + light_at(image, 32, 38).r, 0);
    const LinearImage young = draw(
        "emitter = [{ burst = 1, interval = 1, capacity = 1, lifetime = 1, size = 0.3, velocity = [0.9, 0, 0], "
        "renderer = 'none', ribbon.duration = 0.5 }]",
        1.2);
    EXPECT_GT(light_at(young, 36, 32).r, 0.3);
    EXPECT_EQ(light_at(young, 40, 32).r + light_at(young, 55, 32).r, 0);
}

TEST_P(Picture, ALocalSpaceRibbonKeepsItsWorldPositionBetweenSteps) {
    System system =
        make("step_rate = 4\n" + orthographic_camera +
             one_particle("space = 'local', position = 'vec3(time - 0.9, 0, 0)', size = 0.3, renderer = 'none', "
                          "ribbon = { duration = 2, segments = 8 }"));
    Renderer renderer(square_options(), shared_context());
    renderer.draw_at(system, 1);
    system.set_transform({{0, 0.5, 0}});
    system.advance(0.2);
    renderer.draw(system);
    EXPECT_GT(light_at(renderer.light(), 19, 32).r, 0.3);
    EXPECT_EQ(light_at(renderer.light(), 19, 16).r, 0);
    EXPECT_GT(light_at(renderer.light(), 40, 18).r, 0.3);
}

TEST_P(Picture, RibbonsMatchBetweenTheCpuAndGl) {
    for (const char* keys : {"size = 0.08, blend = 'alpha'", "size = 0.004"}) {
        const Effect effect = parse_effect(
            fmt::format("force = [{{ type = 'vortex', ease = 9 }}]\ncamera.position = [0, 4, 1]\nemitter = [{{ rate = "
                        "50, lifetime = 0.8, "
                        "shape.type = 'sphere', color = '#f84', renderer = 'none', ribbon.duration = 0.5, {} }}]",
                        keys));
        const auto drawn_by = [&](PostChain chain) {
            System system = make(effect);
            Renderer renderer({.width = 301, .height = 203, .keep_light = true, .post = chain}, shared_context());
            renderer.draw_at(system, 1.5);
            return renderer.light();
        };
        EXPECT_LT(difference(drawn_by(PostChain::automatic), drawn_by(PostChain::gl)), 0.05) << keys;
    }
}

TEST_P(Picture, TrailsLastTheSameTimeAtAnyFrameRate) {
    const std::string effect = "render.trails = 0.2\nemitter = [{ burst = 1, lifetime = 1, size = 0.5 }]";
    const double full = mean_light(draw(effect, 0.5)).r;
    EXPECT_NEAR(full, 0.25 * unit_dot_light, 2e-4);
    for (const int rate : {20, 200}) {
        System system = make(orthographic_camera + effect);
        Renderer renderer(square_options(), shared_context());
        renderer.draw_at(system, 1);
        const double before = mean_light(renderer.light()).r;
        for (int frame = 0; frame < rate * 2 / 5; ++frame) {
            system.advance(1.0 / rate);
            renderer.draw(system);
        }
        EXPECT_NEAR(mean_light(renderer.light()).r / before, std::exp(-2), 1e-3) << rate;
    }
}

TEST_P(Picture, DrawAtGivesTheSameTrailsAsDrawingEveryFrame) {
    const std::string effect =
        "render.trails = 0.05\nforce = [{ type = 'curl' }]\nemitter = [{ rate = 300, size = 0.05, spread = 180, speed "
        "= 1 }]";
    System system = make(orthographic_camera + effect);
    Renderer renderer(square_options(), shared_context());
    for (int frame = 0; frame < 90; ++frame) {
        system.advance(1.0 / 60);
        renderer.draw(system);
    }
    EXPECT_LT(difference(draw(effect, 1.5), renderer.light()), 1e-3);
}

TEST_P(Picture, BothPostChainsGiveTheSamePicture) {
    const Effect effect =
        parse_effect(R"(render = { trails = 0.03, blur = 9, bloom = 0.4, exposure = 2, background = '#102030' }
        emitter = [{ rate = 9000, size = 0.05, spread = 180, speed = 2, renderer = 'splat', color = '#f84' },
                   { count = 20, size = 0.5, blend = 'alpha', shape = { type = 'box' } }])");
    std::vector<Renderer> renderers;
    for (const PostChain chain : {PostChain::cpu, PostChain::gl}) {
        System system = make(effect);
        renderers
            .emplace_back(RendererOptions{.width = 151, .height = 83, .keep_light = true, .post = chain},
                          shared_context())
            .draw_at(system, 0.5);
    }
    EXPECT_LT(difference(renderers[1].light(), renderers[0].light()), 1e-4);
    const std::vector<std::uint8_t>& expected = renderers[0].image().rgba;
    EXPECT_TRUE(
        std::ranges::equal(renderers[1].image().rgba, expected, [](int a, int b) { return std::abs(a - b) <= 1; }));
}

}  // namespace
}  // namespace mote::test
