// Tests that reading a system, cancelling a seek or a failed call never changes what it does next.
#include <fmt/format.h>

#include <random>

#include "simulation/simulation.hpp"
#include "support/support.hpp"

namespace mote::test {
namespace {

using ::testing::SizeIs;
using Call = std::function<void(System&)>;

struct Cancelled {};

// Seeks, and cancels the seek after this many steps.
void cancel_seek(System& system, double seconds, int steps) {
    EXPECT_THROW(system.seek(seconds, [&](double /*done*/) { --steps > 0 ? static_cast<void>(0) : throw Cancelled(); }),
                 Cancelled);
}

std::string steered_effect(double prewarm) {
    return fmt::format(R"toml(prewarm = {}
        parameters = {{ push = 1.0 }}
        emitter = [{{ name = 'jet', rate = 200, burst = 5, lifetime = 0.3, velocity = 'vec3(push, 1, 0) + pointer', spread = 30, speed = 1 }},
                   {{ name = 'hits', capacity = 400, lifetime = 1, position = 'vec3(time)', velocity = 'vec3(0, push, pointer_down)' }},
                   {{ name = 'halo', count = 20, lifetime = 0.2, space = 'local', shape = {{ type = 'sphere' }} }}]
        force = [{{ type = 'well', strength = 'push' }}]
        collider = [{{ type = 'view' }}])toml",
                       prewarm);
}

Call random_control(std::mt19937& random) {
    const double x = static_cast<double>(random() % 100) / 100;
    const std::array<Call, 10> calls{[=](System& s) {
                                         s.teleport({.position = {x, 0, 0}});
                                     },
                                     [=](System& s) {
                                         s.set_transform({.position = {0, x, 0}});
                                     },
                                     [=](System& s) { s.set_parameter("push", x); },
                                     [=](System& s) {
                                         s.set_pointer({x, 0, 0}, x > 0.5);
                                     },
                                     [=](System& s) { s.set_aspect(0.2 + x); },
                                     [=](System& s) {
                                         s.emit("hits", {.count = 3, .position = {x, 0, 0}});
                                     },
                                     [=](System& s) { s.emit("jet", {.count = 2, .scale = 1 + x}); },
                                     [=](System& s) {
                                         Effect edited = s.effect();
                                         edited.emitters[2].count = static_cast<std::int64_t>(10 + 30 * x);
                                         s.set_effect(edited);
                                     },
                                     [=](System& s) { s.advance(0.03 * x); },
                                     [=](System& s) { x < 0.3 ? s.reset() : s.advance(0.007); }};
    return calls.at(random() % calls.size());
}

TEST_P(Picture, NoQueryChangesWhatHappensNext) {
    Renderer renderer(square_options(), *shared_context());
    const std::array<Call, 5> queries{
        [](System& s) { static_cast<void>(s.bounds()); }, [](System& s) { static_cast<void>(s.statistics()); },
        [](System& s) { static_cast<void>(s.alive()); }, [](System& s) { static_cast<void>(s.read()); },
        [&](System& s) { renderer.draw(s); }};
    for (unsigned seed = 0; seed < (GetParam() == BackendKind::cpu ? 200U : 6U); ++seed) {
        std::mt19937 random(seed);
        System plain = make(steered_effect(seed % 2 == 0 ? 0.05 : 0));
        System queried = make(plain.effect());
        for (int i = 0; i < 8; ++i) {
            queries.at(random() % queries.size())(queried);
            const Call control = random_control(random);
            control(plain);
            control(queried);
        }
        plain.step(2);
        queried.step(2);
        ASSERT_EQ(queried.read().particles, plain.read().particles) << "seed " << seed;
    }
}

TEST_P(Conformance, ThePrewarmRunsWhereTheSystemIsFirstAdvanced) {
    System system = make("prewarm = 1\nemitter = [{ rate = 50 }]");
    static_cast<void>(system.bounds());
    system.teleport({.position = {7, 0, 0}});
    system.advance(0.1);
    EXPECT_EQ(min_of(system.read().particles, [](const Particle& p) { return p.position[0]; }), 7);
}

TEST_P(Conformance, ACancelledSeekResumes) {
    for (const int steps : {1, 4, 6, 9}) {
        System whole = make(steered_effect(0.1));
        System resumed = make(whole.effect());
        for (System* system : {&whole, &resumed}) {
            system->emit("hits", {.count = 7});
        }
        whole.seek(0.1);
        cancel_seek(resumed, 0.1, steps);
        resumed.seek(0.1);
        EXPECT_THAT(of_emitter(resumed.read().particles, 1), SizeIs(7)) << steps;
        EXPECT_EQ(resumed.read().particles, whole.read().particles) << steps;
    }
    System system = make("prewarm = 1\nemitter = [{ rate = 60, lifetime = 9 }]");
    cancel_seek(system, 0, 10);
    EXPECT_EQ(system.alive(), 60);
}

TEST_P(Conformance, EachBurstHasTheParametersThatItWasFiredUnder) {
    System system = make("parameters = { v = 1.0 }\nemitter = [{ name = 'a', capacity = 9, velocity = 'vec3(v)' }]");
    system.emit("a", {});
    system.set_parameter("v", 2.0);
    system.emit("a", {});
    const std::vector<Particle> all = system.read().particles;
    EXPECT_EQ(all.at(0).velocity[0], 1);
    EXPECT_EQ(all.at(1).velocity[0], 2);
}

// A backend that takes the particles, and then cannot be configured.
class RefusingBackend final : public Backend {
public:
    [[nodiscard]] BackendStatus status() const override { return {}; }
    [[nodiscard]] Capabilities capabilities() const override { return {}; }
    void allocate(const Layout& /*layout*/) override {}
    void read(std::size_t /*emitter*/, int /*stream*/, std::uint32_t /*first*/,
              std::span<StreamEntry> /*entries*/) override {}
    void write(std::size_t /*emitter*/, int /*stream*/, std::uint32_t /*first*/,
               std::span<const StreamEntry> /*entries*/) override {}
    std::unique_ptr<ScratchBuffer> make_scratch_buffer(std::size_t /*words*/) override { return nullptr; }
    std::unique_ptr<FluidKernels> make_fluid_kernels() override { return nullptr; }
    void configure(std::span<const std::uint32_t> /*assets*/, int /*registers*/) override { throw Error("refused"); }
    void run(const Pass& /*pass*/) override {}
    void wait() override {}
};

TEST_P(Conformance, AFailedChangeOfBackendChangesNothing) {
    System plain = make(steered_effect(0));
    System system = make(plain.effect());
    system.step(3);
    EXPECT_EQ(error_message([&] { system.simulation().set_backend(std::make_unique<RefusingBackend>()); }), "refused");
    system.step(3);
    plain.step(6);
    EXPECT_EQ(system.backend().kind, GetParam());
    EXPECT_EQ(system.read().particles, plain.read().particles);
}

}  // namespace
}  // namespace mote::test
