// The work that the host hands to a backend: passes of the physics, and lists of jobs to draw.
#pragma once

#include <algorithm>
#include <span>

#include "device/layout.hpp"

namespace mote {

/// One emitter's share of a phase or a draw. Offsets and lengths count words of the table.
struct Job {
    std::size_t emitter = 0;
    std::uint32_t emitter_at = 0;  ///< Where its emitter block starts.
    std::uint32_t force_set_at = 0;
    std::uint32_t features = 0;
    LiveRanges live;      ///< The slots that may be alive.
    LiveRanges changing;  ///< Those of them that the phase can change.
    std::uint32_t emitter_words = 0;
    std::uint32_t force_set_words = 0;
};

/// Blocks of a table start at multiples of this many words, as GL's uniform buffers need.
inline constexpr std::size_t block_alignment = 64;
/// The length of the longest block. OpenGL promises no larger uniform block.
inline constexpr std::size_t max_block_words = 4096;

/// Rounds an offset in a table up to where a block may start.
constexpr std::size_t aligned_for_block(std::size_t words) {
    return (words + block_alignment - 1) / block_alignment * block_alignment;
}

/// Some jobs, and the table of records that they refer to.
struct JobList {
    std::span<const std::uint32_t> table;
    std::span<const Job> jobs;

    [[nodiscard]] std::size_t live_slots() const {
        std::size_t slots = 0;
        for (const Job& job : jobs) {
            slots += slot_count(job.live);
        }
        return slots;
    }
};

enum class Kernel {
    step,
    /// Reads and writes the bytes that a step must, and computes nothing. It is the benchmarks' memory floor.
    move_state,
};

/// One kernel, run over jobs that are independent of each other and in order of emitter.
struct Phase {
    Kernel kernel = Kernel::step;
    std::span<const Job> jobs;
    /// Whether a slot reads any other slot, as a child reads its parent. If so, all earlier phases must have finished
    /// for every slot before this one starts, and no later one may start until it has finished.
    bool reads_other_slots = false;
};

/// One run of the physics. Its phases run in order.
struct Pass {
    std::span<const std::uint32_t> table;
    std::span<const Phase> phases;
    records::FluidNodes fluid;
    bool more_follow = false;  ///< Another pass will be run before anything looks at the particles.
    bool previews = false;     ///< It writes only slots that are not yet in use, and has the previous pass's fluid.

    [[nodiscard]] bool slots_are_independent() const { return std::ranges::none_of(phases, &Phase::reads_other_slots); }
    /// Whether a backend may take some slots through later passes while others have not had this one. A fluid rules
    /// that out too, because it changes between passes.
    [[nodiscard]] bool can_run_ahead() const { return slots_are_independent() && fluid.nodes == nullptr; }
};

/// Calls visit(offset in the block, record) for each program that one of a job's two blocks runs.
template <class Visit>
void for_each_program(std::span<const std::uint32_t> table, const Job& job, int block, Visit visit) {
    using namespace records;  // NOLINT(google-build-using-namespace)
    const uint* words = &table[block == EMITTER_BLOCK ? job.emitter_at : job.force_set_at];
    const auto visit_at = [&](std::size_t offset) {
        if (const auto& program = record_at<ProgramRecord>(words + offset); program.code_at >= 0) {
            visit(offset, program);
        }
    };
    if (block == EMITTER_BLOCK) {
        for (const std::size_t byte : {offsetof(EmitterRecord, birth_position), offsetof(EmitterRecord, birth_velocity),
                                       offsetof(EmitterRecord, birth_color), offsetof(EmitterRecord, birth_size)}) {
            visit_at(byte / sizeof(uint));
        }
        return;
    }
    for (int i = 0; i < record_at<ForceSet>(words).force_count; ++i) {
        if (const int at = FORCES_AT + i * FORCE_WORDS; record_at<ForceRecord>(words + at).type == FORCE_CUSTOM) {
            visit_at(static_cast<uint>(at + FORCE_TERMS_AT) + offsetof(CustomTerms, program) / sizeof(uint));
        }
    }
}

}  // namespace mote
