#include "survey.hpp"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include "arithmetic.hpp"
#include "backend_cpu/factories.hpp"
#include "base/embedded.hpp"
#include "c_api/handles.hpp"
#include "timing.hpp"
#include "workloads.hpp"

namespace mote {
std::span<const EmbeddedFile> survey_files();
}

namespace mote::bench {
namespace {

struct SurveyCase {
    std::string_view text;
    std::int64_t count;
    SystemOptions options;
    const std::optional<Context>* context;
};

// The memory traffic of one step per cell of a 3D fluid, as a multiple of the floor's traffic per particle.
constexpr double cell_traffic = 150.0 / 14;

// Estimates the least time that a step can take. On the CPU, that is the longer of moving the particles' bytes and
// doing their arithmetic, plus moving a fluid's bytes. On other backends it is only the time to move the particles'
// bytes.
double floor_seconds(System& system, const SystemOptions& options) {
    std::vector<double> passes(5);
    std::ranges::generate(passes, [&] { return measure_seconds([&] { move_state(system); }); });
    if (options.backend != BackendKind::cpu) {
        return median(passes);
    }
    double slots = 0;
    for (const EmitterStatistics& emitter : system.statistics()) {
        slots += static_cast<double>(emitter.active);
    }
    const double arithmetic = slots * operations_per_slot(system) /
                              peak_operations(fits_one_thread(static_cast<std::size_t>(slots)) ? 1 : options.threads);
    double grid = 0;
    if (const FluidSolver* fluid = system.simulation().fluid()) {
        const auto [columns, rows, layers] = fluid->shape.cells;
        System reference(load_workload("ballistic", 1 << 20), options);
        std::vector<double> reference_passes(9);
        std::ranges::generate(reference_passes, [&] { return measure_seconds([&] { move_state(reference); }); });
        grid = median(reference_passes) / (1 << 20) * cell_traffic * columns * rows * layers;
    }
    return std::max(median(passes), arithmetic) + grid;
}

// Repeats `work` for a tenth of a second, but at least 3 and at most 999 times, and returns the median time.
template <class Work>
double median_milliseconds(Work work) {
    std::vector<double> times;
    for (double total = 0; times.size() < 3 || (total < 0.1 && times.size() < 999); total += times.back()) {
        times.push_back(measure_seconds(work));
    }
    return 1000 * median(times);
}

// Times creating, seeking, stepping and drawing one effect. Every counter except x_floor is in milliseconds. With
// software GL, the effect warms up on the CPU, and counts that would take more than a few seconds are not drawn.
void survey_benchmark(benchmark::State& state, const SurveyCase& survey_case) {
    const std::optional<Context>& context = *survey_case.context;
    const Effect effect = scale_effect(parse_effect(survey_case.text), survey_case.count);
    const bool software = context && context->info().software;
    while (state.KeepRunning()) {
        const SystemOptions warm_up_options = software && survey_case.options.backend == BackendKind::gl
                                                  ? SystemOptions{BackendKind::cpu}
                                                  : survey_case.options;
        std::optional<mote_system> handle;
        state.counters["create"] = 1000 * measure_seconds([&] {
                                       handle.emplace(mote_system{create_system(effect, warm_up_options, context)});
                                   });
        System& system = handle->system;
        state.counters["seek"] = 1000 * measure_seconds([&] {
                                     system.seek(1.5);
                                     system.wait();
                                 });
        if (warm_up_options.backend != survey_case.options.backend) {
            switch_backend(system, survey_case.options, context);
        }
        const double step = state.counters["step"] = median_milliseconds([&] {
            system.advance(1.0 / 60);
            system.wait();
        });
        state.counters["step_c"] = median_milliseconds([&] {
            mote_advance(&*handle, 1.0 / 60);
            system.wait();
        });
        state.counters["x_floor"] =
            step / (state.counters["floor"] = 1000 * floor_seconds(system, survey_case.options));
        if (survey_case.count > (software && (needs_gl(effect, {}, survey_case.options.backend) ||
                                              survey_case.options.backend == BackendKind::gl)
                                     ? 100'000
                                     : 4'000'000)) {
            continue;
        }
        for (const int rows : {720, 2160}) {
            Renderer renderer({.width = rows * 16 / 9, .height = rows, .threads = survey_case.options.threads},
                              context);
            const auto frame = [&] {
                system.step();
                renderer.draw(system);
                renderer.wait();
            };
            for (double until = system.time() + effect.emitters[0].ribbon.duration; system.time() < until;) {
                frame();
            }
            state.counters[fmt::format("frame_{}", rows)] = median_milliseconds(frame);
        }
    }
}

// Measures how even frame times are when a value is edited before every tenth frame, as when a user drags a slider.
void pacing_benchmark(benchmark::State& state, std::string_view preset, int threads,
                      const std::optional<Context>& context) {
    Effect effect = load_preset(preset);
    System system = create_system(effect, {.threads = threads}, context);
    Renderer renderer({.threads = threads}, context);
    renderer.draw_at(system, 4);
    std::vector<double> times;
    while (state.KeepRunning()) {
        times.push_back(measure_seconds([&] {
            if (times.size() % 10 == 0) {
                effect.emitters[0].size_scale *= 1.0001;
                system.set_effect(effect);
            }
            system.step();
            renderer.draw(system);
            renderer.wait();
        }));
    }
    state.counters["p99_x_median"] = quantile(times, 0.99) / median(times);
}

}  // namespace

void add_survey(Harness& harness) {
    for (const NamedBackend& backend : backends) {
        for (const EmbeddedFile& file : survey_files()) {
            const std::vector<BackendKind> needs = required_backends(parse_effect(file.bytes), backend.kind);
            for (const std::int64_t count : {1'000, 100'000, 4'000'000, 40'000'000}) {
                const SurveyCase survey_case{file.bytes, count, {backend.kind, harness.threads}, &harness.context};
                harness
                    .add(fmt::format("survey/{}/{}/{}", backend.name, file.name.substr(0, file.name.find('.')), count),
                         needs, [survey_case](benchmark::State& state) { survey_benchmark(state, survey_case); })
                    ->Iterations(1);
            }
        }
    }
    for (const std::string_view preset : {"wells", "fountain", "dissolve", "water", "smoke"}) {
        harness
            .add(fmt::format("pacing/{}", preset), required_backends(load_preset(preset)),
                 [=, &harness](benchmark::State& state) {
                     pacing_benchmark(state, preset, harness.threads, harness.context);
                 })
            ->Iterations(300);
    }
}

}  // namespace mote::bench
