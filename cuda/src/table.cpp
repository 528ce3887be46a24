#include "table.hpp"

#include <algorithm>
#include <limits>
#include <tuple>

#include "portable/bytecode.hpp"

namespace mote::cuda {
namespace {

using namespace records;  // NOLINT(google-build-using-namespace)

// A launch costs about as much as stepping this many slots, and a copy from the host as much as a few launches.
constexpr std::size_t slots_worth_a_launch = 65536;
constexpr std::size_t launches_worth_a_copy = 4;

// Returns the offset recorded for `key`. If there is none, calls append() and records the offset that it returns.
template <class Append>
uint find_or_append(std::vector<std::pair<uint, uint>>& offsets, uint key, Append append) {
    const auto found = std::ranges::lower_bound(offsets, key, {}, &std::pair<uint, uint>::first);
    if (found != offsets.end() && found->first == key) {
        return found->second;
    }
    return offsets.emplace(found, key, append())->second;
}

}  // namespace

std::span<const Table> TablePacker::pack(std::span<const std::uint32_t> source, std::span<const Job* const> jobs,
                                         Purpose purpose) {
    std::tie(source_, jobs_, purpose_) = std::tie(source, jobs, purpose);
    std::size_t slots = 0;
    for (const Job* job : jobs) {
        slots += slot_count(purpose == Purpose::step ? job->changing : job->live);
    }
    if (!pack_within(InlineConstants::capacity, std::max(launches_worth_a_copy, slots / slots_worth_a_launch))) {
        pack_within(std::numeric_limits<std::size_t>::max(), 1);
    }
    return std::span(tables_).first(table_count_);
}

bool TablePacker::pack_within(std::size_t max_words, std::size_t max_tables) {
    table_count_ = packed_slots_ = 0;
    for (std::size_t next = 0; next < jobs_.size();) {
        if (table_count_ == max_tables) {
            return false;
        }
        begin_table();
        Table& table = tables_[table_count_ - 1];
        for (; next < jobs_.size(); ++next) {
            // Add the job. If the table overflows, roll the job back and leave it for the next table.
            const auto checkpoint = std::tuple(table.words.size(), ranges_.size(), table.blocks, packed_slots_);
            add(*jobs_[next]);
            if (max_words < table.words.size() + ranges_.size() * word_count<LaunchRange>) {
                table.words.resize(std::get<0>(checkpoint));
                ranges_.resize(std::get<1>(checkpoint));
                std::tie(std::ignore, std::ignore, table.blocks, packed_slots_) = checkpoint;
                break;
            }
        }
        if (ranges_.empty()) {
            return false;
        }
        end_table();
    }
    return true;
}

void TablePacker::begin_table() {
    tables_.resize(std::max(tables_.size(), ++table_count_));
    tables_[table_count_ - 1].words.clear();
    tables_[table_count_ - 1].blocks = 0;
    ranges_.clear();
    force_sets_.clear();
    programs_.clear();
}

void TablePacker::end_table() {
    Table& table = tables_[table_count_ - 1];
    table.ranges_at = static_cast<uint>(table.words.size());
    table.range_count = static_cast<uint>(ranges_.size());
    for (const LaunchRange& range : ranges_) {
        append(std::bit_cast<std::array<uint, word_count<LaunchRange>>>(range));
    }
}

void TablePacker::add(const Job& job) {
    const uint force_set_at =
        find_or_append(force_sets_, job.force_set_at, [&] { return append_block(job, FORCE_SET_BLOCK); });
    const uint emitter_at = append_block(job, EMITTER_BLOCK);
    Table& table = tables_[table_count_ - 1];
    if (const auto& emitter = record_at<EmitterRecord>(&source_[job.emitter_at]); purpose_ == Purpose::step) {
        const uint births_at =
            append(source_.subspan(emitter.births_at, std::size_t{emitter.batch_count} * (1 + BIRTH_WORDS)));
        table.words[emitter_at + offsetof(EmitterRecord, births_at) / sizeof(uint)] = births_at;
    }
    const auto layout_of = [&](std::size_t emitter) {
        const EmitterLayout& streams = layout.emitters[emitter];
        return StreamLayout{static_cast<uint>(streams.offset / stream_alignment), streams.stride, streams.streams};
    };
    for (const SlotRange& slots : purpose_ == Purpose::step ? job.changing : job.live) {
        if (slots.count != 0) {
            ranges_.push_back({table.blocks, slots.first, slots.count, packed_slots_, emitter_at, force_set_at,
                               layout_of(job.emitter), layout_of(layout.emitters[job.emitter].parent)});
            table.blocks += blocks_for(slots.count);
            packed_slots_ += slots.count;
        }
    }
}

uint TablePacker::append(std::span<const std::uint32_t> words) {
    std::vector<uint>& table = tables_[table_count_ - 1].words;
    table.insert(table.end(), words.begin(), words.end());
    return static_cast<uint>(table.size() - words.size());
}

// Appends a job's emitter block or force set block. For a step, it also appends the block's expression programs, and
// patches the block to point at them.
uint TablePacker::append_block(const Job& job, int block) {
    const std::size_t force_set_words = purpose_ == Purpose::step ? job.force_set_words : word_count<ForceSet>;
    const uint at = append(block == EMITTER_BLOCK ? source_.subspan(job.emitter_at, job.emitter_words)
                                                  : source_.subspan(job.force_set_at, force_set_words));
    if (purpose_ == Purpose::step) {
        for_each_program(source_, job, block, [&](std::size_t offset, ProgramRecord program) {
            program.code_at = static_cast<int>(append_program_once(static_cast<uint>(program.code_at)));
            put_record(&tables_[table_count_ - 1].words[at + offset], program);
        });
    }
    return at;
}

uint TablePacker::append_program_once(uint code_at) {
    const std::size_t instructions = record_at<ProgramHeader>(&assets[code_at]).instruction_count;
    return find_or_append(programs_, code_at, [&] {
        return append(assets.subspan(code_at, word_count<ProgramHeader> + instructions * word_count<Instruction>));
    });
}

}  // namespace mote::cuda
