#include "kernels.hpp"

#include <fmt/format.h>

#include "raster/view_uniforms.hpp"
#include "timing.hpp"
#include "workloads.hpp"

namespace mote::bench {
namespace {

constexpr int iterations = 50;

using Work = std::function<void(System&)>;

void step(System& system) { system.step(); }
void move(System& system) { system.simulation().move_state(); }

void splat(System& system) {
    const FrameSnapshot snapshot = system.simulation().frame_snapshot();
    SplatImage image(1280, 720);
    system.simulation().backend().splat(
        snapshot.live,
        make_view_uniforms(system.view(), image.width, image.height, system.effect().render, snapshot.since_step),
        image);
}

// Times `work` on the device. An untimed run precedes each timed one, to keep the device busy while the host enqueues.
void time_kernels(benchmark::State& state, const Harness& harness, const Effect& effect, const Work& work) {
    System system = harness.create(effect, BackendKind::cuda);
    system.seek(effect.fluid ? 0 : warm_up_seconds);
    const auto seconds = [&](const Work& timed) {
        timed(system);
        return system.simulation().backend().seconds_taken([&] { timed(system); });
    };
    std::vector<double> ratios;
    while (state.KeepRunning()) {
        const double taken = seconds(work);
        state.SetIterationTime(taken);
        ratios.push_back(taken / seconds(move));
    }
    state.counters["x_floor"] = median(ratios);
}

}  // namespace

void add_kernels(Harness& harness) {
    const auto add = [&](const std::string& name, const Work& work, const std::function<Effect()>& effect) {
        harness
            .add("kernel/cuda/" + name, {BackendKind::cuda},
                 [=, &harness](benchmark::State& state) { time_kernels(state, harness, effect(), work); })
            ->Iterations(iterations)
            ->UseManualTime();
    };
    // A large GPU's cache holds a million particles, and a good part of four million, so the counts go beyond that.
    for (const std::int64_t count : {65536, 1048576, 4194304, 16777216}) {
        add(fmt::format("floor/{}", count), move, [=] { return load_workload("ballistic", count); });
        for (const std::string_view name : main_workloads) {
            add(fmt::format("step/{}/{}", name, count), step, [=] { return load_workload(name, count); });
        }
        for (const std::string_view name : {"curl", "crowd"}) {
            add(fmt::format("splat/{}/{}", name, count), splat, [=] { return load_workload(name, count); });
        }
    }
    for (const std::string_view name : feature_workloads()) {
        if (name != "idle") {
            add(fmt::format("feature/{}", name), step, [=] { return load_workload(name, 4194304); });
        }
    }
    for (const std::string_view name : {"water", "smoke", "fire"}) {
        add(fmt::format("fluid/{}", name), step, [=] { return load_preset(name); });
    }
}

}  // namespace mote::bench
