// mote-bench, the benchmark program. The memory floor is a pass that reads and writes what a step does, and computes
// nothing. A floor pass over the same particles follows each timed iteration, and the counter x_floor is the median
// ratio of the two. That ratio stays steady on a noisy machine, where the times do not.
#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <hwy/targets.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <mote/mote.hpp>
#include <random>

#include "bake.hpp"
#include "c_api/handles.hpp"
#include "kernels.hpp"
#include "raster/radix_sort.hpp"
#include "simulation/simulation.hpp"
#include "survey.hpp"
#include "timing.hpp"
#include "workloads.hpp"

namespace mote::bench {
namespace {

constexpr std::array<std::int64_t, 6> counts{65536, 262144, 1048576, 2097152, 4194304, 16777216};
constexpr std::int64_t headline_count = 4194304;
constexpr std::int64_t sprite_count = 65536;

// Describes a benchmark of a step, of a whole frame or of the floor.
struct Setup {
    std::string name;
    BackendKind backend = BackendKind::cpu;
    std::function<Effect()> effect;
    std::optional<RendererOptions> renderer_options;  // If this is set, each iteration also draws.
    bool floor_only = false;
};

// Registers and runs the benchmarks that a Setup describes.
class Suite {
public:
    explicit Suite(Harness& shared) : harness(shared) {}

    void add(const Setup& setup) {
        std::vector needs = setup.renderer_options
                                ? required_backends(setup.effect(), setup.backend, setup.renderer_options->renderer)
                                : std::vector{setup.backend};
        if (setup.renderer_options && setup.renderer_options->post == PostChain::gl) {
            needs.push_back(BackendKind::gl);
        }
        harness.add(setup.name, needs, [this, setup](benchmark::State& state) { run(setup, state); });
    }

    Harness& harness;

private:
    // Creates the system and warms it up. Google Benchmark calls a benchmark several times, so the last system is kept.
    void prepare(const Setup& setup) {
        if (prepared_ == setup.name) {
            return;
        }
        prepared_.clear();
        renderer_.reset();
        system_.reset();
        // Software GL is too slow to warm up on, so the system starts on the CPU.
        const bool software_gl = setup.backend == BackendKind::gl && harness.context->info().software;
        system_ = harness.create(setup.effect(), software_gl ? BackendKind::cpu : setup.backend);
        system_->seek(setup.floor_only ? 0 : warm_up_seconds);
        if (software_gl) {
            switch_backend(*system_, {setup.backend}, harness.context);
        }
        if (setup.renderer_options) {
            RendererOptions options = *setup.renderer_options;
            options.threads = harness.threads;
            renderer_.emplace(options, harness.context);
        }
        iterate(setup);
        move_state(*system_);
        prepared_ = setup.name;
    }

    void iterate(const Setup& setup) {
        if (setup.floor_only) {
            move_state(*system_);
            return;
        }
        system_->step();
        if (renderer_) {
            renderer_->draw(*system_);
            renderer_->wait();
        } else {
            system_->wait();
        }
    }

    void run(const Setup& setup, benchmark::State& state) {
        prepare(setup);
        // The floor moves only an emitter's position and velocity, so only one large emitter without a fluid is
        // compared with it.
        const bool measures_floor = !setup.floor_only && !system_->effect().fluid &&
                                    system_->effect().emitters.size() == 1 &&
                                    system_->statistics()[0].active >= sprite_count;
        std::vector<double> ratios;
        while (state.KeepRunning()) {
            const double seconds = measure_seconds([&] { iterate(setup); });
            if (measures_floor) {
                state.PauseTiming();
                ratios.push_back(seconds / measure_seconds([&] { move_state(*system_); }));
                state.ResumeTiming();
            }
        }
        if (measures_floor) {
            state.counters["x_floor"] = median(ratios);
        }
    }

    std::string prepared_;
    std::optional<System> system_;
    std::optional<Renderer> renderer_;
};

std::function<Effect()> workload(std::string_view name, std::int64_t count,
                                 const std::function<void(Effect&)>& adjust = {}) {
    return [=] {
        Effect effect = load_workload(name, count);
        if (adjust) {
            adjust(effect);
        }
        return effect;
    };
}

void add_steps(Suite& suite, const NamedBackend& backend) {
    for (const std::int64_t count : counts) {
        suite.add({.name = fmt::format("floor/{}/{}", backend.name, count),
                   .backend = backend.kind,
                   .effect = workload("ballistic", count),
                   .floor_only = true});
        for (const std::string_view name : main_workloads) {
            suite.add({fmt::format("step/{}/{}/{}", backend.name, name, count), backend.kind, workload(name, count)});
        }
    }
    for (const std::string_view name : feature_workloads()) {
        const std::int64_t count = name == "emitters" ? 1'000'000 : headline_count;
        suite.add({fmt::format("step/{}/{}/{}", backend.name, name, count), backend.kind, workload(name, count)});
    }
    for (const std::int64_t count : {1'000, 100'000, 1'000'000, 41'943'040}) {
        suite.add(
            {fmt::format("step/{}/ballistic/{}", backend.name, count), backend.kind, workload("ballistic", count)});
    }
}

void add_frames(Suite& suite, const NamedBackend& backend) {
    const auto add = [&](std::string_view renderer, RendererKind kind, std::string_view name, std::int64_t count,
                         const std::function<void(Effect&)>& adjust) {
        suite.add({fmt::format("frame/{}/{}/{}/{}", backend.name, renderer, name, count), backend.kind,
                   workload(name, count, adjust), RendererOptions{.renderer = kind}});
    };
    const auto nearest = [](Effect& effect) { effect.render.filter = Filter::nearest; };
    for (const std::int64_t count : counts) {
        for (const std::string_view name : main_workloads) {
            add("splat", RendererKind::splat, name, count, nearest);
            add("splat-filtered", RendererKind::splat, name, count, {});
            add("points", RendererKind::points, name, count, nearest);
        }
    }
    add("splat", RendererKind::splat, "crowd", headline_count, nearest);
    add("points", RendererKind::points, "crowd", headline_count, nearest);
    add("sprites", RendererKind::sprites, "curl", sprite_count, {});
    add("sprites-sorted", RendererKind::sprites, "curl", sprite_count,
        [](Effect& effect) { effect.emitters[0].blend = Blend::alpha; });
    add("ribbons", RendererKind::none, "curl", sprite_count / 16,
        [](Effect& effect) { effect.emitters[0].ribbon.duration = 0.25; });
}

// Each benchmark is a whole frame of a few particles. A post-processing pass therefore costs its benchmark's time minus
// that of "develop", which only tone-maps and encodes.
void add_post(Suite& suite) {
    using Pass = std::pair<std::string_view, RenderSettings>;
    for (const auto& [chain_name, chain] : {std::pair("cpu", PostChain::cpu), std::pair("gl", PostChain::gl)}) {
        for (const Pass& pass : {Pass{"develop", {}}, Pass{"trails", {.trails = 0.2}}, Pass{"blur", {.blur = 2}},
                                 Pass{"bloom", {.bloom = 0.2}}}) {
            suite.add({fmt::format("post/{}/{}", chain_name, pass.first), BackendKind::cpu,
                       workload("ballistic", 1000, [pass](Effect& effect) { effect.render = pass.second; }),
                       RendererOptions{.post = chain}});
        }
    }
}

// Times a step with a fluid. x_floor compares it with the floor for 4M particles, however many the effect has. ns_cell
// is the step's time per cell, and worst_cycle is the smallest factor by which a multigrid cycle reduced the residual.
void fluid_benchmark(benchmark::State& state, const NamedBackend& backend, const Effect& effect,
                     const Harness& harness) {
    System system = harness.create(effect, backend.kind);
    System floor = harness.create(load_workload("ballistic", headline_count), backend.kind);
    system.step(10);
    move_state(floor);
    const FluidSolver& fluid = *system.simulation().fluid();
    std::vector<double> times;
    std::vector<double> ratios;
    double worst = forever;
    while (state.KeepRunning()) {
        times.push_back(measure_seconds([&] {
            system.step();
            system.wait();
        }));
        state.PauseTiming();
        // The floor evicts the caches, so it runs only between groups of steps. It is repeated until it runs at its
        // usual speed.
        if (constexpr std::ptrdiff_t group = 10; !effect.emitters.empty() && times.size() % group == 0) {
            std::vector<double> floors(21);
            std::ranges::generate(floors, [&] { return measure_seconds([&] { move_state(floor); }); });
            ratios.push_back(median({times.end() - group, times.end()}) / median(floors));
        }
        const std::vector<float> residuals = fluid.residuals();
        for (std::size_t i = 1; i < residuals.size(); ++i) {
            worst = std::min<double>(worst, residuals[i - 1] / residuals[i]);
        }
        state.ResumeTiming();
    }
    if (!ratios.empty()) {
        state.counters["x_floor"] = median(ratios);
    }
    state.counters["ns_cell"] =
        median(times) * 1e9 / fluid.shape.cells[0] / fluid.shape.cells[1] / fluid.shape.cells[2];
    state.counters["worst_cycle"] = worst;
}

void add_fluids(Suite& suite, const NamedBackend& backend) {
    const auto add = [&](const std::string& name, const Effect& effect, int steps) {
        suite.harness
            .add(name, {backend.kind},
                 [=, &suite](benchmark::State& state) { fluid_benchmark(state, backend, effect, suite.harness); })
            ->Iterations(steps);
    };
    for (const std::string_view name : {"water", "smoke", "fire"}) {
        Effect effect = load_preset(name);
        add(fmt::format("fluid/{}/{}", backend.name, name), effect, 200);
        suite.add({fmt::format("frame/{}/auto/{}", backend.name, name), backend.kind, [effect] { return effect; },
                   RendererOptions{}});
        effect.emitters.clear();
        effect.prewarm = 0.5;
        effect.fluid->viscosity = 0;
        for (const int side : name == "water"   ? std::vector{64, 128, 256, 512, 1024, 2048}
                              : name == "smoke" ? std::vector{32, 64, 96, 128, 192}
                                                : std::vector<int>{}) {
            effect.fluid->resolution = side;
            add(fmt::format("grid/{}/{}/{}", backend.name, name, side), effect, 20);
        }
    }
}

// Times a million particles split into a thousand systems, which are advanced in one call.
void systems_benchmark(benchmark::State& state, BackendKind backend, const std::optional<Context>& context) {
    Effect effect = load_workload("ballistic", 1000);
    std::deque<System> systems;
    std::vector<System*> pointers;
    for (effect.seed = 0; effect.seed < 1000; ++effect.seed) {
        pointers.push_back(&systems.emplace_back(create_system(effect, {backend}, context)));
    }
    advance_all(pointers, 1.0 / 60);
    while (state.KeepRunning()) {
        advance_all(pointers, 1.0 / 60);
        systems.back().wait();
    }
}

// Makes and destroys a system of a prepared effect. x_unprepared is how many times longer that takes from the Effect,
// whose files are cached by then.
void instance_benchmark(benchmark::State& state, std::string_view preset) {
    const Effect effect = scale_effect(load_preset(preset), 1000);
    const PreparedEffect prepared(effect);
    std::vector<double> ratios;
    while (state.KeepRunning()) {
        const double seconds = measure_seconds([&] { const System system(prepared); });
        state.SetIterationTime(seconds);
        ratios.push_back(measure_seconds([&] { const System system(effect); }) / seconds);
    }
    state.counters["x_unprepared"] = median(ratios);
}

// x_stepping is how many times faster a step is within a seek than by itself.
void seek_benchmark(benchmark::State& state, std::string_view name, int threads) {
    constexpr int steps = 64;
    System system(load_workload(name, headline_count), {.threads = threads});
    system.seek(warm_up_seconds);
    std::vector<double> ratios;
    while (state.KeepRunning()) {
        const double together = measure_seconds([&] { system.step(steps); });
        state.PauseTiming();
        ratios.push_back(measure_seconds([&] {
                             for (int i = 0; i < steps; ++i) {
                                 system.step();
                             }
                         }) /
                         together);
        state.ResumeTiming();
    }
    state.counters["x_stepping"] = median(ratios);
}

// Advances one small system through the C and C++ APIs in turn; a small system shows a call's overhead best. x_cpp is
// the time in C divided by the time in C++.
void c_api_benchmark(benchmark::State& state) {
    mote_system handle{System(load_workload("ballistic", state.range()))};
    std::vector<double> ratios;
    const auto time_fifty_calls = [](auto advance) {
        return measure_seconds([&] {
            for (int i = 0; i < 50; ++i) {
                advance();
            }
        });
    };
    while (state.KeepRunning()) {
        ratios.push_back(time_fifty_calls([&] { mote_advance(&handle, 1.0 / 60); }) /
                         time_fifty_calls([&] { handle.system.advance(1.0 / 60); }));
    }
    state.counters["x_cpp"] = median(ratios);
}

void sort_benchmark(benchmark::State& state) {
    const auto count = static_cast<std::uint32_t>(state.range());
    std::vector<std::uint32_t> keys(count);
    std::ranges::generate(keys,
                          [random = std::mt19937(count)]() mutable { return static_cast<std::uint32_t>(random()); });
    RadixSort sort;
    while (state.KeepRunning()) {
        benchmark::DoNotOptimize(sort.sort<3>(count, [&](const auto& add) {
            for (std::uint32_t i = 0; i < count; ++i) {
                add(keys[i], i);
            }
        }));
    }
}

}  // namespace
}  // namespace mote::bench

int main(int argc, char** argv) try {
    using namespace mote::bench;  // NOLINT(google-build-using-namespace)
    benchmark::Initialize(&argc, argv);
    int threads = 0;
    for (int i = 1; i < argc; ++i) {
        if (std::string_view(argv[i]) == "--avx2") {
            hwy::DisableTargets(HWY_AVX3);
        } else if (std::sscanf(argv[i], "--threads=%d", &threads) != 1 || threads < 0) {  // NOLINT(cert-err34-c)
            fmt::print(stderr,
                       "mote-bench: unknown flag '{}'; use --avx2, --threads=N or one of the flags that --help lists\n",
                       argv[i]);
            return 2;
        }
    }
    Harness harness(threads);
    Suite suite(harness);
    for (const NamedBackend& backend : backends) {
        add_steps(suite, backend);
        add_frames(suite, backend);
        add_fluids(suite, backend);
    }
    add_kernels(harness);
    add_post(suite);
    add_survey(harness);
    for (const std::string_view name : main_workloads) {
        harness
            .add(fmt::format("seek/cpu/{}", name), {},
                 [=](benchmark::State& state) { seek_benchmark(state, name, threads); })
            ->Iterations(9);
    }
    add_bakes(harness);
    for (const NamedBackend& backend : backends) {
        harness.add(fmt::format("systems/{}/1000", backend.name), {backend.kind},
                    [&](benchmark::State& state) { systems_benchmark(state, backend.kind, harness.context); });
    }
    for (const std::string_view preset : {"fountain", "fireworks", "dissolve", "sprite-fire"}) {
        harness
            .add(fmt::format("instance/cpu/{}", preset), {},
                 [=](benchmark::State& state) { instance_benchmark(state, preset); })
            ->Iterations(1000)
            ->UseManualTime()
            ->Unit(benchmark::kMicrosecond);
    }
    harness.add("c-api", {}, c_api_benchmark)->Arg(1000)->Arg(100'000);
    harness.add("sort/cpu", {}, sort_benchmark)->Arg(sprite_count)->Arg(1 << 20);
    const std::size_t matched = benchmark::RunSpecifiedBenchmarks();
    benchmark::Shutdown();
    return harness.failed() || matched == 0 ? 1 : 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "mote-bench: %s\n", error.what());
    return 1;
}
