// Gathers the records that a launch reads, and no others, so that they fit in its arguments.
#pragma once

#include "device/pass.hpp"
#include "launch.hpp"

namespace mote::cuda {

struct Table {
    std::vector<uint> words;
    uint ranges_at = 0;
    uint range_count = 0;
    uint blocks = 0;

    [[nodiscard]] bool fits_in_arguments() const { return words.size() <= InlineConstants::capacity; }
};

/// It allocates nothing in a steady state.
class TablePacker {
public:
    /// A step works on the slots that can change. Drawing takes all the live ones, and needs no forces or births.
    enum class Purpose { step, draw };

    /// Returns tables that each fit in a kernel's arguments, unless that would take so many launches that one large
    /// table in device memory is quicker. They last until the next call.
    std::span<const Table> pack(std::span<const std::uint32_t> source, std::span<const Job* const> jobs,
                                Purpose purpose);

    Layout layout;
    std::span<const std::uint32_t> assets;

private:
    /// Offsets in the pass's table or the assets, and in the table being packed.
    using OffsetMap = std::vector<std::pair<uint, uint>>;

    bool pack_within(std::size_t max_words, std::size_t max_tables);
    void begin_table();
    void end_table();
    void add(const Job& job);
    uint append(std::span<const std::uint32_t> words);
    uint append_block(const Job& job, int block);
    uint append_program_once(uint code_at);

    std::span<const std::uint32_t> source_;  // The table that the jobs refer to.
    std::span<const Job* const> jobs_;
    Purpose purpose_ = Purpose::step;
    std::vector<Table> tables_;
    std::size_t table_count_ = 0;
    std::vector<LaunchRange> ranges_;
    OffsetMap force_sets_;
    OffsetMap programs_;
    uint packed_slots_ = 0;
};

}  // namespace mote::cuda
