#include "simulation/population.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/limits.hpp"
#include "effect/fail_at.hpp"

namespace mote {
namespace {

using namespace records;  // NOLINT(google-build-using-namespace)

// A copy in host memory of one stream of an emitter's live ranges, in order of serial.
struct StagedStream {
    std::size_t emitter;
    int stream;
    std::vector<StreamEntry> entries;
};

// Calls visit(first slot, entries) for each live range that is not empty, with that range's part of `entries`.
template <class Visit>
void for_each_part(const LiveRanges& live, std::span<StreamEntry> entries, Visit visit) {
    for (const SlotRange& range : live) {
        if (range.count != 0) {
            visit(range.first, entries.first(range.count));
            entries = entries.subspan(range.count);
        }
    }
}

// Reads a stream from the old layout. If that lacks the stream, its attributes take their initial values.
std::vector<StreamEntry> read_stream(Backend& source, const Population& from, std::size_t emitter, int stream,
                                     const LiveRanges& live) {
    const bool exists = from.layout.emitters[emitter].has(stream);
    std::vector<StreamEntry> entries(slot_count(live));
    for_each_part(live, entries, [&](uint first, std::span<StreamEntry> part) {
        source.read(emitter, exists ? stream : STREAM_POSITION, first, part);
    });
    if (!exists) {
        std::ranges::transform(entries, entries.begin(),
                               [&](const StreamEntry& position) { return initial_entry(stream, position.xyz); });
    }
    return entries;
}

// Gives the children of bounces as many slots as they can use, within a budget that the effect's roots share. Every
// slot costs memory and time in each step, whether or not it holds a particle.
void size_children(const Plan& plan, std::vector<EmitterState>& states) {
    constexpr double budget = 1 << 20U;
    // A root's children have up to this many times their least slots.
    std::vector<std::int64_t> factors(states.size(), 1);
    for (const EmitterPlan& planned : plan.emitters) {
        if (planned.max_slots_per_parent > planned.min_slots_per_parent) {
            factors[planned.root] = 256;
        }
    }
    const double share = budget / static_cast<double>(std::max<std::ptrdiff_t>(std::ranges::count(factors, 256), 1));
    for (bool fits = false; !fits;) {
        std::vector<double> per_root(states.size(), 1);
        std::vector<double> totals(states.size(), 0);
        for (const std::size_t i : plan.order) {
            const EmitterPlan& planned = plan.emitters[i];
            states[i].slots_per_parent =
                std::min(planned.min_slots_per_parent * factors[planned.root], planned.max_slots_per_parent);
            per_root[i] = per_root[planned.parent] * static_cast<double>(states[i].slots_per_parent);
            states[i].slots_per_root = static_cast<std::int64_t>(std::min(per_root[i], 1e18));
            if ((planned.features & COUNTS_DROPS) != 0) {
                totals[planned.root] +=
                    per_root[i] * static_cast<double>(std::max<std::int64_t>(states[planned.root].capacity, 1));
            }
        }
        fits = true;
        for (std::size_t root = 0; root < states.size(); ++root) {
            if (totals[root] > share && factors[root] > 1) {
                factors[root] /= 2;
                fits = false;
            }
        }
    }
}

std::uint64_t sum_of(std::span<const StreamEntry> entries, uint mask = ~0U) {
    return std::transform_reduce(entries.begin(), entries.end(), std::uint64_t{0}, std::plus(),
                                 [&](const StreamEntry& entry) { return entry.w & mask; });
}

}  // namespace

Population::Population(std::shared_ptr<const Plan> planned, std::span<const double> globals)
    : plan(std::move(planned)), states(plan->emitters.size()) {
    const Evaluator value(*plan, globals);
    for (std::size_t i = 0; i < states.size(); ++i) {
        const Emitter& e = plan->effect.emitters[i];
        states[i].identity = static_cast<uint>(i);
        if (e.parent.empty()) {
            const double capacity =
                default_capacity(e, plan->time, plan->emitters[i].family_lifetime, e.rate ? value(*e.rate) : 0);
            states[i].capacity = static_cast<std::int64_t>(std::min(capacity, 1e18));
        }
    }
    update_layout();
}

void Population::update_layout() {
    size_children(*plan, states);
    Layout fresh;
    double total = 0;
    for (std::size_t i = 0; i < states.size(); ++i) {
        const EmitterPlan& planned = plan->emitters[i];
        const double capacity =
            static_cast<double>(states[planned.root].capacity) * static_cast<double>(states[i].slots_per_root);
        total += capacity;
        if (total > limits::particles) {
            fail_at(plan->effect, item_key("emitter", i),
                    fmt::format("the effect needs room for {:.0f} particles, and the limit is {}; lower its counts, "
                                "rates or lifetimes",
                                total, limits::particles));
        }
        fresh.add(static_cast<uint>(capacity), features(i), planned.parent);
    }
    layout = std::move(fresh);
}

LiveRanges Population::slots(std::size_t i, std::uint64_t first, std::uint64_t end) const {
    const auto capacity = static_cast<std::uint64_t>(states[plan->emitters[i].root].capacity);
    const auto slots_per_root = static_cast<std::uint64_t>(states[i].slots_per_root);
    if (first >= end || capacity == 0) {
        return {};
    }
    const std::uint64_t count = std::min(end - first, capacity);
    const std::uint64_t slot = (end - count) % capacity;
    const std::uint64_t before_wrap = std::min(count, capacity - slot);
    return {{{static_cast<uint>(slot * slots_per_root), static_cast<uint>(before_wrap * slots_per_root)},
             {0, static_cast<uint>((count - before_wrap) * slots_per_root)}}};
}

std::pair<std::uint64_t, std::uint64_t> Population::serials(std::size_t i) const {
    const std::size_t root = plan->emitters[i].root;
    return is_ring(root) ? std::pair(states[root].ring.tail, states[root].ring.head)
                         : std::pair(std::uint64_t{0}, static_cast<std::uint64_t>(states[root].filled));
}

LiveRanges Population::live(std::size_t i) const {
    const auto [first, end] = serials(i);
    return slots(i, first, end);
}

std::uint64_t drops_in_slots(Backend& backend, const Population& population, std::size_t i) {
    const EmitterLayout& layout = population.layout.emitters[i];
    if (!layout.has(STREAM_DROPS) || layout.capacity == 0) {
        return 0;
    }
    std::vector<StreamEntry> entries(layout.capacity);
    backend.read(i, STREAM_DROPS, 0, entries);
    return sum_of(entries);
}

EmitterRemap identity_remap(const Population& population) {
    EmitterRemap remap;
    for (std::size_t i = 0; i < population.states.size(); ++i) {
        remap.emplace_back(i);
    }
    return remap;
}

EmitterRemap inherit_states(const Population& from, Population& to) {
    const std::vector<Emitter>& before = from.plan->effect.emitters;
    const std::vector<Emitter>& after = to.plan->effect.emitters;
    std::map<std::string_view, std::size_t> old_names;
    std::map<std::string_view, std::size_t> new_names;
    uint next_identity = 0;
    for (std::size_t i = 0; i < before.size(); ++i) {
        old_names[before[i].name] = i;
        next_identity = std::max(next_identity, from.states[i].identity + 1);
    }
    for (std::size_t i = 0; i < after.size(); ++i) {
        new_names[after[i].name] = i;
    }
    EmitterRemap remap(after.size());
    to.forces = from.forces;
    for (const std::size_t i : to.plan->order) {
        // Match by name, or else by index unless that old emitter's name is still in use. The particles are kept only
        // if the emitter is of the same kind and has the same parent.
        const bool named = !after[i].name.empty() && old_names.contains(after[i].name);
        const std::size_t old = named ? old_names[after[i].name] : i;
        const EmitterPlan& planned = to.plan->emitters[i];
        EmitterState& state = to.states[i];
        const bool matched =
            named || (i < before.size() && (before[i].name.empty() || !new_names.contains(before[i].name)));
        if (!matched || ((planned.features ^ from.features(old)) & (IS_COUNT | IS_RING | IS_CHILD)) != 0 ||
            (planned.depth > 0 && remap[planned.parent] != from.plan->emitters[old].parent)) {
            state.identity = next_identity++;
            continue;
        }
        remap[i] = old;
        const std::int64_t needed = state.capacity;
        state = from.states[old];
        state.extra_features &= (planned.features & IS_TRACER) != 0 ? ALL_FEATURES : ~HAS_OWN_VELOCITY;
        // A ring without a fixed capacity never shrinks. One with a fixed capacity keeps its newest particles.
        state.capacity = to.is_ring(i) && !after[i].capacity && needed > state.capacity ? needed + needed / 4
                         : to.is_ring(i) && !after[i].capacity                          ? state.capacity
                                                                                        : needed;
        state.filled = std::min(state.filled, state.capacity);
        state.ring.tail =
            state.ring.head - std::min(state.ring.head - state.ring.tail, static_cast<std::uint64_t>(state.capacity));
    }
    for (std::size_t i = 0; i < after.size(); ++i) {
        to.states[i].origin = to.states[to.plan->emitters[i].root].origin;
    }
    to.update_layout();
    return remap;
}

void migrate(Backend& source, const Population& from, Backend& target, Population& to, const EmitterRemap& remap) {
    // Read everything before allocating, because the source and the target may be the same backend.
    std::vector<StagedStream> staged;
    for (std::size_t i = 0; i < remap.size(); ++i) {
        const auto [first, end] = to.serials(i);
        to.states[i].dropped += remap[i] ? drops_in_slots(source, from, *remap[i]) : 0;
        for (int stream = 0; stream < STREAM_COUNT && remap[i]; ++stream) {
            if (!to.layout.emitters[i].has(stream)) {
                continue;
            }
            const std::vector<StreamEntry> old =
                read_stream(source, from, *remap[i], stream, from.slots(*remap[i], first, end));
            // An edit can change `slots_per_parent` for a child or any of its ancestors. A slot's index is a
            // mixed-radix number with one digit per generation, so convert it digit by digit to the old radices. A slot
            // that did not exist before starts empty.
            std::vector<StreamEntry>& entries =
                staged.emplace_back(StagedStream{i, stream, std::vector<StreamEntry>(slot_count(to.live(i)))}).entries;
            for (std::size_t slot = 0; slot < entries.size(); ++slot) {
                std::size_t ancestor_slot = slot;
                std::size_t old_slot = 0;
                std::size_t old_stride = 1;
                for (std::size_t e = i; to.plan->emitters[e].depth > 0 && old_slot < old.size();
                     e = to.plan->emitters[e].parent) {
                    const auto slots_per_parent = static_cast<std::size_t>(to.states[e].slots_per_parent);
                    const auto old_slots_per_parent = static_cast<std::size_t>(from.states[*remap[e]].slots_per_parent);
                    old_slot += ancestor_slot % slots_per_parent < old_slots_per_parent
                                    ? ancestor_slot % slots_per_parent * old_stride
                                    : old.size();
                    ancestor_slot /= slots_per_parent;
                    old_stride *= old_slots_per_parent;
                }
                old_slot += ancestor_slot * old_stride;
                entries[slot] = old_slot < old.size() ? old[old_slot] : StreamEntry{};
            }
            // The slots keep their own counts, and a live child that is left without a slot counts as dropped.
            if (stream == STREAM_DROPS) {
                to.states[i].dropped -= sum_of(entries);
            } else if (stream == STREAM_VELOCITY) {
                to.states[i].dropped += sum_of(old, 1) - sum_of(entries, 1);
            }
        }
    }
    target.allocate(to.layout);
    for (StagedStream& item : staged) {
        for_each_part(to.live(item.emitter), item.entries, [&](uint first, std::span<StreamEntry> part) {
            target.write(item.emitter, item.stream, first, part);
        });
    }
}

}  // namespace mote
