#include "bake.hpp"
#include "timing.hpp"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include "workloads.hpp"

namespace mote::bench {
namespace {

// Times one bake. x_work is its total time divided by the time spent framing, simulating and drawing.
void bake_benchmark(benchmark::State& state, std::string_view preset, const BakeOptions& options,
                    const std::string& name, const std::optional<Context>& context) {
    const TempFolder temp;
    while (state.KeepRunning()) {
        BakeReport report;
        const double seconds =
            measure_seconds([&] { report = bake(load_preset(preset), options, temp.folder / name, context); });
        state.counters = {{"framing", report.framing},
                          {"simulating", report.simulating},
                          {"drawing", report.drawing},
                          {"x_work", seconds / (report.framing + report.simulating + report.drawing)}};
    }
}

}  // namespace

void add_bakes(Harness& harness) {
    const auto add = [&](std::string_view preset, const std::string& name, BakeOptions options) {
        options.system = {BackendKind::cpu, harness.threads};
        harness
            .add(fmt::format("bake/{}/{}", preset, name), required_backends(load_preset(preset)),
                 [=, &harness](benchmark::State& state) {
                     bake_benchmark(state, preset, options, name, harness.context);
                 })
            ->Iterations(1);
    };
    add("fire", "loop.png", {.loop = true, .normals = true});
    add("smoke", "motion.exr", {.loop = true, .normals = true, .motion = true});
    add("water", "tile.png", {.loop = true, .tile = true, .normals = true});
    add("sprite-fire", "loop.png", {.loop = true, .normals = true, .motion = true});
    add("fireworks", "sequence.png", {.frames = 200, .sequence = true});
    add("fountain", "sequence.exr", {.frames = 200, .sequence = true});
}

}  // namespace mote::bench
