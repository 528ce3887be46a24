#include "simulation/pass_builder.hpp"

#include <algorithm>

#include "plan/emitter_block.hpp"
#include "plan/emitter_path.hpp"
#include "portable/scalar.hpp"

namespace mote {
namespace {

using namespace records;  // NOLINT(google-build-using-namespace)

// Advances a child that is born along its parent's path by one pass. `progress` counts births per parent with 32
// fractional bits, of which the physics sees 16.
void advance_path_link(const Emitter& emitter, const Timebase& time, std::int64_t ticks, std::uint64_t& progress,
                       LinkRecord& link) {
    const std::uint64_t before = progress >> 16U;
    progress += static_cast<std::uint64_t>(std::llround(std::ldexp(emitter.rate->value * time.seconds(ticks), 32)));
    link.next_child_slot = static_cast<uint>((before >> 16U) % link.slots_per_parent);
    link.next_serial = static_cast<uint>(before >> 16U);
    link.phase = static_cast<uint>(before & 0xffffU);
    link.span = static_cast<uint>((progress >> 16U) - before);
    link.span_shift = static_cast<uint>(std::max(std::countl_zero(link.span | 1U) - 2, 0));
    link.span_per_tick = ticks == 0 ? 1 : (link.span << link.span_shift) / static_cast<uint>(ticks) + 1;
}

void set_next_serial(EmitterRecord& record, const Ring& ring) {
    record.next_serial = static_cast<uint>(ring.head & 0x7fffffffU);
    record.next_epoch = static_cast<uint>(ring.head >> 31U);
}

}  // namespace

void PassBuilder::configure(const Population& population) {
    const Plan& plan = *population.plan;
    table_.clear();
    force_sets_.clear();
    emitters_.assign(plan.emitters.size(), {});
    std::map<std::tuple<std::size_t, double, double, double>, std::size_t> indices;
    for (std::size_t i = 0; i < emitters_.size(); ++i) {
        const std::size_t planned = plan.emitters[i].force_set;
        const dvec3& origin = population.states[i].origin;
        const auto [entry, added] =
            indices.emplace(std::tuple(planned, origin.x, origin.y, origin.z), force_sets_.size());
        emitters_[i].force_set = entry->second;
        if (!added) {
            continue;
        }
        force_sets_.push_back(
            {planned, origin, static_cast<uint>(table_.size()), force_set_needs(plan, plan.force_sets[planned])});
        table_.resize(aligned_for_block(table_.size() + force_sets_.back().needs.words()));
    }
    for (std::size_t i = 0; i < emitters_.size(); ++i) {
        const std::vector<uint> block = make_emitter_block(plan, i, emitters_[i].uniforms_at);
        emitters_[i].at = static_cast<uint>(table_.size());
        emitters_[i].words = static_cast<uint>(block.size());
        emitters_[i].animated = is_animated(plan.effect.emitters[i]);
        table_.insert(table_.end(), block.begin(), block.end());
        table_.resize(aligned_for_block(table_.size()));
        const uint key = scalar::identity_key(population.states[i].identity, static_cast<uint>(plan.effect.seed), 0, 0);
        record(i).origin = narrow(population.states[i].origin);
        record(i).hash_seed_a = scalar::random_word(key, 1);
        record(i).hash_seed_b = scalar::random_word(key, 2);
    }
    fixed_words_ = table_.size();
    update_capacities(population);
}

void PassBuilder::update_capacities(const Population& population) {
    for (std::size_t i = 0; i < emitters_.size(); ++i) {
        record(i).features = population.features(i);
        record(i).capacity = population.layout.emitters[i].capacity;
        LinkRecord& link = record(i).link;
        link.slots_per_parent = static_cast<uint>(population.states[i].slots_per_parent);
        link.groups = link.slots_per_parent / std::max(link.burst, 1U);
    }
}

bool PassBuilder::begin_pass(Population& population, PassInputs& inputs) {
    const Plan& plan = *population.plan;
    const bool system_moved = inputs.teleported || inputs.from.pose != inputs.to.pose;
    bool needs_growth = false;
    batches_.clear();
    for (std::size_t i = 0; i < emitters_.size(); ++i) {
        const Emitter& emitter = plan.effect.emitters[i];
        EmitterState& state = population.states[i];
        EmitterBlock& block = emitters_[i];
        double distance = 0;
        if (inputs.previews) {
            if (!population.is_ring(i)) {
                continue;
            }
            record(i).previews = 1;
        }
        // A child's position is relative to its parent particle.
        inputs.origin = plan.emitters[i].depth == 0 ? state.origin : dvec3(0);
        // Update the path and the launch, unless they are the same as in the previous pass.
        if (block.animated || block.moving || system_moved || inputs.previews) {
            if (!std::exchange(state.placed, true)) {
                state.pose = emitter_pose(emitter, inputs.at(plan, 0));
            }
            record(i).path =
                trace_emitter_path(plan, emitter, inputs, inputs.teleported || state.jumped, state.pose, distance);
            state.jumped = state.jumped && inputs.ticks == 0;
            pack_launch(plan, i, inputs, &table_[block.at], block.uniforms_at);
            state.births.set_ongoing(
                birth_bounds(plan, i, record(i), plan.time.seconds(plan.time.step_ticks)).from_origin(inputs.origin),
                inputs.start, plan.emitters[i].family_lifetime);
            block.moving = system_moved || inputs.ticks == 0;
        }
        // Collect a ring's births. The host's bursts run in a pass of no length, in place of the scheduled births.
        block.first_batch = batches_.size();
        if (population.is_ring(i)) {
            state.births.rotate(inputs.start, plan.emitters[i].family_lifetime);
            const std::span bursts = inputs.fires_bursts ? state.waiting_bursts() : std::span<const HostBurst>();
            for (const HostBurst& burst : bursts) {
                BirthRecord& births = batches_.emplace_back(burst.batch).record;
                births.position = narrow(burst.position - state.origin);
                state.births.add_once(burst_bounds(plan, i, record(i), births).from_origin(state.origin));
            }
            record(i).births_have_pose = bursts.empty() ? 0 : 1;
            if (bursts.empty()) {
                const double rate = !emitter.rate                      ? 0
                                    : emitter.rate->expression.empty() ? emitter.rate->value
                                                                       : inputs.at(plan, 0.5).value(*emitter.rate);
                state.schedule.collect(emitter, plan.time, inputs.start, inputs.ticks, rate, distance, batches_);
            }
            state.bursts_fired += bursts.size();
        }
        block.end_batch = batches_.size();
        needs_growth =
            needs_growth || (block.end_batch != block.first_batch && required_capacity(population, i) > state.capacity);
    }
    return needs_growth;
}

std::int64_t PassBuilder::required_capacity(const Population& population, std::size_t i) const {
    const EmitterState& state = population.states[i];
    if (!population.is_ring(i) || population.plan->effect.emitters[i].capacity) {
        return state.capacity;
    }
    auto required = static_cast<std::int64_t>(state.ring.head - state.ring.tail);
    for (std::size_t k = emitters_[i].first_batch; k < emitters_[i].end_batch; ++k) {
        required = std::min(required + batches_[k].count, Timebase::never);
    }
    return required;
}

// Gives ring slots to an emitter's births, and drops those that do not fit. Appends to the table the index of each
// batch's first birth, and then each batch's BirthRecord.
void PassBuilder::allocate_births(Population& population, const PassInputs& inputs, std::size_t i) {
    const Plan& plan = *population.plan;
    Ring& ring = population.states[i].ring;
    const std::int64_t family_lifetime = plan.emitters[i].family_lifetime;
    const auto tick_of = [&](std::uint64_t time) {
        return inputs.start + std::min(static_cast<std::int64_t>(time >> plan.time.time_shift), inputs.ticks);
    };
    const std::span batches =
        std::span(batches_).subspan(emitters_[i].first_batch, emitters_[i].end_batch - emitters_[i].first_batch);
    const std::size_t births_at = table_.size();
    table_.resize(births_at + batches.size() * (1 + BIRTH_WORDS));
    std::int64_t last_birth = inputs.start;
    for (std::size_t k = 0; k < batches.size(); ++k) {
        const BirthRecord& births = batches[k].record;
        if (!inputs.previews) {
            ring.expire(tick_of(births.time), family_lifetime);
        }
        const auto required = static_cast<std::uint64_t>(batches[k].count);
        const std::uint64_t count =
            std::min(required, static_cast<std::uint64_t>(population.states[i].capacity) - (ring.head - ring.tail));
        table_[births_at + k] = static_cast<uint>(ring.head - emitters_[i].first_new_serial);
        put_record(&table_[births_at + batches.size() + k * BIRTH_WORDS], births);
        ring.head += count;
        ring.born += count;
        population.states[i].dropped += required - count;
        if (count != 0) {
            last_birth = tick_of(births.time + (count - 1) * births.spacing + (1U << (plan.time.time_shift - 1)));
        }
    }
    if (ring.head != emitters_[i].first_new_serial) {
        ring.close_cohort(last_birth, family_lifetime == Timebase::never);
    }
    EmitterRecord& emitter = record(i);
    emitter.births_at = batches.empty() ? 0 : static_cast<uint>(births_at);
    emitter.batch_count = static_cast<uint>(batches.size());
    emitter.first_new_serial = static_cast<uint>(emitters_[i].first_new_serial);
    set_next_serial(emitter, ring);
}

void PassBuilder::add_job(const Population& population, std::size_t i, const LiveRanges& live,
                          const LiveRanges& changing) {
    jobs_.push_back({i, emitters_[i].at, force_sets_[emitters_[i].force_set].at, population.features(i), live, changing,
                     emitters_[i].words, static_cast<uint>(force_sets_[emitters_[i].force_set].needs.words())});
}

// Packs the force sets that act on live slots, and fits each job to what its colliders do in this pass.
void PassBuilder::pack_force_sets(Population& population, PassInputs& inputs) {
    const Plan& plan = *population.plan;
    population.forces.rotate(inputs.start, plan.max_family_lifetime);
    for (ForceSetBlock& block : force_sets_) {
        if (std::exchange(block.used, false)) {
            inputs.origin = block.origin;
            block.packed = pack_force_set(plan, plan.force_sets[block.planned], block.needs, inputs, table_, block.at);
            population.forces.add_once(force_set_bounds(plan, &table_[block.packed.at]).from_origin(block.origin));
        }
    }
    for (Job& job : jobs_) {
        const PackedForceSet& packed = force_sets_[emitters_[job.emitter].force_set].packed;
        job.force_set_at = static_cast<uint>(packed.at);
        job.force_set_words = static_cast<uint>(packed.words);
        job.features = packed.job_features(job.features);
        // Skip a write that changes nothing, so that the record stays in the other cores' caches.
        if (record(job.emitter).features != job.features) {
            record(job.emitter).features = job.features;
        }
    }
}

// Each generation of emitters is a phase, because children read the events that their parents have just recorded.
void PassBuilder::list_phases(const Plan& plan) {
    const auto depth_of = [&](const Job& job) { return plan.emitters[job.emitter].depth; };
    phases_.clear();
    for (auto first = jobs_.cbegin(); first != jobs_.cend();) {
        const auto end = std::ranges::upper_bound(first, jobs_.cend(), depth_of(*first), {}, depth_of);
        phases_.push_back({Kernel::step, {first, end}, depth_of(*first) > 0});
        first = end;
    }
}

Pass PassBuilder::finish_pass(Population& population, PassInputs& inputs) {
    const Plan& plan = *population.plan;
    table_.resize(fixed_words_);
    jobs_.clear();
    // Allocate the births and list the jobs. Parents come first, because a child's slots follow from its root's.
    for (const std::size_t i : plan.order) {
        const EmitterPlan& planned = plan.emitters[i];
        EmitterState& state = population.states[i];
        if (inputs.previews && !population.is_ring(i)) {
            continue;
        }
        if (planned.depth == 0) {
            std::tie(emitters_[i].first_serial, emitters_[i].first_new_serial) = population.serials(i);
            if (population.is_ring(i)) {
                allocate_births(population, inputs, i);
            } else {
                state.filled = state.capacity;
            }
        } else if (plan.effect.emitters[i].on == Trigger::path) {
            advance_path_link(plan.effect.emitters[i], plan.time, inputs.ticks, state.path_progress, record(i).link);
        }
        const std::uint64_t end = population.serials(i).second;
        const LiveRanges live = population.slots(i, emitters_[planned.root].first_serial, end);
        const LiveRanges fresh = population.slots(i, emitters_[planned.root].first_new_serial, end);
        // Skip a write that changes nothing, so that the record stays in the other cores' caches.
        if (record(i).new_slot_count != 0 || slot_count(fresh) != 0) {
            record(i).first_new_slot = fresh[0].first;
            record(i).new_slot_count = static_cast<uint>(slot_count(fresh));
        }
        const dvec3 shift = std::exchange(state.origin_shift, dvec3(0));
        if (shift != dvec3(0) || record(i).origin_moved != 0) {
            record(i).origin_moved = shift != dvec3(0) ? 1 : 0;
            record(i).origin_shift = narrow(shift);
        }
        const LiveRanges& changing = inputs.steps() || shift != dvec3(0) ? live : fresh;
        if (slot_count(changing) != 0) {
            add_job(population, i, live, changing);
        }
        force_sets_[emitters_[i].force_set].used = force_sets_[emitters_[i].force_set].used || slot_count(live) != 0;
    }
    // Free the ring slots whose particles, and all their descendants, are dead by the end of this step.
    for (std::size_t i = 0; i < emitters_.size() && inputs.steps(); ++i) {
        if (population.is_ring(i)) {
            population.states[i].ring.expire(inputs.start + inputs.ticks, plan.emitters[i].family_lifetime);
        }
    }
    pack_force_sets(population, inputs);
    list_phases(plan);
    return {.table = table_, .phases = phases_, .previews = inputs.previews};
}

JobList PassBuilder::frame_snapshot(const Population& population, const Population& shown, PassInputs& now,
                                    bool with_clock) {
    const Plan& plan = *population.plan;
    jobs_.clear();
    for (std::size_t i = 0; i < emitters_.size(); ++i) {
        const LiveRanges live = (population.is_ring(i) ? shown : population).live(i);
        if (slot_count(live) == 0) {
            continue;
        }
        add_job(population, i, live, live);
        if (population.is_ring(i)) {
            set_next_serial(record(i), shown.states[i].ring);
        }
        // Drawing reads the clock from the force set, which the last pass did not pack if no slot was live.
        if (slot_count(population.live(i)) == 0) {
            auto& clock = writable_record_at<ForceSet>(&table_[jobs_.back().force_set_at]);
            clock.start = static_cast<uint>(now.start) - clock.ticks;
            clock.tick_seconds = narrow(plan.time.seconds(1));
        }
        if (with_clock) {
            record(i).now = static_cast<uint>(now.start);
            record(i).tick_seconds = narrow(plan.time.seconds(1));
            record(i).since_step = narrow(plan.time.seconds(now.ticks));
        }
        // Local-space particles are drawn with the motion that their emitter has made since the last step.
        if (plan.effect.emitters[i].space == Space::local) {
            const Pose pose = emitter_pose(plan.effect.emitters[i], now.at(plan, 1));
            const dquat rotation = pose.rotation * glm::conjugate(population.states[i].pose.rotation);
            record(i).local_rotation = narrow(rotation);
            // The host may have teleported the system since then, so the result gets an origin of its own.
            const EmitterState& state = population.states[i];
            const dvec3 origin = is_far(pose.position - state.origin) ? origin_near(pose.position) : state.origin;
            record(i).origin = narrow(origin);
            record(i).local_translation =
                narrow(pose.position - origin - rotation * (state.pose.position - state.origin));
        }
    }
    return {table_, jobs_};
}

Bindings PassBuilder::bindings(const Population& population, std::size_t i) const {
    const Plan& plan = *population.plan;
    return {&table_[emitters_[i].at], &table_[force_sets_[emitters_[i].force_set].at], table_.data(),
            plan.assets.data()};
}

}  // namespace mote
