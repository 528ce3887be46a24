// Tests what only the `cpu` backend promises, such as identical bits and frames without allocation, and the integer
// arithmetic of the physics.

#include <atomic>
#include <cstdlib>

#include "core/widths.hpp"
#include "portable/scalar.hpp"
#include "support/support.hpp"

namespace {
std::atomic<std::size_t> allocations = 0;
}

// These replacements count every allocation in the test program.
void* operator new(std::size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
    ++allocations;
    return std::malloc(std::max<std::size_t>(bytes, 1));
}
void* operator new(std::size_t bytes) {
    if (void* memory = operator new(bytes, std::nothrow)) {
        return memory;
    }
    throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

namespace mote::test {
namespace {

// This effect exercises the fast and general paths of the step. Its counts are not multiples of any vector width.
const char* const all_paths_effect = R"toml(
    render = { trails = 0.1, blur = 3, bloom = 0.3 }
    emitter = [{ name = 'undrawn', count = 50_021, lifetime = [0.1, 0.5], shape = { type = 'sphere' }, color = [[0, [1, 0, 0]], [1, [0, 1, 1]]] },
               { name = 'bouncy', rate = 70_001, lifetime = 0.4, spread = 180, speed = 3, size = [0.01, 0.3] },
               { name = 'pushed', burst = 1009, birth.position = 'vec3(sin(id), random, noise(id))' },
               { name = 'parent', count = 307, lifetime = 0.3, space = 'local', position = 'vec3(time)', spread = 90, speed = 4 },
               { parent = 'parent', on = 'collision', burst = 3 }, { parent = 'parent', on = 'path', rate = 20, lifetime = 0.2 }]
    force = [{ type = 'gravity' }, { type = 'drag', rate = 0.5 }, { type = 'well' }, { type = 'curl', octaves = 2, drift = 1 },
             { type = 'custom', acceleration = 'exp(-age) * curl(position)', emitters = ['pushed', 'parent'] },
             { type = 'vortex', falloff = [0, 2], ease = 1, emitters = ['parent'] }]
    collider = [{ type = 'plane', position = [0, -0.3, 0], friction = 0.3, emitters = ['bouncy', 'parent'] },
                { type = 'sphere', keep = 'in', emitters = ['parent'] }])toml";

// Adds the value's bytes to an FNV-1a hash.
template <class Value>
void hash_bytes(std::uint64_t& hash, const Value& value) {
    for (const std::byte byte : std::as_bytes(std::span(&value, 1))) {
        hash = (hash ^ std::to_integer<std::uint64_t>(byte)) * 0x100000001b3ULL;
    }
}

// Runs the effect for half a second, and returns a hash of its particles and its picture.
std::pair<std::uint64_t, std::vector<std::uint8_t>> hash_and_picture(int threads) {
    System system(parse_effect(all_paths_effect), {.threads = threads});
    Renderer renderer({.width = 97, .height = 61, .threads = threads});
    renderer.draw_at(system, 0.5);
    std::uint64_t hash = 0xcbf29ce484222325ULL;
    for (const Particle& p : system.read().particles) {
        hash_bytes(hash, p.id);
        hash_bytes(hash, std::array{p.position, p.velocity, std::array{p.age, p.lifetime, 0.0F}});
    }
    return {hash, renderer.image().rgba};
}

TEST(Cpu, BitsDependOnNeitherThreadsNorVectorWidth) {
    const auto expected = hash_and_picture(1);
    EXPECT_EQ(expected.first, 952043271562357019ULL);
    EXPECT_TRUE(hash_and_picture(0) == expected);
    at_every_width([&] { return hash_and_picture(0) == expected; });
}

TEST(Cpu, OverflowingPixelsDependOnNeitherThreadsNorVectorWidth) {
    const auto picture = [](int threads) {
        System system(parse_effect("emitter = [{ count = 70_000, size = [0.05, 0.3], intensity = 3, palette = ['#f81', "
                                   "'#08f'], shape = { type = 'sphere', radius = 0.5 } }]"),
                      {.threads = threads});
        Renderer renderer({.width = 33, .height = 33, .keep_light = true, .threads = threads});
        renderer.draw(system);
        return renderer.light().rgba;
    };
    const std::vector<float> expected = picture(1);
    EXPECT_GT(std::ranges::max(expected), 600);
    at_every_width([&] { return picture(0) == expected; });
}

TEST(Cpu, SpritesAndRibbonsAreTheSameAtAnyVectorWidth) {
    const auto picture = [] {
        System system(parse_effect(
            "emitter = [{ count = 90, shape.type = 'sphere', size = [0.02, 2], spin = 99, blend = 'alpha', sprite = { "
            "texture = 'mote:smoke', fps = 3 } },"
            "{ count = 90, spread = 180, speed = 1, size = 0.1, sprite = { align = 'velocity', stretch = 1 } },"
            "{ count = 900, spread = 180, speed = 9, size = [0.01, 0.3], alpha = 0.1, ribbon.duration = 0.4 }]\n"
            "force = [{ type = 'curl', strength = 50 }]"));
        Renderer renderer({.width = 97, .height = 161, .keep_light = true});
        renderer.draw_at(system, 0.5);
        return renderer.light().rgba;
    };
    const std::vector<float> expected = picture();
    at_every_width([&] { return picture() == expected; });
}

TEST(Cpu, FusingTheStepWithTheSplatChangesNothing) {
    const Effect effect = parse_effect(
        "force = [{ type = 'curl' }]\nemitter = [{ count = 70_001, lifetime = 0.2 }, { rate = 90_000, lifetime = 0.1, "
        "speed = 3 }, { count = 9, renderer = 'none' }]");
    System drawn(effect);
    System undrawn(effect);
    Renderer every_frame({.width = 64, .height = 64});
    Renderer once({.width = 64, .height = 64});
    for (int frame = 0; frame < 20; ++frame) {
        drawn.step();
        every_frame.draw(drawn);
    }
    undrawn.step(20);
    once.draw(undrawn);
    EXPECT_EQ(every_frame.image().rgba, once.image().rgba);
    drawn.step();
    drawn.set_effect(effect);
    undrawn.step();
    EXPECT_EQ(drawn.read().particles, undrawn.read().particles);
}

TEST(Cpu, TakingManyStepsTogetherChangesNothing) {
    const Effect effect = parse_effect(
        "force = [{ type = 'curl', drift = 1 }]\ncollider = [{ type = 'plane', position = 'vec3(0, sin(time) - 0.5, "
        "0)' }]\n"
        "emitter = [{ count = 50_001, lifetime = 0.2 }, { rate = '90000 * (1 + time)', lifetime = 0.3, speed = -3 }, { "
        "burst = 9, interval = 0.4 }]");
    System together(effect);
    System singly(effect);
    together.seek(1.5);
    for (int step = 0; step < 90; ++step) {
        singly.step();
    }
    EXPECT_TRUE(together.read().particles == singly.read().particles);
}

TEST(Cpu, ASteadyFrameAllocatesNothing) {
#ifdef _WIN32
    GTEST_SKIP() << "a DLL does not use this program's operator new";
#endif
    const char* const smoke =
        R"(emitter = [{ count = 40_000, lifetime = 0.5, shape.type = 'sphere', blend = 'alpha', shadow_color = '#000' }]
        collider = [{ type = 'sphere', radius = 0.2, position = 'vec3(0.5 * sin(time), 0.5, 0)' }]
        fluid = { resolution = 24, vorticity = 1, viscosity = 0.1, source = [{ density = 1, temperature = 1, radius = 0.4 }] })";
    const char* const ribbons =
        "emitter = [{ count = 40_000, lifetime = 0.5, spread = 180, speed = 1, ribbon = { duration = 0.1, segments = 2 "
        "} }]";
    for (const char* effect : {all_paths_effect, smoke, ribbons}) {
        System system(parse_effect(effect));
        Renderer renderer({.width = 320, .height = 200});
        std::size_t before = 0;
        for (int frame = 0; frame < 200; ++frame) {
            before = frame == 100 ? allocations.load() : before;
            system.set_transform({{frame * 0.001, 0, 0}});
            system.advance(0.02);
            renderer.draw(system);
        }
        EXPECT_EQ(allocations, before);
    }
}

TEST(Cpu, EndlessParticlesOutliveTheTickCounter) {
    System system(parse_effect("step_rate = 1\nemitter = [{ count = 33, lifetime = inf, velocity = [1, 0, 0] }]"));
    system.seek(130'000);
    const std::vector<Particle> all = system.read().particles;
    ASSERT_EQ(all.size(), 33);
    EXPECT_EQ(all.front(), (Particle{0, 0, {130'000, 0, 0}, {1, 0, 0}, static_cast<float>(0x1p30 / 72000), INFINITY}));
}

TEST(Physics, DivisionIsExact) {
    for (const std::uint32_t divisor : {1U, 3U, 7U, 4099U, 65'537U, 999'999'937U}) {
        for (std::uint32_t x = 0; x < 2'147'000'000U; x += 1 + x / 5000) {
            ASSERT_EQ(scalar::divide(x, divisor), x / divisor) << x;
        }
    }
}

// Each input bit flips each output bit about half of the time.
TEST(Physics, IdentityHashAvalanches) {
    constexpr int trials = 4096;
    for (unsigned bit = 0; bit < 64; ++bit) {
        std::array<int, 32> flips{};
        for (std::uint32_t id = 0; id < trials; ++id) {
            const auto word = [](std::uint64_t n) {
                return scalar::random_word(
                    scalar::identity_key(static_cast<std::uint32_t>(n), static_cast<std::uint32_t>(n >> 32U), 5, 9), 2);
            };
            const std::uint64_t number = std::uint64_t{id} * 3;
            for (unsigned out = 0; out < 32; ++out) {
                flips.at(out) += static_cast<int>(((word(number) ^ word(number ^ 1ULL << bit)) >> out) % 2);
            }
        }
        EXPECT_THAT(flips,
                    ::testing::Each(::testing::AllOf(::testing::Gt(trials / 2 - 200), ::testing::Lt(trials / 2 + 200))))
            << bit;
    }
}

}  // namespace
}  // namespace mote::test
