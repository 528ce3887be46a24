#include "backend_cpu/cpu_backend.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backend_cpu/kernels.hpp"
#include "base/machine.hpp"

namespace mote {
namespace {

// Each emitter's slots are cut into blocks of this size, and a worker's task is about one block. A block is long enough
// to stream through memory, and short enough that a particle queued for the general path is still in the cache.
constexpr std::uint32_t task_slots = 16384;
// A run of passes is executed once this many phases have been deferred.
constexpr std::size_t max_deferred_phases = 32;

// Identifies the block of slots that a slice lies in.
auto block_of(const Slice& slice) { return std::pair(slice.emitter, slice.slots.first / task_slots); }

void run_kernel(Kernel kernel, const Slice& slice) {
    switch (kernel) {
        case Kernel::step: step_slice(slice); break;
        case Kernel::move_state: move_slice(slice); break;
    }
}

}  // namespace

std::unique_ptr<Backend> make_cpu_backend(int threads) { return std::make_unique<CpuBackend>(threads); }

bool fits_one_thread(std::size_t slots) { return slots / task_slots <= 1; }

BackendStatus CpuBackend::status() const {
    return {BackendKind::cpu, "cpu", processor_name(),
            fmt::format("{} thread{}, {}", workers_.size(), workers_.size() == 1 ? "" : "s", instruction_set()), ""};
}

Capabilities CpuBackend::capabilities() const {
    return {.host_streams = true, .splats = true, .threads = workers_.size()};
}

void CpuBackend::allocate(const Layout& layout) {
    run_deferred();
    PageBuffer memory(layout.entries * sizeof(StreamEntry));
    std::vector<StreamArrays> arrays;
    std::vector<std::size_t> parents;
    for (const EmitterLayout& emitter : layout.emitters) {
        arrays.push_back({{}, emitter.stride});
        parents.push_back(emitter.parent);
        for (int stream = 0; stream < records::STREAM_COUNT; ++stream) {
            arrays.back().streams.at(static_cast<std::size_t>(stream)) =
                memory.as<std::uint32_t>() + 4 * emitter.stream_offset(stream);
        }
    }
    large_ = !fits_one_thread(layout.slots);
    memory_ = std::move(memory);
    arrays_ = std::move(arrays);
    parents_ = std::move(parents);
}

records::Bindings CpuBackend::bindings_of(std::span<const std::uint32_t> table, const Job& job) const {
    return {&table[job.emitter_at], &table[job.force_set_at], table.data(), assets_, fluid_};
}

void CpuBackend::add_slices(const JobList& list, LiveRanges Job::*ranges, std::uint32_t phase) {
    for (const Job& job : list.jobs) {
        const records::Bindings bindings = bindings_of(list.table, job);
        for (const SlotRange& range : job.*ranges) {
            for (std::uint32_t first = range.first, end = 0; first < range.first + range.count; first = end) {
                end = std::min((first / task_slots + 1) * task_slots, range.first + range.count);
                slices_.push_back({bindings,
                                   &arrays_[job.emitter],
                                   &arrays_[parents_[job.emitter]],
                                   job.features,
                                   {first, end - first},
                                   static_cast<std::uint32_t>(job.emitter),
                                   phase});
            }
        }
    }
}

std::size_t CpuBackend::make_slices(const JobList& list, LiveRanges Job::*ranges) {
    slices_.clear();
    add_slices(list, ranges, 0);
    return group_slices();
}

// Consecutive slices of one block stay in one task, so that one worker runs them in order.
std::size_t CpuBackend::group_slices() {
    task_starts_.clear();
    std::size_t slots = 0;
    std::size_t slots_in_task = task_slots;
    for (std::size_t i = 0; i < slices_.size(); ++i) {
        if (slots_in_task >= task_slots && (i == 0 || block_of(slices_[i]) != block_of(slices_[i - 1]))) {
            task_starts_.push_back(i);
            slots_in_task = 0;
        }
        slots_in_task += slices_[i].slots.count;
        slots += slices_[i].slots.count;
    }
    task_starts_.push_back(slices_.size());
    return slots;
}

template <class Work>
void CpuBackend::for_each_slice(std::size_t max_workers, const Work& work) {
    workers_.run(task_starts_.size() - 1, max_workers, [&](std::size_t task, std::size_t worker) {
        for (std::size_t i = task_starts_[task]; i < task_starts_[task + 1]; ++i) {
            work(slices_[i], worker);
        }
    });
}

void CpuBackend::configure(std::span<const std::uint32_t> assets, int /*registers*/) { assets_ = assets.data(); }

void CpuBackend::defer(std::span<const std::uint32_t> table, const Phase& phase) {
    deferred_.resize(std::max(deferred_.size(), deferred_count_ + 1));
    DeferredPhase& copy = deferred_[deferred_count_];
    copy.kernel = phase.kernel;
    copy.table.assign(table.begin(), table.end());
    copy.jobs.assign(phase.jobs.begin(), phase.jobs.end());
    ++deferred_count_;
}

std::uint32_t CpuBackend::take_deferred_slices() {
    const auto count = static_cast<std::uint32_t>(std::exchange(deferred_count_, 0));
    slices_.clear();
    for (std::uint32_t i = 0; i < count; ++i) {
        add_slices({deferred_[i].table, deferred_[i].jobs}, &Job::changing, i);
    }
    return count;
}

// Brings each block's phases together, so that the block stays in the cache through all of them.
void CpuBackend::sort_slices() {
    std::ranges::sort(slices_, {}, [](const Slice& slice) { return std::pair(block_of(slice), slice.phase); });
}

void CpuBackend::run_deferred() {
    if (deferred_count_ == 0) {
        return;
    }
    if (take_deferred_slices() > 1) {
        sort_slices();
    }
    for_each_slice(group_slices() / task_slots, [&](const Slice& slice, std::size_t /*worker*/) {
        run_kernel(deferred_[slice.phase].kernel, slice);
    });
}

void CpuBackend::run(const Pass& pass) {
    // Finish the deferred phases first, unless this pass can join them.
    const bool can_run_ahead = large_ && pass.can_run_ahead();
    if (!(pass.previews || (can_run_ahead && running_ahead_)) || deferred_count_ >= max_deferred_phases) {
        run_deferred();
    }
    // Defer this pass if it belongs to a run of passes, or if a splat is likely to follow and can be fused with it.
    fluid_ = pass.fluid;
    running_ahead_ = can_run_ahead && pass.more_follow;
    const bool awaits_splat = splatted_ && pass.slots_are_independent();
    const bool deferring = running_ahead_ || awaits_splat || deferred_count_ != 0;
    for (const Phase& phase : pass.phases) {
        if (deferring) {
            defer(pass.table, phase);
        } else {
            for_each_slice(make_slices({pass.table, phase.jobs}, &Job::changing) / task_slots,
                           [&](const Slice& slice, std::size_t /*worker*/) { run_kernel(phase.kernel, slice); });
        }
    }
    // The last pass of a run executes the whole run, unless the splat is expected to do so.
    if (!running_ahead_ && !awaits_splat) {
        run_deferred();
    }
}

unsigned CpuBackend::splat(const JobList& list, const records::ViewUniforms& view, SplatImage& image) {
    // Post-processing must read every accumulator in full, so a thread gets one only if it has enough particles to
    // repay that cost.
    const std::size_t accumulators = std::clamp<std::size_t>(list.live_slots() * 8 / image.pixels(), 1,
                                                             std::min(workers_.size(), SplatImage::max_accumulators));
    image.use_accumulators(accumulators);
    splatted_ = true;
    // A fused step would run only on the threads that have an accumulator, so fuse only if they all have one.
    if (accumulators < workers_.size()) {
        run_deferred();
    }
    // Splat each block right after its deferred phases, while the block is in the cache.
    const std::uint32_t splat_phase = take_deferred_slices();
    add_slices(list, &Job::live, splat_phase);
    if (splat_phase != 0) {
        sort_slices();
    }
    group_slices();
    for_each_slice(accumulators, [&](const Slice& slice, std::size_t worker) {
        if (slice.phase == splat_phase) {
            splat_slice(slice, view, image.accumulator(worker));
        } else {
            run_kernel(deferred_[slice.phase].kernel, slice);
        }
    });
    return 0;
}

std::span<const Slice> CpuBackend::host_slices(const JobList& list) {
    run_deferred();
    make_slices(list, &Job::live);
    return slices_;
}

void CpuBackend::read(std::size_t emitter, int stream, std::uint32_t first, std::span<StreamEntry> entries) {
    run_deferred();
    const std::uint32_t* x = arrays_[emitter].words(stream, 0) + first;
    const std::size_t stride = arrays_[emitter].stride;
    for (StreamEntry& entry : entries) {
        entry = std::bit_cast<StreamEntry>(std::array{x[0], x[stride], x[2 * stride], x[3 * stride]});
        ++x;
    }
}

void CpuBackend::write(std::size_t emitter, int stream, std::uint32_t first, std::span<const StreamEntry> entries) {
    run_deferred();
    for (std::size_t i = 0; i < entries.size(); ++i) {
        const auto words = std::bit_cast<std::array<std::uint32_t, 4>>(entries[i]);
        for (std::size_t component = 0; component < 4; ++component) {
            arrays_[emitter].words(stream, component)[first + i] = words.at(component);
        }
    }
}

}  // namespace mote
