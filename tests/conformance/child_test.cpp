// Tests that sub-emitters follow parents of every kind, keep their ids at any step rate, and count what they drop.
#include <fmt/format.h>

#include <random>

#include "support/support.hpp"

namespace mote::test {
namespace {

using ::testing::SizeIs;

TEST_P(Conformance, ChildrenOfALocalParentAreAsThoseOfOneThatFlies) {
    const auto children = [&](const std::string& parent_keys) {
        System system = make(fmt::format(R"toml(
            emitter = [{{ name = 'lamp', burst = 2, lifetime = 0.21, {} }},
                       {{ parent = 'lamp', on = 'path', rate = 600, inherit_velocity = 1 }},
                       {{ parent = 'lamp', burst = 3, inherit_velocity = 0.5, aim = 'normal', speed = 1 }}])toml",
                                         parent_keys));
        system.seek(0.3);
        const std::vector<Particle> all = system.read().particles;
        EXPECT_LE(max_of(all, [](const Particle& p) { return p.position[0]; }), system.bounds().high.x);
        return all;
    };
    const std::vector<Particle> flying = children("velocity = [30, 2, 0]");
    const std::vector<Particle> local =
        children("velocity = [0, 2, 0], space = 'local', position = 'vec3(30 * time, 0, 0)'");
    ASSERT_THAT(flying, SizeIs(2 * (126 + 3)));
    ASSERT_THAT(local, SizeIs(flying.size()));
    for (std::size_t i = 0; i < local.size(); ++i) {
        EXPECT_TRUE(near(position(local[i]), position(flying[i]), 1e-3)) << i;
        EXPECT_TRUE(near(velocity(local[i]), velocity(flying[i]), 1e-2)) << i;
    }
}

TEST_P(Conformance, ChildrenLeaveATurningLocalParentAlongTheTangent) {
    const auto all = particles_at(0.25, R"toml(step_rate = 200
        emitter = [{ name = 'tip', burst = 1, lifetime = 0.2025, space = 'local', birth = { position = 'vec3(1, 0, 0)' }, position = 'vec3(0, 0, 50 * time)', rotation = 'vec3(0, 0, degrees(4 * time))' },
                   { parent = 'tip', burst = 1, inherit_velocity = 1 }])toml");
    ASSERT_THAT(all, SizeIs(1));
    EXPECT_TRUE(near(velocity(all[0]), {-4 * std::sin(0.81), 4 * std::cos(0.81), 50}, 0.05));
    EXPECT_TRUE(near(position(all[0]) - velocity(all[0]) * 0.0475, {std::cos(0.81), std::sin(0.81), 10.125}, 1e-3));
}

}  // namespace
}  // namespace mote::test
