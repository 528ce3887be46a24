#include "backend_cpu/cpu_backend.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/machine.hpp"

namespace mote {
namespace {

// Long enough to stream through memory; short enough that a queued particle is still in the cache.
constexpr std::uint32_t task_slots = 16384;
constexpr std::size_t most_waiting = 32;

auto block_of(const Slice& slice) { return std::pair(slice.emitter, slice.slots.first / task_slots); }

}  // namespace

BackendStatus CpuBackend::status() const {
    return {BackendKind::cpu, "cpu", processor_name(),
            fmt::format("{} thread{}, {}", workers_.size(), workers_.size() == 1 ? "" : "s", instruction_set()), ""};
}

bool CpuBackend::is_small(std::size_t slots) { return slots / task_slots <= 1; }

void CpuBackend::allocate(const Layout& layout) {
    catch_up();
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
    large_ = !is_small(layout.slots);
    memory_ = std::move(memory);
    arrays_ = std::move(arrays);
    parents_ = std::move(parents);
}

records::Bindings CpuBackend::bindings_of(const Pass& pass, const Job& job) const {
    return {&pass.table[job.emitter_at], &pass.table[job.force_set_at], pass.table.data(), assets_, fluid_};
}

void CpuBackend::cut(const Pass& pass, const Job& job, const LiveRanges& live) {
    const records::Bindings bindings = bindings_of(pass, job);
    for (const SlotRange& range : live) {
        for (std::uint32_t first = range.first, end = 0; first < range.first + range.count; first = end) {
            end = std::min((first / task_slots + 1) * task_slots, range.first + range.count);
            slices_.push_back({bindings,
                               &arrays_[job.emitter],
                               &arrays_[parents_[job.emitter]],
                               job.features,
                               job.base,
                               {first, end - first},
                               static_cast<std::uint32_t>(job.emitter)});
        }
    }
}

std::size_t CpuBackend::divide(const Pass& pass, std::span<const Job> jobs, LiveRanges Job::*live) {
    slices_.clear();
    for (const Job& job : jobs) {
        cut(pass, job, job.*live);
    }
    return group_slices();
}

// Pieces of one block stay in one task.
std::size_t CpuBackend::group_slices() {
    task_starts_.clear();
    std::size_t slots = 0;
    std::size_t in_task = task_slots;
    for (std::size_t i = 0; i < slices_.size(); ++i) {
        if (in_task >= task_slots && (i == 0 || block_of(slices_[i]) != block_of(slices_[i - 1]))) {
            task_starts_.push_back(i);
            in_task = 0;
        }
        in_task += slices_[i].slots.count;
        slots += slices_[i].slots.count;
    }
    task_starts_.push_back(slices_.size());
    return slots;
}

template <class Work>
void CpuBackend::for_each_slice(std::size_t most_workers, const Work& work) {
    workers_.run(task_starts_.size() - 1, most_workers, [&](std::size_t task, std::size_t worker) {
        for (std::size_t i = task_starts_[task]; i < task_starts_[task + 1]; ++i) {
            work(slices_[i], worker);
        }
    });
}

void CpuBackend::configure(std::span<const std::uint32_t> assets, int /*registers*/) { assets_ = assets.data(); }

void CpuBackend::catch_up() {
    const std::size_t count = std::exchange(waiting_count_, 0);
    if (count != 0) {
        step_together(std::span(waiting_).first(count));
    }
}

void CpuBackend::step_together(std::span<const Waiting> passes) {
    slices_.clear();
    for (std::size_t i = 0; i < passes.size(); ++i) {
        const std::size_t first = slices_.size();
        for (const Job& job : passes[i].jobs) {
            cut({passes[i].table}, job, job.changing);
        }
        std::for_each(slices_.begin() + static_cast<std::ptrdiff_t>(first), slices_.end(),
                      [&](Slice& slice) { slice.turn = static_cast<std::uint32_t>(i); });
    }
    if (passes.size() > 1) {
        std::ranges::sort(slices_, {}, [](const Slice& slice) { return std::pair(block_of(slice), slice.turn); });
    }
    for_each_slice(group_slices() / task_slots, [](const Slice& slice, std::size_t /*worker*/) { step_slice(slice); });
}

// Children read their parents, and a fluid changes under its particles, so neither can run ahead.
void CpuBackend::run(const Pass& pass) {
    const bool alone = pass.jobs.back().depth == 0;
    const bool ahead = alone && pass.fluid.nodes == nullptr && large_;
    if (!ahead || !followed_ || waiting_count_ == most_waiting) {
        catch_up();
    }
    fluid_ = pass.fluid;
    followed_ = ahead && pass.followed;
    if (!followed_ && waiting_count_ == 0 && !(splatted_ && alone)) {
        step(pass);
        return;
    }
    waiting_.resize(std::max(waiting_.size(), waiting_count_ + 1));
    waiting_[waiting_count_].table.assign(pass.table.begin(), pass.table.end());
    waiting_[waiting_count_++].jobs.assign(pass.jobs.begin(), pass.jobs.end());
    if (!followed_ && !splatted_) {
        catch_up();
    }
}

void CpuBackend::step(const Pass& pass) {
    for (auto first = pass.jobs.begin(); first != pass.jobs.end();) {
        const auto end =
            std::find_if(first, pass.jobs.end(), [&](const Job& job) { return job.depth != first->depth; });
        const std::size_t slots = divide(pass, {first, end}, &Job::changing);
        for_each_slice(slots / task_slots, [](const Slice& slice, std::size_t /*worker*/) { step_slice(slice); });
        first = end;
    }
}

void CpuBackend::move_state(const Pass& pass) {
    catch_up();
    for_each_slice(divide(pass, pass.jobs, &Job::live) / task_slots,
                   [](const Slice& slice, std::size_t /*worker*/) { move_slice(slice); });
}

void CpuBackend::splat(const Pass& pass, const records::ViewUniforms& view, SplatImage& image) {
    // Each layer must be read again, so a thread gets one only if it has enough particles to pay for that.
    const std::size_t layers = std::clamp<std::size_t>(divide(pass, pass.jobs, &Job::live) * 8 / image.pixels(), 1,
                                                       std::min(workers_.size(), SplatImage::most_layers));
    image.use_layers(layers);
    splatted_ = true;
    const std::span<const Job> waiting = waiting_count_ == 1 ? waiting_[0].jobs : std::span<const Job>();
    const auto stepped = [&](const Job& job) {
        const auto found = std::ranges::lower_bound(waiting, job.emitter, {}, &Job::emitter);
        return found != waiting.end() && found->emitter == job.emitter &&
               slot_count(found->changing) == slot_count(found->live);
    };
    if (waiting.empty() || layers < workers_.size() || !std::ranges::all_of(pass.jobs, stepped)) {
        catch_up();
        divide(pass, pass.jobs, &Job::live);
        for_each_slice(layers,
                       [&](const Slice& slice, std::size_t worker) { splat_slice(slice, view, image.layer(worker)); });
        return;
    }
    divide({waiting_[0].table}, waiting, &Job::changing);
    for_each_slice(layers, [&](Slice slice, std::size_t worker) {
        step_slice(slice);
        const std::size_t emitter = slice.emitter;
        if (const auto job = std::ranges::lower_bound(pass.jobs, emitter, {}, &Job::emitter);
            job != pass.jobs.end() && job->emitter == emitter) {
            slice.bindings = bindings_of(pass, *job);
            splat_slice(slice, view, image.layer(worker));
        }
    });
    waiting_count_ = 0;
}

std::span<const Slice> CpuBackend::slices(const Pass& pass) {
    catch_up();
    divide(pass, pass.jobs, &Job::live);
    return slices_;
}

void CpuBackend::depth_keys(const Pass& pass, const records::ViewUniforms& view, std::uint32_t* keys) {
    catch_up();
    for_each_slice(divide(pass, pass.jobs, &Job::live) / task_slots,
                   [&](const Slice& slice, std::size_t /*worker*/) { depth_slice(slice, view, keys + slice.base); });
}

void CpuBackend::read(std::size_t emitter, int stream, std::uint32_t first, std::span<StreamEntry> entries) {
    catch_up();
    const std::uint32_t* x = arrays_[emitter].words(stream, 0) + first;
    const std::size_t stride = arrays_[emitter].stride;
    for (StreamEntry& entry : entries) {
        entry = std::bit_cast<StreamEntry>(std::array{x[0], x[stride], x[2 * stride], x[3 * stride]});
        ++x;
    }
}

void CpuBackend::write(std::size_t emitter, int stream, std::uint32_t first, std::span<const StreamEntry> entries) {
    catch_up();
    for (std::size_t i = 0; i < entries.size(); ++i) {
        const auto words = std::bit_cast<std::array<std::uint32_t, 4>>(entries[i]);
        for (std::size_t component = 0; component < 4; ++component) {
            arrays_[emitter].words(stream, component)[first + i] = words.at(component);
        }
    }
}

}  // namespace mote
