// Tests the shapes of sprites and ribbons.
#include <fmt/format.h>

#include "support/support.hpp"

namespace mote::test {
namespace {

// A particle that leaves x = -0.75 at 0.02 s, and flies along the middle of pixel row 32.
const std::string fast_ribbon =
    "[[emitter]]\nburst = 1\nstart = 0.02\nlifetime = 5\nposition = [-0.75, -0.015625, 0]\nvelocity = [15, 0, 0]\nsize "
    "= 0.6\n"
    "renderer = 'none'\nribbon.duration = 2\n";

// A ribbon fades linearly from its head to the birthplace, so its light shows where it ends.
void expect_ribbon_from_birthplace(const LinearImage& image, double age) {
    EXPECT_EQ(light_at(image, 7, 32).r, 0);
    for (const int x : {24, 40, 56}) {
        const double expected = (x + 0.5 - 8) / 32 / (15 * age);
        EXPECT_NEAR(light_at(image, x, 32).r, expected, 0.01 * expected) << x;
    }
    EXPECT_GT(light_at(image, 9, 32).r, 0);
}

TEST_P(Picture, ARibbonReachesBackToItsBirthplace) {
    for (const PostChain chain : {PostChain::automatic, PostChain::gl}) {
        RendererOptions options = square_options();
        options.post = chain;
        expect_ribbon_from_birthplace(draw(fast_ribbon, 0.3, options), 0.28);
        // Here an older particle has started the recordings, so the birth falls between two of them.
        System system = make(orthographic_camera + "[[emitter]]\nname = 'e'\ncapacity = 2\nlifetime = 5\nsize = 0.6\n" +
                             "velocity = [15, 0, 0]\nrenderer = 'none'\nribbon.duration = 2\n");
        Renderer renderer(options, shared_context());
        system.emit("e", {.count = 1, .position = {0, 9, 0}});
        for (int step = 0; step < 20; ++step) {
            if (step == 2) {
                system.emit("e", {.count = 1, .position = {-0.75, -0.015625, 0}});
            }
            system.step();
            renderer.draw(system);
        }
        expect_ribbon_from_birthplace(renderer.light(), 0.3);
    }
}

TEST_P(Picture, ARibbonDrawsNoLineAcrossALongFlightThatWasNotSeen) {
    System system = make(orthographic_camera + fast_ribbon);
    Renderer renderer(square_options(), shared_context());
    system.seek(1);
    renderer.draw(system);
    EXPECT_EQ(mean_light(renderer.light()), dvec3(0));
}

// Returns the keys of an emitter whose sprites face along its own Y axis, and so are edge-on until it turns.
std::string flat_sprite(std::string_view space, std::string_view keys) {
    return fmt::format(
        "[[emitter]]\nname = 'e'\nlifetime = 9\nsize = 1\nspace = '{}'\nsprite = {{ texture = 'mote:disc', align = "
        "'fixed' }}\n{}\n",
        space, keys);
}

TEST_P(Picture, AFixedSpriteFacesAlongItsEmittersAxes) {
    const double face_on = mean_light(draw("emitter = [{ burst = 1, size = 1, sprite.texture = 'mote:disc' }]")).r;
    const auto shown = [&](const char* space, const char* rotation, double seconds) {
        return mean_light(draw(flat_sprite(space, fmt::format("burst = 1\nrotation = {}", rotation)), seconds)).r /
               face_on;
    };
    for (const char* space : {"local", "world"}) {
        EXPECT_NEAR(shown(space, "[90, 0, 0]", 0), 1, 0.02) << space;
        EXPECT_NEAR(shown(space, "[30, 0, 0]", 0.1), 0.5, 0.02) << space;
    }
    // A local sprite goes on turning with its emitter, and one in the world stays as it was born.
    EXPECT_NEAR(shown("local", "'vec3(30 + 120 * time, 0, 0)'", 0.5), 1, 0.02);
    EXPECT_NEAR(shown("world", "'vec3(30 + 120 * time, 0, 0)'", 0.5), 0.5, 0.02);
}

TEST_P(Picture, AFixedSpriteTurnsWithItsBurstAndItsSystem) {
    const double face_on = mean_light(draw("emitter = [{ burst = 1, size = 1, sprite.texture = 'mote:disc' }]")).r;
    const auto about_x = [](double degrees) {
        return Quaternion{std::sin(glm::radians(degrees / 2)), 0, 0, std::cos(glm::radians(degrees / 2))};
    };
    for (const auto& [space, expected] : {std::pair("local", 1.0), {"world", 0.5}}) {
        System system = make(orthographic_camera + flat_sprite(space, "capacity = 1"));
        Renderer renderer(square_options(), shared_context());
        const auto shown = [&] {
            renderer.draw(system);
            return mean_light(renderer.light()).r / face_on;
        };
        // Before the first step, a transform would place the system instead of turning it.
        system.step();
        system.emit("e", {.count = 1, .rotation = about_x(30)});
        EXPECT_NEAR(shown(), 0.5, 0.02) << space;
        system.set_transform({.rotation = about_x(60)});
        system.advance(0.001);
        EXPECT_NEAR(shown(), expected, 0.02) << space << ", between steps";
        system.step(2);
        EXPECT_NEAR(shown(), expected, 0.02) << space;
    }
}

}  // namespace
}  // namespace mote::test
