// Tests that births follow an emitter's path, however fast it is and whatever the step rate.
#include <fmt/format.h>

#include <random>

#include "support/support.hpp"

namespace mote::test {
namespace {

using ::testing::SizeIs;

TEST_P(Conformance, AContinuousPathIsNoJumpHoweverFast) {
    std::mt19937 random(11);
    for (const int steps : {10, 60, 240}) {
        const auto births = [&](double per_distance, const std::string& position) {
            return static_cast<double>(
                particles_at(0.5, fmt::format("step_rate = {}\nemitter = [{{ per_distance = {}, position = '{}' }}]",
                                              steps, per_distance, position))
                    .size());
        };
        EXPECT_EQ(births(0.1, "vec3(7000 * time, 0, 0)"), 350) << steps;
        const double speed = std::pow(10, std::uniform_real_distribution(3.0, 7.0)(random));
        // Each path is `speed` long in all: one that accelerates, 200 radians of a circle, and one that jumps back.
        for (const char* path :
             {"vec3(4 * {0} * time * time, 0, 0)", "vec3(cos(400 * time), sin(400 * time), 0) * {0} / 200",
              "vec3(mod(2 * {0} * time, 0.3 * {0}), 0, 0)"}) {
            EXPECT_NEAR(births(500 / speed, fmt::format(fmt::runtime(path), speed)), 500, 1.5) << steps << path;
        }
    }
}

TEST_P(Conformance, OnlyOneLongMoveByTheHostIsAJump) {
    const std::array<std::function<void(System&, double)>, 3> controls{
        [](System& system, double x) {
            system.set_transform({{x, 0, 0}});
        },
        [](System& system, double x) { system.set_parameter("x", x); },
        [](System& system, double x) {
            system.set_pointer({x, 0, 0}, false);
        }};
    for (const int steps : {30, 480}) {
        for (const auto& move_to : controls) {
            System system = make(fmt::format(R"toml(step_rate = {}
                parameters = {{ x = 0.0 }}
                emitter = [{{ per_distance = 0.1, position = 'pointer + vec3(x, 0, 0)' }}])toml",
                                             steps));
            move_to(system, 0);
            system.step();
            for (int frame = 1; frame <= 16; ++frame) {
                move_to(system, 60.0 * frame);
                system.advance(1.0 / 240);
            }
            EXPECT_THAT(system.read().particles, SizeIs(96)) << steps;
            move_to(system, 60.0 * 16 + 150);
            system.advance(0.1);
            EXPECT_THAT(system.read().particles, SizeIs(96)) << steps;
        }
    }
}

}  // namespace
}  // namespace mote::test
