// Tests the drawing of terrain, water, and scenes with several systems.
#include <fmt/format.h>

#include "support/support.hpp"

namespace mote::test {
namespace {

// Level ground at height 0, seen from above under a white sky and no sun.
const std::string ground =
    R"(camera = { projection = 'orthographic', height = 2, position = [0, 3, 0], up = [0, 0, -1] }
    render = { sunlight = [0, 0, 0], sky = [1, 1, 1] }
    collider = [{ type = 'terrain', size = [1, 1, 4], resolution = 4, clearing = 100, sand = [0.5, 0, 0], grass = [0.5, 0, 0] }])";

TEST_P(Picture, TerrainHidesWhatIsUnderIt) {
    for (const char* kind : {"splat", "sprites"}) {
        for (const double height : {-0.5, 0.5}) {
            System sparks =
                make(fmt::format("emitter = [{{ count = 400, position = [0, {}, 0], shape = {{ type = 'box', size = "
                                 "[0.5, 0, 0.5] }}, size = 0.1, color = [0, 1, 0], renderer = '{}' }}]",
                                 height, kind));
            System terrain = make(ground);
            Renderer renderer(square_options(), shared_context());
            renderer.draw(std::array{&sparks, &terrain});
            EXPECT_NEAR(mean_light(renderer.light()).g, height < 0 ? 0 : 400 * 0.01 * 0.19635 / 4, 0.01) << kind;
            EXPECT_NEAR(mean_light(renderer.light()).r, 0.5 * 0.8 / 2, 0.02);
            EXPECT_EQ(light_at(renderer.light(), 5, 32).a, 0);
        }
    }
}

TEST_P(Picture, WaterHidesTheGroundByItsDepth) {
    System terrain = make(ground);
    System water = make(
        "parameters.level = -0.1\n[fluid]\nsize = [4, 4, 0]\nresolution = 4\nposition = 'vec3(0, level, 0)'\nrotation "
        "= [-90, 0, 0]\n"
        "surface = { enabled = true, color = [0, 0, 0.5], clarity = 0.2 }");
    Renderer renderer(square_options(), shared_context());
    const auto middle_at = [&](double level) {
        water.set_parameter("level", level);
        renderer.draw(std::array{&water, &terrain});
        return light_at(renderer.light(), 32, 32);
    };
    const glm::dvec4 dry = middle_at(-0.1);
    EXPECT_EQ(dry.b, 0);
    // Seen from above, water reflects a fiftieth of the sky.
    EXPECT_TRUE(near(light_at(renderer.light(), 5, 32), {0.02, 0.02, 0.51}, 1e-3));
    EXPECT_TRUE(near(middle_at(0.4), dvec3(0.02) + 0.98 * glm::mix(dvec3(0, 0, 0.5), dvec3(dry), std::exp(-2)), 0.01));
}

TEST_P(Picture, SystemsCoverOneAnotherByDepth) {
    const auto disc = [&](const char* color, double z) {
        System system = make(orthographic_camera +
                             fmt::format("emitter = [{{ count = 30, size = 1, blend = 'alpha', color = {} }}]", color));
        system.teleport({{0, 0, z}});
        return system;
    };
    System red = disc("[1, 0, 0]", 1);
    System blue = disc("[0, 0, 1]", -1);
    Renderer renderer(square_options(), shared_context());
    renderer.draw(std::array{&red, &blue});
    EXPECT_TRUE(near(light_at(renderer.light(), 32, 32), {1, 0, 0}, 1e-3));
    EXPECT_THAT(input_error([&] { renderer.draw(std::span<System* const>()); }), HasSubstr("at least one system"));
}

TEST_P(Picture, SpritesLookTheSameFromTheCpuAsFromGl) {
    const std::string dots =
        "emitter = [{ count = 900, shape.type = 'sphere', size = [0.02, 0.5], alpha = 0.5, blend = 'alpha', palette = "
        "['#f00', '#00f'] },"
        "{ count = 200, shape = { type = 'box', size = [3, 3, 1] }, size = 0.2, color = '#0f0' },"
        "{ count = 50, shape.type = 'sphere', spread = 180, speed = [0, 1], size = 0.1, sprite = { align = 'velocity', "
        "stretch = 0.6 } }]";
    const std::string textured =
        "emitter = [{ count = 60, shape.type = 'sphere', size = [0.05, 0.9], angle = [0, 360], blend = 'alpha', "
        "sprite = { texture = 'mote:smoke', random_frame = true } }, { count = 40, shape.type = 'sphere', size = 0.3, "
        "spin = 90, sprite.texture = 'mote:flame' }]";
    for (const std::string& cloud : {dots, textured}) {
        RendererOptions options{.width = 150, .height = 131, .transparent = true, .keep_light = true};
        System system(parse_effect(orthographic_camera + cloud));
        Renderer on_cpu(options);
        on_cpu.draw(system);
        options.post = PostChain::gl;
        EXPECT_LT(difference(draw(cloud, 0, options), on_cpu.light()), 0.02);
    }
}

}  // namespace
}  // namespace mote::test
