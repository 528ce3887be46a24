// Tests the pictures that a host draws between two steps.
#include <fmt/format.h>

#include "support/support.hpp"

namespace mote::test {
namespace {

TEST_P(Picture, ATrailStartsAtItsEmitterInEveryFrame) {
    // The picture between two slow steps must be the one that steps at the host's own rate give.
    const std::array<std::string, 4> emitters{"rate = 3000",
                                              "per_distance = 100, renderer = 'sprites', blend = 'alpha'",
                                              "rate = 3000, space = 'local', shape = { type = 'sphere', radius = 0.2 }",
                                              "burst = 20, interval = 0.01, renderer = 'points'"};
    Renderer renderer(square_options(), *shared_context());
    for (const std::string& keys : emitters) {
        const auto at_rate = [&](int steps) {
            return make(
                fmt::format("step_rate = {}\nemitter = [{{ {}, lifetime = 0.05, size = 0.05, alpha = 0.1, "
                            "velocity = [0, 4, 0], color = [[0, [1, 0, 0]], [1, [0, 0, 1]]] }}]\n{}",
                            steps, keys, orthographic_camera));
        };
        System slow = at_rate(30);
        System fast = at_rate(144);
        for (int frame = 0; frame < 8; ++frame) {
            std::vector<LinearImage> pictures;
            for (System* system : {&slow, &fast}) {
                system->set_transform({{30.0 / 144 * frame - 0.8, 0, 0}});
                system->advance(frame == 0 ? 0 : 1.0 / 144);
                if (frame == 0) {
                    system->step(0);
                }
                renderer.draw(*system);
                pictures.push_back(renderer.light());
            }
            if (frame != 0) {
                EXPECT_LT(difference(pictures[0], pictures[1]), 0.02) << keys << ", frame " << frame;
                EXPECT_GE(slow.bounds().high.x, 30.0 / 144 * frame - 0.8) << keys << ", frame " << frame;
            }
        }
    }
}

}  // namespace
}  // namespace mote::test
