// Tests that an effect far from the world's origin moves and looks as it does there.
#include <fmt/format.h>

#include <random>

#include "support/support.hpp"

namespace mote::test {
namespace {

using ::testing::SizeIs;

Vec3 as_vec3(const dvec3& v) { return {v.x, v.y, v.z}; }
std::string as_toml(const dvec3& v) { return fmt::format("[{}, {}, {}]", v.x, v.y, v.z); }

// Returns a point from 1e4 to 1e7 units out, which no float holds.
dvec3 distant_point(std::mt19937& random) {
    const auto coordinate = [&] {
        return std::pow(10, 4 + static_cast<double>(random() % 3000) / 1000) * (random() % 2 == 0 ? 1 : -1);
    };
    const std::array coordinates{coordinate(), coordinate(), coordinate()};
    return {coordinates[0], coordinates[1], coordinates[2]};
}

void expect_same_motion(System& far, const dvec3& offset, System& reference, double tolerance = 1e-3) {
    const std::vector<Particle> expected = reference.read().particles;
    const std::vector<Particle> actual = far.read({.origin = as_vec3(offset)}).particles;
    ASSERT_FALSE(expected.empty());
    ASSERT_THAT(actual, SizeIs(expected.size()));
    const WorldBox bounds = far.bounds();
    for (std::size_t i = 0; i < actual.size(); ++i) {
        ASSERT_TRUE(near(position(actual[i]), position(expected[i]), tolerance)) << i;
        ASSERT_TRUE(near(velocity(actual[i]), velocity(expected[i]), 10 * tolerance)) << i;
        ASSERT_LE(bounds.low.x, offset.x + actual[i].position[0]);
        ASSERT_GE(bounds.high.x, offset.x + actual[i].position[0]);
    }
}

// Each of these is the rest of an effect whose emitter is named 'a'. `{0}` stands for the effect's position.
const std::array<std::string_view, 6> surroundings{
    "force = [{{ type = 'well', position = {0} }}, {{ type = 'vortex', position = {0} }}]",
    "force = [{{ type = 'curl', position = {0}, octaves = 2 }}]",
    "force = [{{ type = 'custom', position = {0}, acceleration = 'birth_position - position * 2' }}]",
    "collider = [{{ type = 'box', position = {0}, keep = 'in', size = [0.3, 0.3, 0.3] }}]",
    "collider = [{{ type = 'sphere', position = {0}, keep = 'in', radius = 0.2 }}]\n"
    "[[emitter]]\nparent = 'a'\non = 'path'\nrate = 10\nspeed = 0.1",
    "[fluid]\nposition = {0}\nsize = [2, 2, 0]\nresolution = 8\nsource = [{{ position = {0}, radius = 0.5, velocity = "
    "[0, 1, 0] }}]"};

std::string effect_at(const dvec3& point, std::string_view rest, std::string_view keys) {
    const std::string tables = fmt::format(fmt::runtime(rest), as_toml(point));
    return fmt::format("{}\n[[emitter]]\nname = 'a'\nposition = {}\nspeed = [0.1, 1]\nspread = 180\n{}", tables,
                       as_toml(point), keys);
}

TEST_P(Conformance, ADistantEffectOrSystemMovesAsAtTheOrigin) {
    std::mt19937 random(7);
    for (std::size_t i = 0; i < (GetParam() == BackendKind::cpu ? 8 : 1) * surroundings.size(); ++i) {
        const std::array<std::string_view, 3> populations{"rate = 60", "count = 20\nlifetime = 0.2",
                                                          "burst = 20\nspace = 'local'"};
        const std::string_view keys = populations.at(random() % populations.size());
        const std::string_view rest = surroundings.at(i % surroundings.size());
        const dvec3 offset = distant_point(random);
        SCOPED_TRACE(effect_at(offset, rest, keys));
        System reference = make(effect_at(dvec3(0), rest, keys));
        System moved = make(reference.effect());
        System placed = make(effect_at(offset, rest, keys));
        moved.set_transform({as_vec3(offset)});
        for (System* system : {&reference, &moved, &placed}) {
            system->seek(0.3);
        }
        expect_same_motion(moved, offset, reference);
        expect_same_motion(placed, offset, reference);
    }
}

TEST_P(Conformance, AnEndlessFloorOrNoiseIsAsPreciseFarAway) {
    const std::string rest =
        "force = [{{ type = 'gravity' }}]\ncollider = [{{ type = 'plane', position = [0, -0.1, 0] }}]";
    const dvec3 offset(3e6 + 0.3, 0, -1e7);
    System reference = make(effect_at(dvec3(0), rest, "rate = 60"));
    System far = make(effect_at(offset, rest, "rate = 60"));
    reference.seek(0.5);
    far.seek(0.5);
    expect_same_motion(far, offset, reference);
    // The noise is the same whether the emitter goes one way or the force goes the other.
    const std::string curl = "force = [{{{{ type = 'curl', position = {} }}}}]";
    reference = make(effect_at(dvec3(0), fmt::format(fmt::runtime(curl), as_toml(-offset)), "rate = 60"));
    far = make(effect_at(offset, fmt::format(fmt::runtime(curl), as_toml(dvec3(0))), "rate = 60"));
    reference.seek(0.5);
    far.seek(0.5);
    expect_same_motion(far, offset, reference);
}

TEST_P(Conformance, EachEmitterAndBurstIsPreciseWhereverTheOthersAre) {
    System system = make(R"toml(emitter = [{ burst = 1, velocity = [0.1, 0, 0] },
                                           { burst = 1, velocity = [0.1, 0, 0], position = [1e7, 0, 0] },
                                           { name = 'hit', capacity = 9, velocity = [0.1, 0, 0] }])toml");
    system.emit("hit", {.position = {-1e6 - 0.01, 0, 0}});
    system.seek(1);
    const std::array starts{0.0, 1e7, -1e6 - 0.01};
    for (std::size_t i = 0; i < starts.size(); ++i) {
        EXPECT_NEAR(system.read({.origin = {starts.at(i), 0, 0}}).particles.at(i).position[0], 0.1, 1e-5) << i;
        EXPECT_EQ(system.origins().at(i).x, std::round(starts.at(i)));
    }
}

TEST_P(Conformance, ParticlesKeepTheirPlacesWhenTheOriginFollowsTheEmitter) {
    System system = make(R"toml(
        emitter = [{ name = 'a', rate = 30, lifetime = 9, position = 'vec3(5000 * time, 0, 0)', velocity = [0, 1, 0] },
                   { parent = 'a', on = 'path', rate = 5, lifetime = 9 },
                   { burst = 1, space = 'local', position = 'vec3(5000 * time + (time > 0.5 ? 1e7 : 0), 0, 0)', velocity = [0.1, 0, 0] }])toml");
    system.seek(1);
    EXPECT_GT(system.origins()[0].x, 3900);
    for (const Particle& p : of_emitter(system.read().particles, 0)) {
        EXPECT_TRUE(near(position(p), {5000 * static_cast<double>(p.id) / 30, p.age, 0}, 2e-3)) << p.id;
    }
    EXPECT_LT(max_of(of_emitter(system.read().particles, 1),
                     [](const Particle& p) { return std::abs(std::remainder(p.position[0], 5000.0 / 30)); }),
              2e-3);
    EXPECT_NEAR(system.read({.origin = {1e7 + 5000, 0, 0}}).particles.back().position[0], 0.1, 5e-3);
}

TEST_P(Picture, ADistantEffectLooksAsItDoesAtTheOrigin) {
    std::mt19937 random(77);
    for (const std::string_view keys :
         {"", "renderer = 'points'", "blend = 'alpha'", "ribbon = { duration = 0.2 }",
          "space = 'local'\n[[collider]]\ntype = 'terrain'\nresolution = 8\nposition = {0}"}) {
        const auto picture = [&](const dvec3& offset) {
            const std::string more = keys.starts_with("space")
                                         ? fmt::format(fmt::runtime(keys), as_toml(offset - dvec3(0, 1, 0)))
                                         : std::string(keys);
            System system =
                make(effect_at(offset, "",
                               fmt::format("rate = 100\nsize = 0.08\n{}\n[camera]\nposition = {}\ntarget = {}", more,
                                           as_toml(offset + dvec3(0.5, 0.7, 1.5)), as_toml(offset))));
            Renderer renderer(square_options(), *shared_context());
            for (int frame = 0; frame < 4; ++frame) {
                system.advance(0.07);
                renderer.draw(system);
            }
            return renderer.light();
        };
        EXPECT_LT(difference(picture(distant_point(random)), picture(dvec3(0))), 0.01) << keys;
    }
}

TEST_P(Picture, ARibbonIsUnbrokenWhenTheOriginMoves) {
    // The same motion crosses the distance at which the origin moves in one case, and not in the other.
    const auto picture = [&](double start) {
        System system = make(fmt::format(R"toml(
            emitter = [{{ rate = 20, size = 0.1, velocity = [0, 1, 0], position = 'vec3({0} + 2 * time, 0, 0)', ribbon = {{ duration = 0.4 }} }}]
            camera = {{ position = [{0}, 0, 4], target = [{0}, 0, 0] }})toml",
                                         start));
        Renderer renderer(square_options(), *shared_context());
        for (int frame = 0; frame < 8; ++frame) {
            system.advance(0.05);
            renderer.draw(system);
        }
        return renderer.light();
    };
    EXPECT_LT(difference(picture(1023.5), picture(0)), 0.02);
}

}  // namespace
}  // namespace mote::test
