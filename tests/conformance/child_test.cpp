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

std::vector<std::uint64_t> ids_of(const std::vector<Particle>& particles) {
    std::vector<std::uint64_t> ids;
    std::ranges::transform(particles, std::back_inserter(ids), &Particle::id);
    return ids;
}

// The ring of parents goes round several times within two seconds.
std::string random_family(unsigned seed, int step_rate) {
    std::mt19937 random(seed);
    const auto lifetime = [&] { return 0.013 + static_cast<double>(random() % 30) / 100; };
    const std::array values{lifetime(), lifetime(), lifetime(), static_cast<double>(5 + random() % 30)};
    return fmt::format(R"toml(step_rate = {}
        emitter = [{{ name = 'a', rate = 13, lifetime = {} }},
                   {{ name = 'b', parent = 'a', on = 'path', lifetime = {}, rate = {} }},
                   {{ parent = 'b', burst = 2, lifetime = {} }}])toml",
                       step_rate, values[0] + 0.2, values[1], values[3], values[2]);
}

TEST_P(Conformance, ChildrensIdsDoNotDependOnTheStepRate) {
    for (unsigned seed = 0; seed < (GetParam() == BackendKind::cpu ? 40U : 1U); ++seed) {
        const std::vector<std::uint64_t> expected = ids_of(particles_at(2, random_family(seed, 10)));
        ASSERT_FALSE(expected.empty());
        for (const int steps : {30, 120}) {
            EXPECT_EQ(ids_of(particles_at(2, random_family(seed, steps))), expected) << seed << " at " << steps;
        }
    }
}

TEST_P(Conformance, ALoadedFamilyKeepsItsIdsAndGoesOnAsBefore) {
    for (unsigned seed = 0; seed < (GetParam() == BackendKind::cpu ? 40U : 1U); ++seed) {
        System original = make(random_family(seed, 20));
        System loaded = make(original.effect());
        original.seek(2);
        loaded.seek(2);
        loaded.load(original.read());
        EXPECT_EQ(loaded.read().particles, original.read().particles) << seed;
        System fresh = make(original.effect());
        fresh.load(original.read());
        EXPECT_EQ(fresh.read().particles, original.read().particles) << seed;
        original.step(3);
        loaded.step(3);
        EXPECT_EQ(loaded.read().particles, original.read().particles) << seed;
    }
}

// The parents cross a box one unit wide, and strike a wall at 0.05 s and then ten times a second.
std::string bouncing_effect(const std::string& parent_keys, const std::string& child_keys, int step_rate = 60) {
    return fmt::format(R"toml(step_rate = {}
        emitter = [{{ name = 'p', velocity = [10, 0, 0], {} }}, {{ name = 'c', parent = 'p', on = 'collision', {} }}]
        collider = [{{ type = 'box', keep = 'in', restitution = 1, emitters = ['p'] }}])toml",
                       step_rate, parent_keys, child_keys);
}

TEST_P(Conformance, EveryBounceHasChildrenByDefault) {
    System system = make(bouncing_effect("burst = 1, lifetime = 10", "burst = 1, lifetime = 5"));
    system.seek(2);
    EXPECT_THAT(of_emitter(system.read().particles, 1), SizeIs(20));
    EXPECT_EQ(system.statistics()[1].dropped, 0);
}

TEST_P(Conformance, EveryChildOfABounceIsBornOrCounted) {
    std::mt19937 random(13);
    for (const int steps : {2, 5, 30}) {
        const std::size_t burst = 1 + random() % 4;
        System system = make(
            bouncing_effect("burst = 3, lifetime = 10",
                            fmt::format("burst = {}, overlap = {}, lifetime = 5", burst, 1 + random() % 5), steps));
        const auto accounted = [&] {
            return of_emitter(system.read().particles, 1).size() + system.statistics()[1].dropped;
        };
        system.seek(1);
        EXPECT_GT(system.statistics()[1].dropped, 0);
        EXPECT_EQ(accounted(), 3 * 10 * burst) << steps;
        // The count lasts through a change of the layout, an edit that takes slots away, and loading.
        system.emit("p", {.count = 5});
        Effect edited = system.effect();
        edited.emitters[1].overlap = 1;
        system.set_effect(edited);
        system.load(system.read());
        system.seek(2);
        EXPECT_EQ(accounted(), (3 * 20 + 5 * 10) * burst) << steps;
        system.reset();
        EXPECT_EQ(system.statistics()[1].dropped, 0);
    }
}

TEST_P(Conformance, DropsAreCountedAfterTheirSlotsAreReused) {
    // Each parent bounces five times, and only its first bounce finds room for its children.
    Effect effect = parse_effect(
        bouncing_effect("rate = 10, duration = 3, lifetime = 0.5", "burst = 2, overlap = 1, lifetime = 0.5", 20));
    System system = make(effect);
    for (const double seconds : {4.5, 4.55, 4.6}) {
        system.seek(seconds);
        EXPECT_EQ(system.statistics()[1].dropped, 30 * 4 * 2);
    }
}

TEST(Family, RoomForBouncesShrinksWhenTheParentsMultiply) {
    System system(parse_effect(bouncing_effect("burst = 1, lifetime = 10", "burst = 2, lifetime = 5")));
    EXPECT_EQ(system.statistics()[1].capacity, 2 * 301);
    system.emit("p", {.count = 99'999});
    EXPECT_EQ(system.statistics()[1].capacity, 100'000 * 2 * 4);
}

}  // namespace
}  // namespace mote::test
