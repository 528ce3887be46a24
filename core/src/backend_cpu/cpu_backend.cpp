#include "backend_cpu/cpu_backend.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/machine.hpp"

namespace mote {
namespace {

// Long enough to stream through memory; short enough that a queued particle is still in the cache.
constexpr std::uint32_t task_slots = 16384;
constexpr std::size_t most_waiting = 32;

auto block_of(const Piece& piece) { return std::pair(piece.emitter, piece.slots.first / task_slots); }

}  // namespace

BackendStatus CpuBackend::status() const {
    return {BackendKind::cpu, "cpu", processor_name(),
            fmt::format("{} thread{}, {}", workers_.size(), workers_.size() == 1 ? "" : "s", instruction_set()), ""};
}

bool CpuBackend::is_small(std::size_t slots) { return slots / task_slots <= 1; }

void CpuBackend::allocate(const Layout& layout) {
    catch_up();
    Pages memory(layout.entries * sizeof(Entry));
    std::vector<Arrays> arrays;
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
    return {&pass.table[job.emitter_at], &pass.table[job.scene_at], pass.table.data(), assets_, fluid_};
}

void CpuBackend::cut(const Pass& pass, const Job& job, const Window& window) {
    const records::Bindings bindings = bindings_of(pass, job);
    for (const SlotRange& range : window) {
        for (std::uint32_t first = range.first, end = 0; first < range.first + range.count; first = end) {
            end = std::min((first / task_slots + 1) * task_slots, range.first + range.count);
            pieces_.push_back({bindings,
                               &arrays_[job.emitter],
                               &arrays_[parents_[job.emitter]],
                               job.features,
                               job.base,
                               {first, end - first},
                               static_cast<std::uint32_t>(job.emitter)});
        }
    }
}

std::size_t CpuBackend::divide(const Pass& pass, std::span<const Job> jobs, Window Job::*window) {
    pieces_.clear();
    for (const Job& job : jobs) {
        cut(pass, job, job.*window);
    }
    return group_pieces();
}

// Pieces of one block stay in one task.
std::size_t CpuBackend::group_pieces() {
    task_starts_.clear();
    std::size_t slots = 0;
    std::size_t in_task = task_slots;
    for (std::size_t i = 0; i < pieces_.size(); ++i) {
        if (in_task >= task_slots && (i == 0 || block_of(pieces_[i]) != block_of(pieces_[i - 1]))) {
            task_starts_.push_back(i);
            in_task = 0;
        }
        in_task += pieces_[i].slots.count;
        slots += pieces_[i].slots.count;
    }
    task_starts_.push_back(pieces_.size());
    return slots;
}

template <class Work>
void CpuBackend::for_each_piece(std::size_t most_workers, const Work& work) {
    workers_.run(task_starts_.size() - 1, most_workers, [&](std::size_t task, std::size_t worker) {
        for (std::size_t i = task_starts_[task]; i < task_starts_[task + 1]; ++i) {
            work(pieces_[i], worker);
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
    pieces_.clear();
    for (std::size_t i = 0; i < passes.size(); ++i) {
        const std::size_t first = pieces_.size();
        for (const Job& job : passes[i].jobs) {
            cut({passes[i].table}, job, job.changing);
        }
        std::for_each(pieces_.begin() + static_cast<std::ptrdiff_t>(first), pieces_.end(),
                      [&](Piece& piece) { piece.turn = static_cast<std::uint32_t>(i); });
    }
    if (passes.size() > 1) {
        std::ranges::sort(pieces_, {}, [](const Piece& piece) { return std::pair(block_of(piece), piece.turn); });
    }
    for_each_piece(group_pieces() / task_slots, [](const Piece& piece, std::size_t /*worker*/) { step_piece(piece); });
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
        for_each_piece(slots / task_slots, [](const Piece& piece, std::size_t /*worker*/) { step_piece(piece); });
        first = end;
    }
}

void CpuBackend::move_state(const Pass& pass) {
    catch_up();
    for_each_piece(divide(pass, pass.jobs, &Job::window) / task_slots,
                   [](const Piece& piece, std::size_t /*worker*/) { move_piece(piece); });
}

void CpuBackend::splat(const Pass& pass, const records::LensRecord& lens, SplatImage& image) {
    // Each layer must be read again, so a thread gets one only if it has enough particles to pay for that.
    const std::size_t layers = std::clamp<std::size_t>(divide(pass, pass.jobs, &Job::window) * 8 / image.pixels(), 1,
                                                       std::min(workers_.size(), SplatImage::most_layers));
    image.use_layers(layers);
    splatted_ = true;
    const std::span<const Job> waiting = waiting_count_ == 1 ? waiting_[0].jobs : std::span<const Job>();
    const auto stepped = [&](const Job& job) {
        const auto found = std::ranges::lower_bound(waiting, job.emitter, {}, &Job::emitter);
        return found != waiting.end() && found->emitter == job.emitter &&
               slot_count(found->changing) == slot_count(found->window);
    };
    if (waiting.empty() || layers < workers_.size() || !std::ranges::all_of(pass.jobs, stepped)) {
        catch_up();
        divide(pass, pass.jobs, &Job::window);
        for_each_piece(layers,
                       [&](const Piece& piece, std::size_t worker) { splat_piece(piece, lens, image.layer(worker)); });
        return;
    }
    divide({waiting_[0].table}, waiting, &Job::changing);
    for_each_piece(layers, [&](Piece piece, std::size_t worker) {
        step_piece(piece);
        const std::size_t emitter = piece.emitter;
        if (const auto job = std::ranges::lower_bound(pass.jobs, emitter, {}, &Job::emitter);
            job != pass.jobs.end() && job->emitter == emitter) {
            piece.bindings = bindings_of(pass, *job);
            splat_piece(piece, lens, image.layer(worker));
        }
    });
    waiting_count_ = 0;
}

std::span<const Piece> CpuBackend::pieces(const Pass& pass) {
    catch_up();
    divide(pass, pass.jobs, &Job::window);
    return pieces_;
}

void CpuBackend::depth_keys(const Pass& pass, const records::LensRecord& lens, std::uint32_t* keys) {
    catch_up();
    for_each_piece(divide(pass, pass.jobs, &Job::window) / task_slots,
                   [&](const Piece& piece, std::size_t /*worker*/) { depth_piece(piece, lens, keys + piece.base); });
}

void CpuBackend::read(std::size_t emitter, int stream, std::uint32_t first, std::span<Entry> entries) {
    catch_up();
    const std::uint32_t* x = arrays_[emitter].words(stream, 0) + first;
    const std::size_t stride = arrays_[emitter].stride;
    for (Entry& entry : entries) {
        entry = std::bit_cast<Entry>(std::array{x[0], x[stride], x[2 * stride], x[3 * stride]});
        ++x;
    }
}

void CpuBackend::write(std::size_t emitter, int stream, std::uint32_t first, std::span<const Entry> entries) {
    catch_up();
    for (std::size_t i = 0; i < entries.size(); ++i) {
        const auto words = std::bit_cast<std::array<std::uint32_t, 4>>(entries[i]);
        for (std::size_t component = 0; component < 4; ++component) {
            arrays_[emitter].words(stream, component)[first + i] = words.at(component);
        }
    }
}

}  // namespace mote
