// Tests the kernels by counts that need no GPU: which kernels run, how often, and how their threads access memory.
#include <fmt/format.h>

#include "cuda/src/launch.hpp"
#include "samples.hpp"
#include "simulation/simulation.hpp"
#include "steady_frame.hpp"
#include "support/support.hpp"

namespace mote::test {
namespace {

using cuda_double::activity;

// Returns an effect in which each emitter has its own birth program, and its own force set with a second program.
std::string many_emitters(int count, int particles) {
    std::string text;
    for (int i = 0; i < count; ++i) {
        text += fmt::format(R"toml([[emitter]]
            name = 'e{0}'
            rate = {1}
            birth.velocity = 'vec3({2}, random, {0})'
            [[force]]
            type = 'custom'
            acceleration = 'vec3(0, {0}, 0) - position{3}'
            emitters = ['e{0}']
            )toml",
                            i, 10 * particles, i % 2 == 0 ? "id / 1e5" : "sin(id)", i % 3 == 0 ? "" : ".zxy");
    }
    return text;
}

class CudaKernels : public GlTest {
protected:
    static double per_thread(const ptx::Counts& counts, std::uint64_t ptx::Counts::*member) {
        return static_cast<double>(counts.*member) / static_cast<double>(counts.threads);
    }

    // Returns the presets and the survey's effects, scaled down to run quickly.
    static std::map<std::string, Effect> shipped_effects() {
        std::map<std::string, Effect> effects;
        for (const Preset& preset : presets()) {
            effects[std::string(preset.name)] = load_preset(preset.name);
        }
        for (const fs::directory_entry& file : fs::directory_iterator(MOTE_SOURCE_DIR "/bench/survey")) {
            effects[file.path().stem().string()] = load_effect(file.path());
        }
        std::erase_if(effects, [](const auto& entry) { return entry.second.emitters.empty(); });
        for (auto& [name, effect] : effects) {
            effect = scale_effect(effect, 8000);
            effect.prewarm = 0;
            if (effect.fluid) {
                effect.fluid->resolution = 12;
            }
        }
        return effects;
    }

    static void expect_particles_match_cpu(const Effect& effect, double seconds) {
        System system = create_system(effect, {BackendKind::cuda}, shared_context());
        System reference(effect);
        system.seek(seconds);
        reference.seek(seconds);
        const std::vector<Particle> expected = reference.read().particles;
        const std::vector<Particle> actual = system.read().particles;
        ASSERT_THAT(expected, ::testing::Not(::testing::IsEmpty()));
        ASSERT_EQ(actual.size(), expected.size());
        for (std::size_t i = 0; i < actual.size(); ++i) {
            ASSERT_TRUE(near(position(actual[i]), position(expected[i]), 1e-4)) << actual[i].emitter;
        }
    }
};

// Every other variant is compiled within 80 registers, and a strict build refuses one that spills.
TEST_F(CudaKernels, NoShippedEffectNeedsTheStepWithEveryFeature) {
    for (const auto& [name, effect] : shipped_effects()) {
        for (const EmitterPlan& emitter : Plan(effect).emitters) {
            EXPECT_NE(cuda::step_variants[cuda::step_variant(emitter.features)], records::ALL_FEATURES) << name;
        }
    }
}

TEST_F(CudaKernels, ThreadsLoadNoRecordsFromGlobalMemory) {
    // A thread normally loads two streams. The effects named here have more, or read a grid, an image or their parents.
    const std::map<std::string, double> max_loads{{"dissolve", 5},  {"fire", 20},  {"fireworks", 6}, {"ink", 20},
                                                  {"rain", 12},     {"smoke", 20}, {"snow", 18},     {"splashes", 8},
                                                  {"streamers", 3}, {"water", 6}};
    for (const auto& [name, effect] : shipped_effects()) {
        cuda_double::Activity frame = steady_frame(effect, *shared_context(), 72);
        EXPECT_EQ(frame.host_waits, 0) << name;
        // `torches` has forty small emitters, which are quicker as one launch with their records in device memory.
        if (name != "torches") {
            EXPECT_EQ(frame.host_copies, 0) << name;
            EXPECT_LE(per_thread(kernel_totals(frame, "step"), &ptx::Counts::global_loads),
                      max_loads.contains(name) ? max_loads.at(name) : 2)
                << name;
            EXPECT_LE(kernel_totals(frame, "splat").global_loads, 5 * kernel_totals(frame, "splat").threads) << name;
        }
    }
}

// The launches include those of Thrust's sort.
TEST_F(CudaKernels, AFluidsFrameIsFewLaunchesAndNeverPassesThroughTheHost) {
    for (const auto& [name, max_launches] : {std::pair("smoke", 40), {"water", 60}}) {
        Effect effect = scale_effect(load_preset(name), 20'000);
        effect.prewarm = 0;
        cuda_double::Activity frame = steady_frame(effect, *shared_context(), 72);
        EXPECT_LE(frame.calls["launch"], max_launches) << name;
        EXPECT_EQ(kernel_totals(frame, "project").launches, 1) << name;
        EXPECT_EQ(frame.host_waits + frame.host_copies, 0) << name;
        EXPECT_EQ(frame.calls["cudaGraphicsMapResources"], 1) << name;
    }
}

TEST_F(CudaKernels, WaterLooksTheSameFromTheDeviceAsThroughTheHost) {
    const Effect effect = parse_effect(
        "[fluid]\nsize = [2, 1.5, 0]\nresolution = 40\nsurface = { enabled = true, chop = 0.5, bump = 20 }");
    const auto picture = [&](BackendKind backend) {
        System system = create_system(effect, {backend}, shared_context());
        Renderer renderer({.width = 80, .height = 60, .keep_light = true}, shared_context());
        renderer.draw_at(system, 0.2);
        return renderer.light();
    };
    const LinearImage shared = picture(BackendKind::cuda);
    EXPECT_GT(glm::distance(light_at(shared, 40, 30), light_at(shared, 44, 27)), 1e-3);
    EXPECT_LT(difference(shared, picture(BackendKind::cpu)), 1e-3);
    cuda_double::faults["cudaGraphicsGLRegisterBuffer"] = cudaErrorOperatingSystem;
    EXPECT_EQ(difference(picture(BackendKind::cuda), shared), 0);
}

// On the test double, each instruction of each thread takes one nanosecond.
TEST_F(CudaKernels, EventsTimeOnlyTheWorkBetweenThem) {
    System system = create_system(parse_effect("emitter = [{ count = 1000 }]"), {BackendKind::cuda});
    system.step(5);
    const double seconds = system.simulation().backend().seconds_taken([&] { system.step(); });
    activity = {};
    system.step();
    system.wait();
    EXPECT_NEAR(seconds * 1e9 / static_cast<double>(kernel_totals(activity, "step").instructions), 1, 0.2);
}

TEST_F(CudaKernels, EveryKernelThatShipsRuns) {
    activity = {};
    const auto run = [](const Effect& effect, RendererKind kind = RendererKind::automatic) {
        System system = create_system(effect, {BackendKind::cuda}, shared_context());
        Renderer renderer({.width = 64, .height = 36, .renderer = kind}, shared_context());
        renderer.draw_at(system, 0.05);
        system.simulation().move_state();
        EXPECT_TRUE(
            std::ranges::all_of(system.read().particles, [](const Particle& p) { return near(position(p), {}, 1e3); }));
    };
    for (const auto& [name, effect] : shipped_effects()) {
        run(effect);
    }
    // Cover what no shipped effect does: tables in device memory, a long and a short sort, and the other fluid kernels.
    Effect many = parse_effect(many_emitters(40, 10));
    run(many);
    many.emitters[0].blend = Blend::alpha;
    run(many);
    run(parse_effect("emitter = [{ count = 20_000, shape.type = 'box', size = 0.01, blend = 'alpha' }]"));
    for (const int depth : {0, 2}) {
        run(parse_effect(fmt::format(R"toml(collider = [{{ type = 'sphere', radius = 0.3 }}]
            emitter = [{{ count = 50, shadow_color = '#000', birth.position = 'vec3(random)' }}]
            fluid = {{ size = [2, 2, {}], resolution = 8, vorticity = 1, viscosity = 20, source = [{{ density = 1 }}] }})toml",
                                     depth)));
    }
    cuda_double::finish();
    const std::vector<std::string> names = cuda_double::kernel_names();
    EXPECT_GT(names.size(), 40);
    // Thrust queries its empty kernel but never launches it, and CUDA 12's Thrust has a second sort for much older
    // GPUs.
    const auto never_launched = ::testing::ContainsRegex("^EmptyKernel|Upsweep|Downsweep|ScanBins");
    for (const std::string& name : names) {
        EXPECT_TRUE(activity.kernels.contains(name) || ::testing::Value(name, never_launched) ||
                    samples::find(name.c_str()) != nullptr)
            << name;
    }
}

TEST_F(CudaKernels, TablesAreSplitAcrossLaunchesUntilACopyIsCheaper) {
    for (const auto& [emitters, particles, launches, copies] :
         {std::tuple(3, 100, 1, 0), {9, 100, 3, 0}, {40, 100, 1, 1}, {18, 25'000, 6, 0}}) {
        const Effect effect = parse_effect(many_emitters(emitters, particles));
        System system = create_system(effect, {BackendKind::cuda});
        system.seek(0.1);
        activity = {};
        system.step();
        EXPECT_EQ(activity.calls["launch"], launches) << emitters;
        EXPECT_EQ(activity.host_copies, copies) << emitters;
        expect_particles_match_cpu(effect, 0.05);
    }
}

TEST_F(CudaKernels, ALargeTableIsStagedUntilTheDeviceHasReadIt) {
    expect_particles_match_cpu(parse_effect(many_emitters(40, 10)), 0.7);
    EXPECT_EQ(cudaGetLastError(), cudaSuccess);
}

TEST_F(CudaKernels, HundredsOfBurstsInAStepNeedATableInDeviceMemory) {
    System system = create_system(parse_effect("emitter = [{ name = 'e', capacity = 500 }]"), {BackendKind::cuda});
    for (int i = 0; i < 300; ++i) {
        system.emit("e", {.count = 1, .position = {1.0 * i, 0, 0}});
    }
    const std::vector<Particle> all = system.read().particles;
    ASSERT_EQ(all.size(), 300);
    EXPECT_EQ(max_of(all, [](const Particle& p) { return std::abs(p.position[0] - static_cast<double>(p.id)); }), 0);
}

// Runs an expression that needs nearly all the registers, together with the features that also use shared memory.
TEST_F(CudaKernels, TheLargestExpressionFitsInSharedMemory) {
    std::string sum = "id";
    for (int i = 0; i < 60; ++i) {
        sum = fmt::format("random({}) - ({})", i, sum);
    }
    for (const char* rest :
         {"fluid.resolution = 4", "fluid.resolution = 4\ncollider = [{ type = 'sphere', radius = 0.1 }]"}) {
        const Effect effect =
            parse_effect(fmt::format("emitter = [{{ count = 9, birth.position = 'vec3({}, 0, 0)' }}]\n{}", sum, rest));
        ASSERT_GE(Plan(effect).registers, records::max_registers - 1);
        expect_particles_match_cpu(effect, 0.05);
    }
}

class CudaSplats : public CudaKernels {
protected:
    // Splats `count` particles that lie in a square `pixels` wide, and returns the kernel's counts. It also checks that
    // the picture matches the CPU's.
    static ptx::Counts splat(const std::string& keys, double pixels, int count, int side = 256) {
        const Effect effect = parse_effect(
            fmt::format("camera = {{ projection = 'orthographic', height = {0} }}\n[[emitter]]\ncount = {1}\n"
                        "position = [0.3, 0.2, 0]\npalette = ['#f81', '#08f']\nshape = {{ type = 'box', size = [{2}, "
                        "{2}, 0] }}\n{3}",
                        side, count, pixels, keys));
        const auto picture = [&](System system) {
            Renderer renderer({.width = side, .height = side, .keep_light = true});
            renderer.draw(system);
            return renderer.light();
        };
        activity = {};
        const LinearImage actual = picture(create_system(effect, {BackendKind::cuda}));
        EXPECT_GT(mean_light(actual).y, 1e-5);
        EXPECT_LT(difference(actual, picture(System(effect))), 1e-5) << keys << pixels;
        return kernel_totals(activity, "splat");
    }
};

TEST_F(CudaSplats, AParticlesAtomicsAreIssuedTogether) {
    const ptx::Counts counts = splat("size = 2", 200, 12'800);
    EXPECT_GT(per_thread(counts, &ptx::Counts::global_atomics), 3.9);
    EXPECT_LE(per_thread(counts, &ptx::Counts::atomic_waits), 1);
}

TEST_F(CudaSplats, ParticlesThatSharePixelsShareAtomics) {
    for (const double pixels : {0.0, 1.0, 2.4}) {
        EXPECT_LE(per_thread(splat("size = 0.3", pixels, 12'800), &ptx::Counts::global_atomics), 4.0 / 8) << pixels;
        EXPECT_LE(
            per_thread(splat("size = 0.3\n[render]\nfilter = 'nearest'", pixels, 12'800), &ptx::Counts::global_atomics),
            1.0 / 8)
            << pixels;
    }
    // Here some blocks cover more pixels than their hash table can hold.
    EXPECT_LT(per_thread(splat("size = 0.3", 8, 12'801), &ptx::Counts::global_atomics), 4);
}

TEST_F(CudaSplats, AWarpSharesALargeDot) {
    const ptx::Counts counts = splat("size = 135", 0, 1, 1080);
    EXPECT_GT(counts.global_atomics, 11'000);
    EXPECT_LE(counts.max_atomics_per_thread, 135 * 135 / 32 + 1);
    EXPECT_GT(splat("size = [2, 14]", 300, 700).global_atomics, 10'000);
}

TEST_F(CudaSplats, LaunchesAreSplitToAvoidTheDriverWatchdog) {
    EXPECT_EQ(splat("size = 2", 2000, 100'000, 2160).launches, 1);
    EXPECT_EQ(splat("size = 2", 2000, 150'000, 2160).launches, 2);
}

}  // namespace
}  // namespace mote::test
