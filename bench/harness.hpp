// Registers benchmarks, and distinguishes a benchmark that the machine cannot run from one that fails.
#pragma once

#include <benchmark/benchmark.h>

#include <map>
#include <mote/mote.hpp>

namespace mote::bench {

struct NamedBackend {
    std::string_view name;
    BackendKind kind;
};
inline constexpr std::array<NamedBackend, 3> backends{
    {{"cuda", BackendKind::cuda}, {"gl", BackendKind::gl}, {"cpu", BackendKind::cpu}}};

/// Returns the backends needed to step and draw an effect. They include `gl` if drawing needs a GL context.
inline std::vector<BackendKind> required_backends(const Effect& effect, BackendKind backend = BackendKind::cpu,
                                                  RendererKind renderer = RendererKind::automatic) {
    return {backend, needs_gl(effect, renderer, backend) ? BackendKind::gl : backend};
}

class Harness {
public:
    /// Throws Error if a backend that MOTE_REQUIRE names cannot run.
    explicit Harness(int thread_count);

    /// Registers a benchmark, which is skipped if any backend in `needs` cannot run. List `gl` if it needs a GL
    /// context. An exception from `run` fails the benchmark.
    benchmark::internal::Benchmark* add(const std::string& name, std::vector<BackendKind> needs,
                                        std::function<void(benchmark::State&)> run);

    [[nodiscard]] System create(const Effect& effect, BackendKind backend) const {
        return create_system(effect, {backend, threads}, context);
    }
    [[nodiscard]] bool failed() const { return failed_; }

    const int threads;
    std::optional<Context> context;

private:
    std::map<BackendKind, std::string> unavailable_;
    bool failed_ = false;
};

}  // namespace mote::bench
