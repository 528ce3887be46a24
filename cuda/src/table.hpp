// Packs only the records that a launch reads into a table, so that they fit in the kernel's arguments.
#pragma once

#include "device/pass.hpp"
#include "launch.hpp"

namespace mote::cuda {

/// The records of one launch, followed by its array of LaunchRange. The other fields are as in LaunchParams.
struct Table {
    std::vector<uint> words;
    uint ranges_at = 0;
    uint range_count = 0;
    uint blocks = 0;

    [[nodiscard]] bool fits_in_arguments() const { return words.size() <= InlineConstants::capacity; }
};

/// Builds the tables for a list of jobs. It reuses its storage, so it allocates nothing in a steady state.
class TablePacker {
public:
    /// A step covers the slots that can change. A draw covers all live slots, and needs no forces or births.
    enum class Purpose { step, draw };

    /// Returns tables that each fit in a kernel's arguments. If one job does not fit, or the launches would cost more
    /// than a copy, it returns one large table for device memory instead. The result is valid until the next call.
    std::span<const Table> pack(std::span<const std::uint32_t> source, std::span<const Job* const> jobs,
                                Purpose purpose);

    Layout layout;
    std::span<const std::uint32_t> assets;

private:
    /// Maps offsets in the source table or the assets to offsets in the table being packed. It is sorted by key.
    using OffsetMap = std::vector<std::pair<uint, uint>>;

    /// Packs the jobs greedily, in order. Returns false if they do not fit within these limits.
    bool pack_within(std::size_t max_words, std::size_t max_tables);
    void begin_table();
    void end_table();
    /// Appends a job's records, and adds its ranges to `ranges_`.
    void add(const Job& job);
    /// Each append function returns the offset, in words, of what it appended to the current table.
    uint append(std::span<const std::uint32_t> words);
    uint append_block(const Job& job, int block);
    uint append_program_once(uint code_at);

    std::span<const std::uint32_t> source_;  // The table that the jobs refer to.
    std::span<const Job* const> jobs_;
    Purpose purpose_ = Purpose::step;
    std::vector<Table> tables_;
    std::size_t table_count_ = 0;      // The elements of `tables_` that are in use. The last is the current table.
    std::vector<LaunchRange> ranges_;  // The current table's ranges, which end_table() appends.
    OffsetMap force_sets_;
    OffsetMap programs_;
    uint packed_slots_ = 0;  // The slots in all tables so far.
};

}  // namespace mote::cuda
