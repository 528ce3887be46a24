// Tests drawing in a host's scene far from the world's origin.
#include "support/host.hpp"

namespace mote::test {
namespace {

TEST_F(Host, ADistantSystemIsDrawnAndShadedAsAtTheOrigin) {
    bind_new_target();
    const auto picture = [&](const Vec3& place) {
        System system =
            create_system(parse_effect("emitter = [{ burst = 50, speed = [0.1, 1], spread = 180, size = 0.2 }]"),
                          {BackendKind::gl}, shared_context());
        system.teleport({place});
        system.seek(0.5);
        clear(1);
        draw(*shared_context(), system, scene);
        return pixels();
    };
    const auto largest_difference = [expected = picture({})](const std::vector<glm::vec4>& actual) {
        EXPECT_GT(expected[32 * 64 + 32].r, 0.1);
        float largest = 0;
        for (std::size_t i = 0; i < actual.size(); ++i) {
            largest = std::max(largest, glm::distance(actual[i], expected[i]));
        }
        return largest;
    };
    scene.origin = {1e7 + 0.3, -2e6 - 0.1, 5e4};
    EXPECT_LT(largest_difference(picture(scene.origin)), 0.02);
    // Floats hold this view matrix exactly, so it needs no origin.
    scene.origin = {};
    view = glm::translate(view, glm::vec3(-1e7, 0, 0));
    EXPECT_LT(largest_difference(picture({1e7, 0, 0})), 0.02);

    const Shading shading{"vec4 mote_shade(vec4 color, vec3 position) { return vec4(position.x > 9e6 ? 1.0 : 0.0); }"};
    scene.shading = &shading;
    EXPECT_GE(picture({1e7, 0, 0})[32 * 64 + 32].r, 1);
}

}  // namespace
}  // namespace mote::test
