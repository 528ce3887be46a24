// A ring's id is the serial of the birth, of which the tag holds the low 31 bits. A count emitter's id combines the
// slot's generation with the slot. A child's id is its place in the family followed by the 31 bits of its tag. The
// place counts the child slots that belong to earlier serials of the root, and has 32 bits.
#include "simulation/particle_ids.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/limits.hpp"

namespace mote {
namespace {

using Ids = std::vector<std::uint64_t>;

// The serials of a root from `first` up to `end`.
struct Serials {
    std::uint64_t first = ~std::uint64_t{0};
    std::uint64_t end = 0;

    void add(std::uint64_t serial) {
        first = std::min(first, serial);
        end = std::max(end, serial + 1);
    }
    [[nodiscard]] std::uint64_t count() const { return end > first ? end - first : 0; }
};

// Converts the places of one child emitter.
class Places {
public:
    Places(const Population& population, std::size_t i)
        : root_(population.states[population.plan->emitters[i].root]),
          per_root_(static_cast<std::uint64_t>(std::max<std::int64_t>(population.states[i].slots_per_root, 1))),
          capacity_(static_cast<std::uint64_t>(root_.capacity)),
          period_((std::uint64_t{1} << 32U) / per_root_) {}

    // Returns the place of a live slot.
    [[nodiscard]] std::uint64_t of_slot(std::uint64_t slot) const {
        const std::uint64_t newest = root_.ring.head - 1;
        const std::uint64_t serial =
            root_.ring.head == 0 ? slot / per_root_ : newest - (newest - slot / per_root_) % capacity_;
        return serial % period_ * per_root_ + slot % per_root_;
    }

    // Returns the root's serial for a place. Places repeat, so it is the candidate that is nearest to `reference`.
    [[nodiscard]] std::uint64_t serial(std::uint64_t place, std::uint64_t reference) const {
        const std::uint64_t lowest = place / per_root_;
        return lowest + (std::max(reference + period_ / 2, lowest) - lowest) / period_ * period_;
    }

    [[nodiscard]] std::uint64_t slot(std::uint64_t place, std::uint64_t reference) const {
        return serial(place, reference) % capacity_ * per_root_ + place % per_root_;
    }

private:
    const EmitterState& root_;
    std::uint64_t per_root_;
    std::uint64_t capacity_;
    std::uint64_t period_;
};

// Raises a ring's capacity to `needed` if it may grow, and returns whether it then holds that many.
bool make_room(Population& population, std::size_t ring, std::uint64_t needed) {
    std::int64_t& capacity = population.states[ring].capacity;
    if (std::cmp_greater(needed, capacity) && needed <= limits::particles &&
        !population.plan->effect.emitters[ring].capacity) {
        capacity = static_cast<std::int64_t>(needed);
        population.update_layout();
    }
    return std::cmp_less_equal(needed, capacity);
}

// Sets a ring's live serials to cover its own ids and, if they are near enough to those, the serials in its
// descendants' ids. Returns whether they were.
bool cover_family(Population& population, std::size_t ring, const std::vector<Ids>& ids) {
    Serials own;
    std::ranges::for_each(ids[ring], [&](std::uint64_t id) { own.add(id); });
    if (!make_room(population, ring, own.count())) {
        throw InputError(fmt::format(
            "emitter {}: the particles' ids span {}, and its ring holds {}; raise its capacity, or set every id to 0",
            ring, own.count(), population.states[ring].capacity));
    }
    Serials family = own;
    std::uint64_t spans = own.count();
    for (std::size_t i = 0; i < ids.size(); ++i) {
        if (i != ring && population.plan->emitters[i].root == ring && !ids[i].empty()) {
            const Places places(population, i);
            const std::uint64_t reference = family.count() != 0 ? family.end : places.serial(ids[i].back() >> 31U, 0);
            Serials child;
            std::ranges::for_each(ids[i], [&](std::uint64_t id) { child.add(places.serial(id >> 31U, reference)); });
            family.add(child.first);
            family.add(child.end - 1);
            spans += std::min<std::uint64_t>(child.count(), 16 * ids[i].size());
        }
    }
    EmitterState& state = population.states[ring];
    const bool near = family.count() <= 4 * std::max(spans, static_cast<std::uint64_t>(state.capacity)) &&
                      make_room(population, ring, family.count());
    const Serials live = near ? family : own;
    state.ring.restart(live.count() == 0 ? state.ring.head : live.first,
                       live.count() == 0 ? state.ring.head : live.end);
    return near;
}

// Returns the slots of a child's particles. Unless their serials are `covered`, each place is taken as a slot. If some
// slot is then out of range or wanted twice, as it can be after an edit, the particles are spread over all the slots.
std::vector<std::uint32_t> child_slots(Population& population, std::size_t i, const Ids& ids, bool covered) {
    EmitterState& root = population.states[population.plan->emitters[i].root];
    const std::uint64_t capacity = population.layout.emitters[i].capacity;
    const Places places(population, i);
    Ids slots;
    for (const std::uint64_t id : ids) {
        slots.push_back(covered ? places.slot(id >> 31U, root.ring.head) : id >> 31U);
    }
    const auto distinct = [](Ids values) {
        std::ranges::sort(values);
        return std::ranges::adjacent_find(values) == values.end();
    };
    if (!slots.empty() && (std::ranges::max(slots) >= capacity || !distinct(slots)) && distinct(ids)) {
        for (std::size_t k = 0; k < slots.size(); ++k) {
            slots[k] = k * capacity / slots.size();
        }
    }
    std::vector<std::uint32_t> narrowed;
    for (const std::uint64_t slot : slots) {
        narrowed.push_back(static_cast<std::uint32_t>(slot % capacity));
        // The particle's root ancestor may be dead, but its slot must stay within the live ranges.
        const std::uint64_t root_slot =
            narrowed.back() / static_cast<std::uint64_t>(population.states[i].slots_per_root);
        Ring& ring = root.ring;
        if (population.is_ring(population.plan->emitters[i].root)) {
            ring.head = std::max(ring.head, root_slot + 1);
            ring.tail = std::min(
                ring.tail, ring.head - 1 - (ring.head - 1 - root_slot) % static_cast<std::uint64_t>(root.capacity));
        }
    }
    return narrowed;
}

}  // namespace

std::uint64_t id_of(const Population& population, std::size_t i, std::uint32_t slot, std::uint64_t number) {
    if (population.is_ring(i)) {
        const std::uint64_t newest = population.states[i].ring.head - 1;
        return newest - ((newest - number) & number_mask);
    }
    if ((population.features(i) & records::IS_COUNT) != 0) {
        return number * population.layout.emitters[i].capacity + slot;
    }
    return Places(population, i).of_slot(slot) << 31U | number;
}

std::vector<std::vector<std::uint32_t>> place_ids(Population& population, std::vector<Ids>& ids) {
    const Plan& plan = *population.plan;
    for (std::size_t i = 0; i < ids.size(); ++i) {
        if (std::ranges::all_of(ids[i], [](std::uint64_t id) { return id == 0; })) {
            for (std::uint64_t k = 0; k < ids[i].size(); ++k) {
                ids[i][k] = plan.emitters[i].depth > 0 ? k << 31U | k : k;
            }
        }
    }
    std::vector<std::vector<std::uint32_t>> slots(ids.size());
    std::vector<bool> covered(ids.size());
    for (const std::size_t i : plan.order) {
        covered[i] = population.is_ring(i) ? cover_family(population, i, ids) : covered[plan.emitters[i].root];
        const std::uint32_t capacity = population.layout.emitters[i].capacity;
        if (ids[i].size() > capacity) {
            throw InputError(fmt::format(
                "emitter {}: there are {} particles, and it has room for {}; load fewer, or make the emitter larger", i,
                ids[i].size(), capacity));
        }
        if (plan.emitters[i].depth > 0) {
            slots[i] = child_slots(population, i, ids[i], covered[i]);
        } else {
            std::ranges::transform(ids[i], std::back_inserter(slots[i]),
                                   [&](std::uint64_t id) { return static_cast<std::uint32_t>(id % capacity); });
        }
    }
    return slots;
}

}  // namespace mote
