#include "harness.hpp"

#include <fmt/format.h>

#include <cstdlib>

namespace mote::bench {

Harness::Harness(int thread_count) : threads(thread_count) {
    try {
        context = Context::headless();
        benchmark::AddCustomContext("OpenGL", context->info().renderer + ", " + context->info().version);
    } catch (const Error& error) {
        benchmark::AddCustomContext("OpenGL", error.what());
    }
    const char* required = std::getenv("MOTE_REQUIRE");
    for (const NamedBackend& backend : backends) {
        std::string description;
        try {
            const BackendStatus status = probe_backend({backend.kind, threads}, context);
            description =
                fmt::format("{} ({}){}{}", status.device, status.detail, status.note.empty() ? "" : "; ", status.note);
        } catch (const Error& error) {
            if (required != nullptr && std::string_view(required).find(backend.name) != std::string_view::npos) {
                throw Error(fmt::format("MOTE_REQUIRE names {}, but {}", backend.name, error.what()));
            }
            description = unavailable_[backend.kind] = fmt::format("skipped: {}", error.what());
        }
        benchmark::AddCustomContext(fmt::format("backend {}", backend.name), description);
    }
}

benchmark::internal::Benchmark* Harness::add(const std::string& name, std::vector<BackendKind> needs,
                                             std::function<void(benchmark::State&)> run) {
    const auto checked = [this, needs = std::move(needs), run = std::move(run)](benchmark::State& state) {
        for (const BackendKind backend : needs) {
            if (unavailable_.contains(backend)) {
                state.SkipWithError(unavailable_[backend].c_str());
                return;
            }
        }
        try {
            run(state);
        } catch (const std::exception& error) {
            failed_ = true;
            state.SkipWithError(fmt::format("FAILED: {}", error.what()).c_str());
        }
    };
    return benchmark::RegisterBenchmark(name.c_str(), checked)->Unit(benchmark::kMillisecond);
}

}  // namespace mote::bench
