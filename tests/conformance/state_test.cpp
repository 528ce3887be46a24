// Tests the clock, loading particles, editing an effect, and agreement between backends.
#include <fmt/format.h>

#include "support/support.hpp"

namespace mote::test {
namespace {

using ::testing::SizeIs;

// An effect with several forces, a count emitter, a rate emitter and a sub-emitter.
const std::string mixed_effect =
    R"toml(force = [{ type = 'curl', drift = 0.2 }, { type = 'well', position = 'vec3(sin(time), 0, 0)', softening = 0.5 }, { type = 'drag', rate = 0.5 }]
    emitter = [{ name = 'a', count = 1003, lifetime = [0.2, 1], shape = { type = 'box' } },
               { name = 'b', rate = 900, lifetime = [0.2, 1], spread = 90, speed = 1 }, { name = 'c', parent = 'b', burst = 2, lifetime = 0.3 }])toml";

TEST_P(Conformance, AgreesWithTheCpu) {
    System reference(parse_effect(mixed_effect));
    reference.seek(2);
    const std::vector<Particle> expected = reference.read().particles;

    const std::vector<Particle> actual = particles_at(2, mixed_effect);
    ASSERT_EQ(actual.size(), expected.size());
    for (std::size_t i = 0; i < actual.size(); ++i) {
        ASSERT_EQ(std::tie(actual[i].id, actual[i].age, actual[i].lifetime),
                  std::tie(expected[i].id, expected[i].age, expected[i].lifetime));
        ASSERT_TRUE(near(position(actual[i]), position(expected[i]), 1e-4));
    }
}

TEST_P(Conformance, EveryPresetAgreesWithTheCpuStatistically) {
    for (const Preset& preset : presets()) {
        if (load_preset(preset.name).emitters.empty()) {
            continue;
        }
        Effect effect = scale_effect(load_preset(preset.name), 5000);
        if (effect.fluid) {
            effect.fluid->resolution = 12;
        }
        effect.prewarm = 0;
        System system = make(effect);
        System reference(effect);
        system.seek(2);
        reference.seek(2);
        const std::vector<Particle> actual = system.read().particles;
        const std::vector<Particle> expected = reference.read().particles;
        EXPECT_EQ(system.alive(), actual.size());
        EXPECT_NEAR(static_cast<double>(actual.size()) / static_cast<double>(expected.size()), 1, 0.01) << preset.name;
        const Measure distance_from_origin = [](const Particle& p) { return glm::length(position(p)); };
        EXPECT_NEAR(mean(actual, distance_from_origin) / mean(expected, distance_from_origin), 1, 0.01) << preset.name;
    }
}

TEST_P(Conformance, ParticlesDoNotDependOnTheFrameRate) {
    const std::vector<Particle> expected = particles_at(1, mixed_effect);
    for (const int frames : {7, 60, 144, 1000}) {
        System system = make(mixed_effect);
        for (int i = 0; i < frames; ++i) {
            system.advance(1.0F / static_cast<float>(frames));
        }
        EXPECT_EQ(system.read().particles, expected) << frames;
        EXPECT_NEAR(system.time(), 1, 1e-6);
    }
}

TEST_P(Conformance, ZeroPausedAndBadTimeStepsChangeNothing) {
    System system = make(mixed_effect);
    system.seek(0.5);
    const std::vector<Particle> before = system.read().particles;
    for (int i = 0; i < 1000; ++i) {
        system.advance(0);
    }
    for (const double seconds : {-120.0, std::nan(""), forever}) {
        EXPECT_THAT(input_error([&] { system.advance(seconds); }), HasSubstr("advance"));
        EXPECT_THAT(input_error([&] { system.seek(seconds); }), HasSubstr("seek"));
    }
    system.set_paused(true);
    system.advance(0.1);
    EXPECT_EQ(system.read().particles, before);
    system.set_paused(false);
    system.advance(0.25);
    EXPECT_EQ(system.read().particles, particles_at(0.75, mixed_effect));
}

TEST_P(Conformance, ALongFrameIsClampedAndAddsNoExtraBirths) {
    System system = make("emitter = [{ rate = 50, duration = 2 }]");
    system.advance(60);
    EXPECT_EQ(system.time(), 0.25);
    system.seek(60);
    EXPECT_EQ(system.statistics()[0].born, 100);
}

TEST_P(Conformance, SeekResetAndPrewarmAreExact) {
    const std::vector<Particle> expected = particles_at(1, mixed_effect);
    System system = make(mixed_effect);
    system.seek(2.5);
    system.seek(1);
    EXPECT_EQ(system.read().particles, expected);
    system.reset();
    system.step(60);
    EXPECT_EQ(system.read().particles, expected);
    const std::string without_prewarm =
        "\nforce = [{ type = 'curl', drift = 1 }]\nemitter = [{ rate = 100 }, { count = 50 }]";
    EXPECT_EQ(particles_at(0.5, "prewarm = 1" + without_prewarm), particles_at(1.5, without_prewarm));
}

// Six days pass cheaply while the emitter is idle, and the 32-bit tick counter wraps several times.
TEST_P(Conformance, PrecisionHoldsAfterTheTickCounterWraps) {
    System system = make(R"toml(step_rate = 1
        force = [{ type = 'curl', drift = 1, strength = 0.001, frequency = 9 }]
        emitter = [{ rate = 5000, start = 524_288, lifetime = 9, shape = { type = 'box', size = [0, 9, 9] }, position = 'vec3(sin(time / 10), 0, 0)' }])toml");
    system.seek(524'290);
    const std::vector<Particle> all = system.read().particles;
    ASSERT_THAT(all, SizeIs(10'000));
    EXPECT_LT(max_of(all, [](const Particle& p) { return std::abs(2 - static_cast<double>(p.id) / 5000 - p.age); }),
              2e-5);
    EXPECT_NEAR(mean(all, [](const Particle& p) { return p.position[0] - std::sin((524'290 - double{p.age}) / 10); }),
                0, 1e-4);
    EXPECT_NEAR(mean(all,
                     [](const Particle& p) {
                         return glm::dot(velocity(p), velocity(p)) * 1e6 /
                                std::pow(p.age > 1 ? std::hypot(p.age - 1, 1) : p.age, 2);
                     }),
                1, 0.15);
}

TEST_P(Conformance, IdsContinuePast32Bits) {
    const std::string effect = "emitter = [{ rate = 10_000, lifetime = [1, 2], shape = { type = 'box' } }]";
    System system = make(effect);
    constexpr std::uint64_t first = (1ULL << 32U) - 2000;
    system.load({{{.id = first}}});
    system.seek(0.5);
    const std::vector<Particle> all = system.read().particles;
    ASSERT_THAT(all, SizeIs(5001));
    EXPECT_EQ(all.back().id, first + 5000);
    EXPECT_TRUE(uniform(all, [](const Particle& p) { return p.lifetime - 1; }));
    const std::vector<Particle> young = particles_at(0.3, effect);
    EXPECT_TRUE(
        uniform(young, [&](const Particle& p) { return glm::fract(p.position[0] - all[2000 + p.id].position[0]); }));
    system.step();
    EXPECT_EQ(system.read().particles.at(7).lifetime, all[7].lifetime);
}

TEST_P(Conformance, SavedParticlesResumeExactly) {
    System first = make(mixed_effect);
    first.seek(1.5);
    save_particles(first.read(), folder / "p.npy");
    System second = make(mixed_effect);
    second.seek(1.5);
    second.load({});
    EXPECT_THAT(second.read().particles, SizeIs(0));
    second.load(load_particles(folder / "p.npy"));
    EXPECT_EQ(second.read().particles, first.read().particles);
    first.step(15);
    second.step(15);
    for (std::uint32_t emitter = 0; emitter < 2; ++emitter) {
        EXPECT_EQ(of_emitter(second.read().particles, emitter), of_emitter(first.read().particles, emitter));
    }
    EXPECT_EQ(second.read().particles.size(), first.read().particles.size());
}

TEST_P(Conformance, ArraysLoadWithTheirOwnLifetimeColourAndSize) {
    Particles given;
    for (std::uint64_t i = 0; i < 777; ++i) {
        const auto x = static_cast<float>(i);
        given.particles.push_back({i, 0, {x / 7, -x, 1e-20F}, {0.1F, x, 3}, 0.25F, 0.5F + x / 8});
        given.styles.push_back({{x, 0.3F, 1}, x / 3});
    }
    for (const char* population : {"count = 777", "burst = 1", "capacity = 800"}) {
        System system = make(fmt::format("emitter = [{{ {}, lifetime = 9000 }}]", population));
        system.load(given);
        const Particles back = system.read({.styles = true, .looks = true});
        EXPECT_EQ(back.particles, given.particles);
        EXPECT_EQ(back.styles, given.styles);
        EXPECT_NEAR(back.looks.at(30).size, 10, 1e-5);
        system.seek(1.05);
        EXPECT_EQ(std::ranges::count_if(system.read().particles, [](const Particle& p) { return p.lifetime < 1000; }),
                  770);
    }
}

TEST_P(Conformance, BadLoadsAndEditsLeaveTheSystemAsItWas) {
    System system = make(mixed_effect);
    system.seek(0.5);
    const auto load = [&](const std::vector<Particle>& particles) {
        return input_error([&] { system.load({particles}); });
    };
    EXPECT_THAT(load({{.emitter = 3}}), HasSubstr("no emitter"));
    EXPECT_THAT(load({{}, {.position = {NAN, 0, 0}}}), HasSubstr("particle 1: its position"));
    EXPECT_THAT(load({{.age = 2, .lifetime = 1}}), HasSubstr("age"));
    EXPECT_THAT(load({{.id = 1}, {.id = 1004}}), HasSubstr("same slot"));
    EXPECT_THAT(load(std::vector<Particle>(1004)), HasSubstr("room for 1003"));
    Effect edited = system.effect();
    edited.emitters[0].lifetime = 0;
    EXPECT_THAT(input_error([&] { system.set_effect(edited); }), HasSubstr("lifetime"));
    EXPECT_THAT(input_error([&] { system.emit("bb", {}); }), HasSubstr("did you mean 'b'"));
    EXPECT_THAT(input_error([&] { system.emit("a", {}); }), HasSubstr("count"));
    EXPECT_THAT(input_error([&] { system.emit("b", {.rotation = {0, 0, 0, 0}}); }), HasSubstr("rotation"));
    EXPECT_THAT(input_error([&] { system.set_transform({{forever, 0, 0}}); }), HasSubstr("out of range"));
    EXPECT_THAT(input_error([&] { system.set_parameter("k", 1.0); }), HasSubstr("no parameter 'k'"));
    system.seek(1);
    EXPECT_EQ(system.read().particles, particles_at(1, mixed_effect));
}

TEST_P(Conformance, EditsKeepTheParticles) {
    System system = make(mixed_effect);
    system.seek(1);
    const std::vector<Particle> before = system.read().particles;
    Effect edited = system.effect();
    edited.emitters[1].speed = 7;
    edited.emitters[1].rate = 9000;
    edited.forces.clear();
    edited.emitters.erase(edited.emitters.begin());
    edited.emitters.push_back({.name = "new", .count = 10});
    system.set_effect(edited);
    std::vector<Particle> kept = of_emitter(system.read().particles, 0);
    std::ranges::for_each(kept, [](Particle& p) { p.emitter = 1; });
    EXPECT_EQ(kept, of_emitter(before, 1));
    EXPECT_THAT(of_emitter(system.read().particles, 2), SizeIs(10));
    system.step();
    EXPECT_NEAR(glm::length(velocity(of_emitter(system.read().particles, 0).back())), 7, 1e-5);
}

TEST_P(Conformance, ParticlesMoveBetweenBackends) {
    System system(parse_effect(mixed_effect));
    system.seek(1);
    const std::vector<Particle> before = system.read().particles;
    switch_backend(system, {GetParam()}, shared_context());
    EXPECT_EQ(system.backend().kind, GetParam());
    EXPECT_EQ(system.read().particles, before);
    system.seek(2);
    EXPECT_EQ(system.read().particles.size(), particles_at(2, mixed_effect).size());
}

TEST_P(Conformance, ExpressionsReadThePointer) {
    System system =
        make("emitter = [{ rate = 'pointer_down ? 600 : 0', position = 'pointer', velocity = 'pointer_velocity' }]");
    system.set_pointer({1, 0, 0}, false);
    system.advance(0.1);
    system.set_pointer({1, 2, 0}, true);
    system.advance(0.1);
    const std::vector<Particle> all = system.read().particles;
    ASSERT_THAT(all, SizeIs(60));
    EXPECT_LT(max_of(all,
                     [](const Particle& p) {
                         return glm::distance(position(p), {1, 2, 0}) + glm::distance(velocity(p), {0, 20, 0});
                     }),
              1e-4);
}

}  // namespace
}  // namespace mote::test
