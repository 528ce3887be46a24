// Tests systems that share a PreparedEffect.
#include <deque>

#include "gl/gl.hpp"
#include "support/support.hpp"

namespace mote::test {
namespace {

TEST_P(Conformance, InstancesReadNoFilesAndMatchASystemOfTheirOwn) {
    folder.write("m.obj", "v 0 0 2\nv 1 0 2\nv 0 1 2\nf 1 2 3\n");
    const Effect effect = load_effect(folder.write("e.toml",
                                                   "parameters.up = 1\nemitter = [{ rate = 300, velocity = 'vec3(0, "
                                                   "up, 0)', shape = { type = 'mesh', file = 'm.obj' } }]\n"
                                                   "force = [{ type = 'custom', acceleration = 'position * up' }]"));
    System own = make(effect);
    own.step(10);
    const std::vector<Particle> expected = own.read().particles;
    ASSERT_EQ(expected.size(), 50);

    std::optional<PreparedEffect> prepared(effect);
    fs::remove(folder / "m.obj");
    System first = create_system(*prepared, {GetParam()}, shared_context());
    System second = create_system(*prepared, {GetParam()}, shared_context());
    EXPECT_EQ(&first.effect(), &prepared->effect());
    prepared.reset();
    // Neither a parameter nor an edit of one instance reaches the other.
    first.set_parameter("up", -3.0);
    first.step(5);
    second.step(5);
    first.set_effect(parse_effect("emitter = [{ count = 1 }]"));
    second.step(5);
    EXPECT_EQ(second.read().particles, expected);
}

TEST_P(Picture, AContextKeepsTexturesForAsLongAsTheirPreparedEffect) {
    clear_asset_cache();
    shared_context()->gl()->purge_textures();
    std::optional<PreparedEffect> prepared(parse_effect("emitter = [{ count = 1, sprite.texture = 'mote:ring' }]"));
    const auto draw_instance = [&] {
        System system = create_system(*prepared, {GetParam()}, shared_context());
        Renderer({.width = 8, .height = 8, .post = PostChain::gl}, shared_context()).draw(system);
    };
    const auto textures = [] {
        int count = 0;
        for (GLuint name = 1; name < 10'000; ++name) {
            count += glIsTexture(name);
        }
        return count;
    };
    draw_instance();
    clear_asset_cache();
    const int kept = textures();
    const std::size_t compiled = compiled_shaders.size();
    draw_instance();
    EXPECT_EQ(textures(), kept);
    EXPECT_EQ(compiled_shaders.size(), compiled);
    prepared.reset();
    clear_asset_cache();
    shared_context()->gl()->purge_textures();
    EXPECT_EQ(textures(), kept - 1);
}

TEST(PreparedEffect, InstancesWithTheirOwnParametersAdvanceTogether) {
    const PreparedEffect prepared(
        parse_effect("parameters.g = 0\nemitter = [{ count = 500, lifetime = inf }]\nforce = [{ type = 'gravity', "
                     "acceleration = 'vec3(g, 0, 0)' }]"));
    std::deque<System> systems;
    std::vector<System*> pointers;
    for (int i = 0; i < 200; ++i) {
        pointers.push_back(&systems.emplace_back(prepared));
        pointers.back()->set_parameter("g", 1.0 * i);
    }
    for (int step = 0; step < 60; ++step) {
        advance_all(pointers, 1.0 / 60);
    }
    for (std::size_t i = 0; i < systems.size(); ++i) {
        EXPECT_NEAR(systems[i].read().particles.at(0).velocity[0], static_cast<double>(i), 1e-3);
    }
}

TEST(PreparedEffect, ABadEffectFailsWhenItIsPrepared) {
    const Effect effect = parse_effect("emitter = [{ count = 1, shape = { type = 'mesh', file = 'absent.obj' } }]");
    EXPECT_THAT(input_error([&] { const PreparedEffect prepared(effect); }), HasSubstr("absent.obj"));
}

}  // namespace
}  // namespace mote::test
