// Builds each pass: its table of records, its jobs and its phases.
#pragma once

#include "plan/force_set.hpp"
#include "simulation/population.hpp"

namespace mote {

/// A pass is built by begin_pass() and then finish_pass(), so that rings can grow between the two. The table holds the
/// force set blocks, then the emitter blocks, then the pass's births. Nothing is allocated in a steady state.
class PassBuilder {
public:
    /// Lays out the table for a new plan, or after an origin has moved.
    void configure(const Population& population);

    /// Moves the emitters and collects their births. Returns whether any ring without a fixed capacity is too small for
    /// them.
    bool begin_pass(Population& population, PassInputs& inputs);
    /// Returns the capacity that emitter `i` needs for the births that begin_pass() has collected.
    [[nodiscard]] std::int64_t required_capacity(const Population& population, std::size_t i) const;
    /// Gives slots to the births that fit, packs the force sets and lists the jobs. The result refers to this builder's
    /// memory, and is valid until the builder next changes.
    Pass finish_pass(Population& population, PassInputs& inputs);

    /// Lists every emitter's live ranges, for drawing at the end of `now`. `with_clock` also writes the time into each
    /// emitter block, for a host's shader that reads no other block. The rings' ranges are those of `shown`, which is
    /// `population` or a preview of it.
    JobList frame_snapshot(const Population& population, const Population& shown, PassInputs& now, bool with_clock);

    /// Returns the addresses that the physics needs to evaluate emitter `i` on the host.
    [[nodiscard]] records::Bindings bindings(const Population& population, std::size_t i) const;
    /// Copies a new layout's capacities and features into the table, and keeps what begin_pass() has collected.
    void update_capacities(const Population& population);

private:
    struct EmitterBlock {
        std::uint32_t at = 0;
        std::uint32_t words = 0;
        std::size_t uniforms_at = 0;
        std::size_t force_set = 0;  ///< An index into `force_sets_`.
        bool animated = false;
        bool moving = true;           ///< The block's path may be out of date, even if the system has not moved.
        std::size_t first_batch = 0;  ///< The emitter's births are the batches from here up to `end_batch`.
        std::size_t end_batch = 0;
        std::uint64_t first_serial = 0;      ///< The oldest serial that may be alive in this pass.
        std::uint64_t first_new_serial = 0;  ///< The first serial that is born in this pass.
    };
    /// One of the plan's force sets, packed for the emitters that have one origin.
    struct ForceSetBlock {
        std::size_t planned = 0;  ///< An index into Plan::force_sets.
        dvec3 origin{0};
        std::uint32_t at = 0;
        ForceSetNeeds needs;
        bool used = false;  ///< An emitter that has live slots needs the block in this pass.
        PackedForceSet packed;
    };

    records::EmitterRecord& record(std::size_t i) {
        return records::writable_record_at<records::EmitterRecord>(&table_[emitters_[i].at]);
    }
    void allocate_births(Population& population, const PassInputs& inputs, std::size_t i);
    void pack_force_sets(Population& population, PassInputs& inputs);
    void list_phases(const Plan& plan);
    void add_job(const Population& population, std::size_t i, const LiveRanges& live, const LiveRanges& changing);

    std::vector<std::uint32_t> table_;
    std::size_t fixed_words_ = 0;  ///< The table's length without the births.
    std::vector<EmitterBlock> emitters_;
    std::vector<ForceSetBlock> force_sets_;
    std::vector<BirthBatch> batches_;
    std::vector<Job> jobs_;
    std::vector<Phase> phases_;
};

}  // namespace mote
