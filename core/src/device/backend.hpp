// What a backend does: hold the streams, and run the physics over them as a pass describes.
#pragma once

#include <bit>
#include <mote/backend.hpp>
#include <utility>
#include <vector>

#include "base/memory.hpp"
#include "device/fluid_device.hpp"
#include "device/layout.hpp"

namespace mote {

struct Job {
    std::size_t emitter = 0;
    std::uint32_t emitter_at = 0;  // its blocks in the table
    std::uint32_t force_set_at = 0;
    std::uint32_t features = 0;
    int depth = 0;                    // jobs come in order of depth, and those of one depth are independent
    LiveRanges live;                  // slots that may be alive
    LiveRanges changing;              // those of them that the pass can change
    std::uint32_t base = 0;           // the capacity of the emitters before it, which numbers slots across them all
    std::uint32_t emitter_words = 0;  // the lengths of its blocks
    std::uint32_t force_set_words = 0;
};

/// Blocks start at multiples of this many words, as GL's uniform buffers need.
inline constexpr std::size_t block_alignment = 64;

struct Pass {
    std::span<const std::uint32_t> table;
    std::span<const Job> jobs;
    records::FluidNodes fluid;
    bool followed = false;  // at once, by another pass
};

/// Calls visit(offset in the block, record) for each program that one of a job's two blocks runs.
template <class Visit>
void for_each_program(const Pass& pass, const Job& job, int block, Visit visit) {
    using namespace records;  // NOLINT(google-build-using-namespace)
    const uint* words = &pass.table[block == EMITTER_BLOCK ? job.emitter_at : job.force_set_at];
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

class Backend {
public:
    Backend() = default;
    Backend(const Backend&) = delete;
    Backend& operator=(const Backend&) = delete;
    virtual ~Backend() = default;

    [[nodiscard]] virtual BackendStatus status() const = 0;
    /// Replaces the streams with zeroed ones. If it throws, the old ones are intact.
    virtual void allocate(const Layout& layout) = 0;
    /// Memory and kernels for a fluid that this backend's particles can read. It must not outlive the backend.
    virtual std::unique_ptr<FluidDevice> make_fluid_device(std::size_t words) = 0;
    /// Finishes with the last plan's assets and the fluid, which may then change or go.
    virtual void release_inputs() {}
    /// Announces a new plan. Its assets stay valid until the next call, and its programs need at most `registers`.
    virtual void configure(std::span<const std::uint32_t> assets, int registers) = 0;
    virtual void run(const Pass& pass) = 0;
    /// Moves the bytes that `run` must, with no physics: the benchmarks' floor.
    virtual void move_state(const Pass& pass) = 0;
    virtual void read(std::size_t emitter, int stream, std::uint32_t first, std::span<StreamEntry> entries) = 0;
    virtual void write(std::size_t emitter, int stream, std::uint32_t first, std::span<const StreamEntry> entries) = 0;
    virtual void wait() = 0;
    /// Between these, what must be done around each use of the device is done once.
    virtual void begin_batch() noexcept {}
    virtual void end_batch() noexcept {}
};

class BackendBatch {
public:
    explicit BackendBatch(Backend& backend) : backend_(backend) { backend.begin_batch(); }
    BackendBatch(const BackendBatch&) = delete;
    BackendBatch& operator=(const BackendBatch&) = delete;
    ~BackendBatch() { backend_.end_batch(); }

private:
    Backend& backend_;
};

}  // namespace mote
