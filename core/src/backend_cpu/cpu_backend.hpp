#pragma once

#include "backend_cpu/kernels.hpp"
#include "base/workers.hpp"
#include "device/splat_image.hpp"

namespace mote {

/// Passes wait where that saves reading the state from memory again. Those of a long run are taken together, a block
/// of slots at a time; and in a system that has been splatted, each slice is stepped and splatted at once.
class CpuBackend final : public Backend {
public:
    explicit CpuBackend(int threads) : workers_(threads) {}

    [[nodiscard]] BackendStatus status() const override;
    void allocate(const Layout& layout) override;
    void configure(std::span<const std::uint32_t> assets, int /*registers*/) override;
    std::unique_ptr<FluidDevice> make_fluid_device(std::size_t words) override {
        return make_cpu_fluid_device(words, static_cast<int>(threads()));
    }
    void release_inputs() override { catch_up(); }
    void run(const Pass& pass) override;
    void move_state(const Pass& pass) override;
    void read(std::size_t emitter, int stream, std::uint32_t first, std::span<StreamEntry> entries) override;
    void write(std::size_t emitter, int stream, std::uint32_t first, std::span<const StreamEntry> entries) override;
    void wait() override { catch_up(); }

    [[nodiscard]] std::size_t threads() const { return workers_.size(); }
    [[nodiscard]] const StreamArrays& arrays(std::size_t emitter) const { return arrays_[emitter]; }
    /// Whether a step of all these slots stays on the calling thread.
    [[nodiscard]] static bool is_small(std::size_t slots);

    void splat(const Pass& pass, const records::ViewUniforms& view, SplatImage& image);
    /// The jobs' windows, up to date, until the backend is next used.
    std::span<const Slice> slices(const Pass& pass);
    /// Writes a key for each slot in the jobs' windows, at its number across all emitters.
    void depth_keys(const Pass& pass, const records::ViewUniforms& view, std::uint32_t* keys);

private:
    struct Waiting {
        std::vector<std::uint32_t> table;
        std::vector<Job> jobs;
    };

    void step(const Pass& pass);
    void step_together(std::span<const Waiting> passes);
    /// Cuts a job's window where the blocks meet.
    void cut(const Pass& pass, const Job& job, const LiveRanges& live);
    void catch_up();
    [[nodiscard]] records::Bindings bindings_of(const Pass& pass, const Job& job) const;
    /// Cuts the jobs' windows into slices, and groups those into tasks. Returns the number of slots.
    std::size_t divide(const Pass& pass, std::span<const Job> jobs, LiveRanges Job::*live);
    std::size_t group_slices();
    template <class Work>
    void for_each_slice(std::size_t most_workers, const Work& work);

    Workers workers_;
    PageBuffer memory_;
    std::vector<StreamArrays> arrays_;
    std::vector<std::size_t> parents_;
    const std::uint32_t* assets_ = nullptr;
    records::FluidNodes fluid_;
    bool splatted_ = false;
    bool large_ = false;
    bool followed_ = false;         // the last pass was
    std::vector<Waiting> waiting_;  // the first `waiting_count_`; the rest keep their memory
    std::size_t waiting_count_ = 0;
    std::vector<Slice> slices_;
    std::vector<std::size_t> task_starts_;
};

}  // namespace mote
