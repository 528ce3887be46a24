// Writes the table and the jobs of each pass. It allocates nothing in a steady state.
#pragma once

#include "plan/force_set.hpp"
#include "simulation/population.hpp"

namespace mote {

class PassBuilder {
public:
    /// Lays the table out for a new plan or layout.
    void configure(const Population& population);

    /// First half of a pass: moves the emitters and gathers their births. Returns whether a ring that sizes
    /// itself needs more room, which wanted_capacity() then tells.
    bool begin_pass(Population& population, Inputs& inputs);
    [[nodiscard]] std::int64_t required_capacity(const Population& population, std::size_t i) const;
    /// Second half: admits the births that fit, and lists the work.
    Pass finish_pass(Population& population, Inputs& inputs);

    /// Every emitter's live window, to be drawn at the end of `now`. `with_clock` makes an emitter's block
    /// enough by itself.
    JobList frame_snapshot(const Population& population, Inputs& now, bool with_clock);

    [[nodiscard]] records::Bindings bindings(const Population& population, std::size_t i) const;
    /// Takes a new layout's capacities and features, keeping what gather() has found.
    void update_capacities(const Population& population);

private:
    struct EmitterBlock {
        std::uint32_t at = 0;
        std::uint32_t words = 0;
        std::size_t uniforms_at = 0;
        bool animated = false;
        bool moving = true;  // the path in the block is not a standstill
        std::size_t first_batch = 0;
        std::size_t end_batch = 0;
        std::uint64_t first_serial = 0;  // of the pass's window, and of its births
        std::uint64_t fresh_serial = 0;
    };
    struct ForceSetBlock {
        std::uint32_t at = 0;
        ForceSetNeeds needs;
        bool used = false;
    };

    records::EmitterRecord& record(std::size_t i) {
        return records::writable_record_at<records::EmitterRecord>(&table_[emitters_[i].at]);
    }
    void allocate_births(Population& population, const Inputs& inputs, std::size_t i);
    void list_phases(const Plan& plan);
    void add_job(const Population& population, std::size_t i, const LiveRanges& live, const LiveRanges& changing);

    std::vector<std::uint32_t> table_;
    std::size_t fixed_words_ = 0;
    std::vector<EmitterBlock> emitters_;
    std::vector<ForceSetBlock> force_sets_;
    std::vector<BirthBatch> batches_;
    std::vector<Job> jobs_;
    std::vector<Phase> phases_;
};

}  // namespace mote
