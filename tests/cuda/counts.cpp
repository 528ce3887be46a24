// mote-ptx-counts prints the CUDA work in one steady-state frame of an effect, counted by interpreting the PTX. Its
// arguments are preset names and effect files. With --kernels, each kernel has a row of its own.
#include <fmt/ranges.h>

#include "steady_frame.hpp"

namespace {

using namespace mote;  // NOLINT(google-build-using-namespace)
using test::kernel_totals;
using test::steady_frame;

constexpr std::int64_t particles_per_effect_file = 1 << 20;

// Formats each counter's mean per thread as a cell of a Markdown table.
std::string per_thread(const ptx::Counts& counts, std::initializer_list<std::uint64_t ptx::Counts::*> members) {
    std::vector<std::string> cells;
    for (const auto member : members) {
        const double mean = static_cast<double>(counts.*member) / static_cast<double>(counts.threads);
        cells.push_back(counts.threads == 0 ? "" : fmt::format("{:.{}f}", mean, mean < 100 ? 1 : 0));
    }
    return fmt::format("{}", fmt::join(cells, " | "));
}

void print_frame(std::string_view effect, cuda_double::Activity frame) {
    using Counts = ptx::Counts;
    fmt::print("| `{}` | {} | {} | {} | {} | {} | {} | {} |\n", effect, frame.calls["launch"],
               kernel_totals(frame, "").grid_barriers, frame.host_waits, frame.host_copies,
               frame.calls["cudaGraphicsMapResources"],
               per_thread(kernel_totals(frame, "step"), {&Counts::instructions, &Counts::global_loads}),
               per_thread(kernel_totals(frame, "splat"), {&Counts::instructions, &Counts::global_loads,
                                                          &Counts::global_atomics, &Counts::atomic_waits}));
}

void print_kernels(std::string_view effect, const cuda_double::Activity& frame) {
    using Counts = ptx::Counts;
    for (const auto& [name, counts] : frame.kernels) {
        fmt::print("| `{}` | `{:.60}` | {} | {} | {} |\n", effect, name, counts.launches, counts.threads,
                   per_thread(counts, {&Counts::instructions, &Counts::global_loads, &Counts::global_stores,
                                       &Counts::global_atomics}));
    }
}

}  // namespace

int main(int argc, char** argv) try {
    std::vector<std::string> names(argv + 1, argv + argc);
    const bool by_kernel = std::erase(names, "--kernels") != 0;
    fmt::print("{}\n", by_kernel
                           ? "| Effect | Kernel | Launches | Threads | Instructions | Loads | Stores | Atomics |\n"
                             "|---|---|---|---|---|---|---|---|"
                           : "| Effect | Launches | Grid barriers | Host waits | Host copies | Maps | Step: "
                             "instructions | loads | Splat: instructions | loads | atomics | waits |\n"
                             "|---|---|---|---|---|---|---|---|---|---|---|---|");
    const Context context = Context::headless();
    for (const std::filesystem::path name : names) {
        const cuda_double::Activity frame =
            steady_frame(name.has_extension() ? scale_effect(load_effect(name), particles_per_effect_file)
                                              : load_preset(name.string()),
                         context);
        by_kernel ? print_kernels(name.stem().string(), frame) : print_frame(name.stem().string(), frame);
        std::fflush(stdout);
        for (const std::string& violation : cuda_double::take_violations()) {
            throw Error(violation);
        }
    }
} catch (const std::exception& error) {
    std::fprintf(stderr, "mote-ptx-counts: %s\n", error.what());
    return 1;
}
