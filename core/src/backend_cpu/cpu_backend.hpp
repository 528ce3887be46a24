#pragma once

#include "backend_cpu/factories.hpp"
#include "base/workers.hpp"

namespace mote {

/// The `cpu` backend. It defers phases where that saves reading the state from memory again. In a long run of passes,
/// one block of slots goes through all the deferred phases before the next block starts. In a system that is splatted,
/// each slice is stepped just before it is splatted.
class CpuBackend final : public Backend {
public:
    explicit CpuBackend(int threads) : workers_(threads) {}

    [[nodiscard]] BackendStatus status() const override;
    [[nodiscard]] Capabilities capabilities() const override;

    void allocate(const Layout& layout) override;
    void read(std::size_t emitter, int stream, std::uint32_t first, std::span<StreamEntry> entries) override;
    void write(std::size_t emitter, int stream, std::uint32_t first, std::span<const StreamEntry> entries) override;
    std::unique_ptr<ScratchBuffer> make_scratch_buffer(std::size_t words) override {
        return make_host_scratch_buffer(words);
    }
    std::unique_ptr<FluidKernels> make_fluid_kernels() override {
        return make_cpu_fluid_kernels(static_cast<int>(workers_.size()));
    }

    void configure(std::span<const std::uint32_t> assets, int registers) override;
    void release_inputs() override { run_deferred(); }
    void run(const Pass& pass) override;
    void wait() override { run_deferred(); }

    std::span<const Slice> host_slices(const JobList& list) override;
    unsigned splat(const JobList& list, const records::ViewUniforms& view, SplatImage& image) override;

private:
    /// A copy of a phase, which outlives the pass that it came from.
    struct DeferredPhase {
        Kernel kernel = Kernel::step;
        std::vector<std::uint32_t> table;
        std::vector<Job> jobs;
    };

    void defer(std::span<const std::uint32_t> table, const Phase& phase);
    /// Runs all the deferred phases, one block of slots at a time.
    void run_deferred();
    /// Replaces the slices with those of the deferred phases, which the caller must then run. Returns how many phases.
    std::uint32_t take_deferred_slices();
    void sort_slices();
    [[nodiscard]] records::Bindings bindings_of(std::span<const std::uint32_t> table, const Job& job) const;
    /// Appends the slices of the jobs' live or changing slots, cut where blocks of slots meet.
    void add_slices(const JobList& list, LiveRanges Job::*ranges, std::uint32_t phase);
    /// Groups the slices into tasks, and returns the number of slots in them.
    std::size_t group_slices();
    /// Replaces the slices with those of these jobs, groups them into tasks, and returns the number of slots.
    std::size_t make_slices(const JobList& list, LiveRanges Job::*ranges);
    /// Calls work(slice, worker) for every slice, with the tasks shared among at most `max_workers` threads.
    template <class Work>
    void for_each_slice(std::size_t max_workers, const Work& work);

    Workers workers_;
    PageBuffer memory_;
    std::vector<StreamArrays> arrays_;
    std::vector<std::size_t> parents_;  // The index of each emitter's parent.
    const std::uint32_t* assets_ = nullptr;
    records::FluidNodes fluid_;
    bool splatted_ = false;       // The system has been splatted, and probably will be after each frame's steps.
    bool large_ = false;          // The state is too large to stay in the cache between passes.
    bool running_ahead_ = false;  // The last pass was deferred so that the next could join it.
    std::vector<DeferredPhase> deferred_;  // Those past `deferred_count_` are unused, but keep their memory.
    std::size_t deferred_count_ = 0;
    std::vector<Slice> slices_;
    std::vector<std::size_t> task_starts_;  // The index of each task's first slice, and then the number of slices.
};

}  // namespace mote
